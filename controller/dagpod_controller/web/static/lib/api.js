// Requests to the UI's server.

import { route, search } from "./router.js";
import { shared } from "./ui.js";

/** What the server knew when it sent the page: the `session`, and the `versions` of a `namespace`. */
export const headStart = JSON.parse(document.getElementById("app").dataset.headStart);

/** Who is signed in. Once the server refuses the sign-in, `user` is gone and `signIn` says how to get one. */
export const session = shared(headStart.session);

export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }

  /** Whether the same request may work later. */
  get passing() {
    return this.status === 0 || this.status >= 502;
  }
}

/** The API's address for something in the current namespace. */
export function api(path, query) {
  return `/api/ns/${[route.get().namespace, ...path].map(encodeURIComponent).join("/")}${search(query)}`;
}

export async function request(url, { method = "GET", body, signal } = {}) {
  // A read with headers of its own would not be given what the page has preloaded.
  const headers = method === "GET" ? {} : { "Content-Type": "application/json", "X-Dagpod-Request": "1" };
  let response, answer;
  try {
    response = await fetch(url, { method, headers, signal, body: body && JSON.stringify(body) });
    answer = await response.json();
  } catch (error) {
    if (signal?.aborted) throw error;
    const status = response && !response.ok ? response.status : 0;
    throw new ApiError(status ? `The server answered ${status}.` : "The server cannot be reached.", status);
  }
  if (response.status === 401) session.set({ signIn: answer.signIn, problem: answer.error });
  if (!response.ok) throw new ApiError(answer.error, response.status);
  return answer;
}

/** Asks who is signed in. A server that cannot be reached changes nothing. */
export async function checkSession() {
  const answer = await request("/api/session").catch((error) => error);
  if (answer.user ? !session.get()?.user : answer.status !== 401 && !session.get()) {
    session.set(answer.user ? answer : { problem: answer.message });
  }
}

export const post = (url, body = {}) => request(url, { method: "POST", body });
export const remove = (url) => request(url, { method: "DELETE" });
