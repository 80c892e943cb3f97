// Who did what.

import { api } from "../lib/api.js";
import { useQuery } from "../lib/query.js";
import { route } from "../lib/router.js";
import { html } from "../lib/ui.js";
import { DagLink, Empty, Loaded, Page, RunLink, Table, Time, Wrapped } from "../parts/basics.js";
import { Older } from "../parts/paging.js";
import { DEEDS } from "../parts/run.js";

const PAUSE = 3_000;
const KINDS = { DagRun: "Run", DagBackfill: "Backfill", DagPool: "Pool" };

function Subject({ kind, name }) {
  if (kind === "DagRun") return html`<${RunLink} run=${{ name }} />`;
  return kind === "Dag" ? html`<${DagLink} name=${name} />` : html`<${Wrapped} text=${name} />`;
}

const COLUMNS = {
  When: ({ time }) => html`<${Time} at=${time} />`,
  Who: ({ actor }) =>
    actor
      ? html`<span class="wrapped" title=${actor}>${actor}</span>`
      : html`<span class="muted">Not stated</span>`,
  Action: ({ action }) => DEEDS[action] ?? action,
  Kind: ({ kind }) => KINDS[kind] ?? kind,
  Name: Subject,
  Detail: ({ detail }) => html`<${Wrapped} text=${detail} />`,
};

export function AuditLog({ dag }) {
  const query = useQuery(api(["audit"], { dag, after: route.get().query.after }), {
    every: PAUSE,
    keep: true,
  });
  return html`<${Loaded} query=${query}>
    ${({ entries, next }) =>
      entries.length
        ? html`<${Table} columns=${COLUMNS} rows=${entries} rowKey=${({ id }) => id} /><${Older} next=${next} />`
        : html`<${Empty} icon="audit" title="Nothing has been changed yet">Trigger, pause or clear something, and it shows here.<//>`}
  <//>`;
}

export const Audit = () => html`<${Page} title="Audit log"><${AuditLog} /><//>`;
