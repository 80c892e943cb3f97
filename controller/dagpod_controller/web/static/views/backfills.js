// The backfills of a namespace, and how far each has come.

import { api, post } from "../lib/api.js";
import { isActive, RUN_PHASES } from "../lib/phases.js";
import { ofKind, useQuery } from "../lib/query.js";
import { href, route } from "../lib/router.js";
import { html } from "../lib/ui.js";
import { Action, confirm } from "../parts/actions.js";
import {
  Ago,
  Badge,
  Choice,
  clippedId,
  DagLink,
  Empty,
  Loaded,
  Page,
  PhaseBar,
  SearchBox,
  searched,
  Time,
} from "../parts/basics.js";
import { BackfillButton } from "../parts/dag.js";
import { PagedTable } from "../parts/paging.js";

function Progress({ total = 0, succeeded = 0, failed = 0, skipped = 0, active = [], progress }) {
  const left = Math.max(0, total - succeeded - failed - skipped - active.length);
  const counts = {
    Succeeded: succeeded,
    Failed: failed,
    Skipped: skipped,
    Running: active.length,
    Pending: left,
  };
  return html`<span class="meter"><${PhaseBar} counts=${counts} />${progress}</span>`;
}

function cancel(name) {
  confirm({
    title: `Cancel ${name}`,
    text: "Its active runs are cancelled, and no more are started.",
    verb: "Cancel the backfill",
    submit: () => post(api(["backfills", name, "cancel"])).then(() => `Cancelling ${name}`),
  });
}

/** A date with no offset is in the Dag's zone, and stays as it was written. */
const bound = (text) =>
  /T.*(Z|[+-][\d:]+)$/.test(text) && Date.parse(text) ? html`<${Time} at=${text} />` : text.replace("T", " ");

const COLUMNS = {
  Backfill: ({ name, dagName, message }) => html`<div class="named">
    <a class="strong" href=${href(["dags", dagName, "runs"], { type: "Backfill" })} title=${name} aria-label=${name}>
      ${clippedId(name)}
    </a>
    ${message && html`<small title=${message}>${message}</small>`}
  </div>`,
  State: ({ phase = "Queued" }) => html`<${Badge} phase=${phase} />`,
  Dag: ({ dagName }) => html`<${DagLink} name=${dagName} />`,
  From: ({ startDate }) => bound(startDate),
  To: ({ endDate }) => bound(endDate),
  Progress,
  Created: ({ creationTime, actor }) => html`<span title=${actor}><${Ago} at=${creationTime} /></span>`,
  "(Actions)": ({ name, phase = "Queued" }) =>
    isActive(phase) &&
    html`<${Action} needs="cancelBackfill" icon="stop" onClick=${() => cancel(name)}>Cancel<//>`,
};

function List({ backfills }) {
  const wanted = route.get().query.phase;
  const rows = backfills.filter(
    ({ name, dagName, phase = "Queued" }) => searched(name, dagName) && (!wanted || phase === wanted),
  );
  return html`<div class="toolbar">
      <${SearchBox} label="Search backfills" />
      <${Choice} name="phase" label="State" options=${[["", "Any state"], ...RUN_PHASES]} />
    </div>
    <${PagedTable} noun="backfill" filters=${["q", "phase"]} columns=${COLUMNS} rows=${rows} rowKey=${({ name }) => name} />`;
}

export function Backfills() {
  const query = useQuery(api(["backfills"]), { when: ofKind("DagBackfill") });
  return html`<${Page} title="Backfills" actions=${html`<${BackfillButton} class="primary">New backfill<//>`}>
    <${Loaded} query=${query}>
      ${(backfills) =>
        backfills.length
          ? html`<${List} backfills=${backfills} />`
          : html`<${Empty} icon="backfills" title="No backfills">Press New backfill to run a scheduled Dag over past dates.<//>`}
    <//>
  <//>`;
}
