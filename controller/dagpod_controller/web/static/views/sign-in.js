// What somebody sees who is not signed in.

import { checkSession, post, session } from "../lib/api.js";
import { html, useEffect, useState } from "../lib/ui.js";
import { Field } from "../parts/actions.js";
import { Notice } from "../parts/basics.js";
import { Brand } from "../parts/sidebar.js";

const RECHECK_PAUSE = 3_000;

function TokenForm() {
  const [error, setError] = useState();
  function onSubmit(event) {
    event.preventDefault();
    post("/api/session", { token: event.target.token.value }).then(session.set, setError);
  }
  const hint = html`For a service account: <code>kubectl create token NAME</code>`;
  return html`<form onSubmit=${onSubmit}>
    <p>You will see and do what your Kubernetes role allows.</p>
    <${Field} label="Kubernetes token" hint=${hint}>
      <input name="token" type="password" autocomplete="off" required autofocus />
    <//>
    ${error && html`<${Notice} title="The sign-in failed">${error.message}<//>`}
    <button class="primary">Sign in</button>
  </form>`;
}

export function SignIn({ signIn, problem }) {
  // The server may come back, or another tab may sign in.
  useEffect(() => {
    const timer = setInterval(checkSession, RECHECK_PAUSE);
    return () => clearInterval(timer);
  }, []);
  const reason = problem && problem !== "sign in first" && html`<${Notice} tone="warn">${problem}<//>`;
  return html`<main class="sign-in">
    <div class="card">
      <${Brand} />
      <h1>${signIn ? "Sign in" : "Not connected"}</h1>
      ${signIn === "token" ? html`<${TokenForm} />` : reason}
      ${
        signIn === "link" &&
        html`<p>Open the address that <code>dagpod ui</code> or <code>dagpod standalone</code> printed. It holds your token.</p>`
      }
      ${
        signIn === "proxy" &&
        html`<p>The sign-in proxy passed on no token that Kubernetes accepts. Reload the page to sign in again.</p>`
      }
    </div>
  </main>`;
}
