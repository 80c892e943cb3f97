// Pools, variables and connections: lists whose entries can be added, changed and deleted.

import { ConnectionDialog, PoolDialog, VariableDialog } from "../dialogs/settings.js";
import { api, remove } from "../lib/api.js";
import { ofKind, useQuery } from "../lib/query.js";
import { count, html } from "../lib/ui.js";
import { Action, confirm, openDialog } from "../parts/actions.js";
import { Empty, Loaded, Page, PhaseBar, SearchBox, searched, Wrapped } from "../parts/basics.js";
import { Icon } from "../parts/icon.js";
import { PagedTable } from "../parts/paging.js";

/** No watch tells of ConfigMaps and Secrets, since a role seldom allows one. */
const POLLED = { every: 10_000 };

/** `path` names the list in the API, and the right to change it. */
function Editable({ title, path, noun, Editor, columns, updates, loss, children }) {
  const edit = (existing) => openDialog(Editor, { existing });
  const erase = ({ name }) =>
    confirm({
      title: `Delete the ${noun} ${name}`,
      text: loss,
      verb: "Delete",
      submit: () => remove(api([path, name])).then(() => `Deleted ${name}`),
    });
  const all = {
    Name: ({ name }) => html`<${Wrapped} strong text=${name} />`,
    ...columns,
    "(Actions)": (row) => html`<div class="actions">
      <${Action} needs=${path} class="quiet" aria-label="Edit ${row.name}" onClick=${() => edit(row)}>Edit<//>
      <${Action} needs=${path} class="quiet" aria-label="Delete ${row.name}" onClick=${() => erase(row)}>Delete<//>
    </div>`,
  };
  const add = html`<${Action} needs=${path} class="primary" icon="plus" onClick=${() => edit()}>New ${noun}<//>`;
  return html`<${Page} title=${title} actions=${add}>
    <${Loaded} query=${useQuery(api([path]), updates)}>
      ${(rows) => {
        if (!rows.length) return html`<${Empty} icon=${path} title="No ${path} yet">${children}<//>`;
        const found = rows.filter(({ name, description, type, host }) => searched(name, description, type, host));
        return html`<div class="toolbar"><${SearchBox} label="Search ${path}" /></div>
          <${PagedTable} noun=${noun} columns=${all} rows=${found} rowKey=${({ name }) => name} />`;
      }}
    <//>
  <//>`;
}

export function Pools() {
  const columns = {
    "Slots in use": ({ used = 0, slots }) => html`<span class="meter">
      <span aria-hidden="true"><${PhaseBar} counts=${{ Running: used, Pending: Math.max(0, slots - used) }} /></span>${used} of ${slots}
    </span>`,
    Waiting: ({ waiting = 0 }) => waiting > 0 && count(waiting, "run"),
    Description: ({ description }) => html`<${Wrapped} text=${description} />`,
  };
  return html`<${Editable} title="Pools" path="pools" noun="pool" Editor=${PoolDialog} columns=${columns}
    updates=${{ when: ofKind("DagPool") }} loss="Tasks that name it will wait until it exists again.">
    A pool limits how many tasks use something at once. Press New pool, then set <code>pool</code> on those tasks.
  <//>`;
}

export function Variables() {
  const columns = {
    Value: ({ value, secret }) =>
      secret
        ? html`<span class="muted schedule"><${Icon} name="lock" />Secret</span>`
        : html`<code class="clipped wide">${value.slice(0, 500)}</code>`,
  };
  return html`<${Editable} title="Variables" path="variables" noun="variable" Editor=${VariableDialog} columns=${columns}
    updates=${POLLED} loss="Tasks that read it and give no default will fail.">
    Press New variable, then read it in a template as <code>{{ var.value.NAME }}</code>.
  <//>`;
}

export function Connections() {
  const columns = {
    Type: ({ type, problem }) => (problem ? html`<span class="error wrapped whole">${problem}</span>` : type),
    Host: ({ host }) => html`<${Wrapped} text=${host} />`,
    Port: ({ port }) => port,
  };
  return html`<${Editable} title="Connections" path="connections" noun="connection" Editor=${ConnectionDialog}
    columns=${columns} updates=${POLLED} loss="Tasks that use it will fail.">
    Press New connection, or bring Airflow's along with <code>dagpod connections import FILE</code>.
  <//>`;
}
