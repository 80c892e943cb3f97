// The forms for a pool, a variable and a connection. `existing` is the row that is edited.

import { api, post } from "../lib/api.js";
import { html, useState } from "../lib/ui.js";
import { Check, Dialog, Field } from "../parts/actions.js";

const TYPES = [
  "http",
  "postgres",
  "mysql",
  "sqlite",
  "smtp",
  "aws",
  "google_cloud_platform",
  "slackwebhook",
  "generic",
];

function Editor({ path, noun, existing, bodyOf, children }) {
  const submit = async (fields) => {
    await post(api([path]), { name: fields.name.trim(), ...bodyOf(fields) });
    return `Saved ${fields.name}`;
  };
  return html`<${Dialog} title="${existing ? "Edit" : "New"} ${noun}" verb="Save" submit=${submit}>
    <${Field} label="Name"><input name="name" required autocomplete="off" defaultValue=${existing?.name} readonly=${!!existing} /><//>
    ${children}
  <//>`;
}

export function PoolDialog({ existing }) {
  const bodyOf = ({ slots, description }) => ({
    spec: { slots: Number(slots), description: description || null },
  });
  return html`<${Editor} path="pools" noun="pool" existing=${existing} bodyOf=${bodyOf}>
    <${Field} label="Slots"><input name="slots" type="number" min="0" required defaultValue=${existing?.slots ?? 4} /><//>
    <${Field} label="Description"><input name="description" defaultValue=${existing?.description} /><//>
  <//>`;
}

export function VariableDialog({ existing }) {
  // Unless it is ticked, the name decides: one like `api_key` makes a secret, as in Airflow.
  const bodyOf = ({ value, secret }) => ({ value, secret: secret ? true : existing ? false : null });
  return html`<${Editor} path="variables" noun="variable" existing=${existing} bodyOf=${bodyOf}>
    <${Field} label="Value" hint=${existing?.secret && "The stored value is never shown. Saving replaces it."}>
      <textarea name="value" rows="5" spellcheck=${false} required=${existing?.secret} defaultValue=${existing?.value ?? ""} />
    <//>
    <${Check} name="secret" label="Keep it secret" defaultChecked=${existing?.secret} />
  <//>`;
}

export function ConnectionDialog({ existing }) {
  const [asText, setAsText] = useState(false);
  function bodyOf({ name: _, text, port, ...fields }) {
    const stated = Object.entries({ ...fields, port: port && Number(port) }).filter(([, value]) => value);
    return { value: text ?? Object.fromEntries(stated) };
  }
  const input = (label, name, attributes) =>
    html`<${Field} label=${label}><input name=${name} autocomplete="off" ...${attributes} /><//>`;
  const parts = html`<div class="field-grid">
      ${input("Type", "conn_type", { list: "types", required: true, defaultValue: existing?.type })}
      ${input("Schema or database", "schema")}
      ${input("Host", "host", { defaultValue: existing?.host })}
      ${input("Port", "port", { type: "number", min: 1, max: 65535, defaultValue: existing?.port })}
      ${input("Login", "login")}
      ${input("Password", "password", { type: "password", autocomplete: "new-password" })}
    </div>
    <datalist id="types">${TYPES.map((type) => html`<option value=${type} />`)}</datalist>
    <${Field} label="Extra" hint="A JSON object."><textarea name="extra" rows="2" spellcheck=${false} /><//>`;
  return html`<${Editor} path="connections" noun="connection" existing=${existing} bodyOf=${bodyOf}>
    ${existing && html`<p class="muted">Its stored secrets are never shown. Saving replaces the whole connection, so fill in every field.</p>`}
    <${Check} label="Enter it as a URI or as JSON" checked=${asText} onChange=${() => setAsText(!asText)} />
    ${asText ? html`<${Field} label="URI or JSON"><textarea name="text" rows="4" required spellcheck=${false} /><//>` : parts}
  <//>`;
}
