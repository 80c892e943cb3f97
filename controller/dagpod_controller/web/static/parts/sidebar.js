// The namespace, the sections, and the user's own settings.

import { remove, session } from "../lib/api.js";
import { connection } from "../lib/live.js";
import { localZone, theme, visited, zone } from "../lib/preferences.js";
import { useQuery } from "../lib/query.js";
import { go, href, route } from "../lib/router.js";
import { html, useState } from "../lib/ui.js";
import { Dialog } from "./actions.js";
import { Icon } from "./icon.js";

const LOGO = new URL("../icon.svg", import.meta.url).href;
const STATES = { opening: "Connecting", live: "Live", lost: "Offline", refused: "No access" };

export const Brand = () =>
  html`<div class="brand"><img src=${LOGO} alt="" width="24" height="24" />dagpod</div>`;

/** A text field and not a menu, since a user who may not list namespaces can still name theirs. */
function NamespaceField({ section }) {
  const { namespace } = route.get();
  const [typed, setTyped] = useState(null);
  const known = [...new Set([...visited.get(), ...(useQuery("/api/namespaces").data ?? [])])];
  const open = (name) => name && go(href([section], {}, name));
  return html`<form class="namespace" onSubmit=${(event) => (event.preventDefault(), open(typed?.trim()))}>
    <label for="namespace">Namespace</label>
    <input id="namespace" list="namespaces" autocomplete="off" spellcheck=${false} aria-keyshortcuts="n"
      pattern="\\s*[a-z0-9]([\\-a-z0-9]{0,61}[a-z0-9])?\\s*" title="Choose a namespace, or type its name and press Enter"
      value=${typed ?? namespace} placeholder=${namespace} onFocus=${() => setTyped("")} onBlur=${() => setTyped(null)}
      onInput=${({ target, inputType }) => (inputType && inputType !== "insertReplacementText" ? setTyped : open)(target.value)} />
    <datalist id="namespaces">${known.map((name) => html`<option value=${name} />`)}</datalist>
  </form>`;
}

function Preference({ label, of, options, onFocus }) {
  return html`<label class="preference"><span>${label}</span>
    <select value=${of.use()} onChange=${(event) => of.set(event.target.value)} onFocus=${onFocus}>
      ${options.map(([value, text]) => html`<option value=${value}>${text}</option>`)}
    </select>
  </label>`;
}

export function Sidebar({ sections, showShortcuts }) {
  const [current = "dags"] = route.get().path;
  const { user, signIn } = session.get();
  const state = connection.use();
  const [allZones, setAllZones] = useState([]);
  const zones = [...new Set([localZone, "UTC", zone.get(), ...allZones])];
  return html`<aside class="sidebar">
    <${Brand} />
    <${NamespaceField} section=${current} />
    <nav aria-label="Sections">
      ${sections.map(
        ({ path, label }) =>
          html`<a href=${href([path])} aria-current=${path === current && "page"}><${Icon} name=${path} />${label}</a>`,
      )}
    </nav>
    <footer>
      <${Preference} label="Theme" of=${theme} options=${[
        ["system", "System"],
        ["light", "Light"],
        ["dark", "Dark"],
      ]} />
      <${Preference} label="Time zone" of=${zone} options=${zones.map((name) => [name, name])}
        onFocus=${() => setAllZones(Intl.supportedValuesOf("timeZone"))} />
      <div class="user">
        <div><span title=${user}>${user}</span><small class="link-state ${state}">${STATES[state]}</small></div>
        <button class="quiet" aria-label="Keyboard shortcuts" title="Keyboard shortcuts" onClick=${showShortcuts}>
          <${Icon} name="keyboard" />
        </button>
        ${
          signIn === "token" &&
          html`<button class="quiet" aria-label="Sign out" title="Sign out" onClick=${() => remove("/api/session").then(session.set)}>
          <${Icon} name="leave" />
        </button>`
        }
      </div>
    </footer>
  </aside>`;
}

export function Shortcuts({ sections }) {
  const keys = [
    ...sections.map(({ key, label }) => [`g ${key}`, label]),
    ["n", "Change the namespace"],
    ["/", "Search"],
    ["t", "Trigger the Dag"],
    ["Esc", "Close the panel"],
    ["← ↑ ↓ →", "Grid and graph"],
    ["+ - 0", "Zoom the graph, or fit it"],
    ["?", "This list"],
  ];
  return html`<${Dialog} title="Keyboard shortcuts">
    <dl class="shortcuts">
      ${keys.map(([keys, what]) => html`<div><dt>${what}</dt><dd>${keys.split(" ").map((key) => html`<kbd>${key}</kbd>`)}</dd></div>`)}
    </dl>
  <//>`;
}
