// Lists of runs, live and archived as one: all of them, one Dag's, and those that missed an SLA.

import { api } from "../lib/api.js";
import { RUN_PHASES } from "../lib/phases.js";
import { patchRuns, runsOf, useQuery } from "../lib/query.js";
import { here, route } from "../lib/router.js";
import { runHref } from "../lib/runs.js";
import { html } from "../lib/ui.js";
import {
  Badge,
  Choice,
  clippedId,
  DagLink,
  Elapsed,
  Empty,
  Few,
  Loaded,
  NoMatch,
  Notice,
  Page,
  RunLink,
  Table,
  Time,
} from "../parts/basics.js";
import { Icon } from "../parts/icon.js";
import { Older } from "../parts/paging.js";

const RUN_TYPES = ["Scheduled", "Manual", "Backfill", "Asset", "Triggered"];

const COLUMNS = {
  Run: (run) => html`<div class="named">
    <a class="strong" href=${runHref(run)} title=${run.name} aria-label=${run.name}>${clippedId(run.name)}</a>
    ${run.phase !== "Succeeded" && run.message && html`<small title=${run.message}>${run.message}</small>`}
  </div>`,
  State: (run) =>
    html`<${Badge} phase=${run.phase} />${run.slaMisses.length > 0 && html`<span class="tag late">SLA</span>`}`,
  Dag: (run) => html`<${DagLink} name=${run.dagName} />`,
  Type: (run) => html`<span title=${run.actor}>${run.runType}</span>`,
  "Logical date": (run) => html`<${Time} at=${run.logicalDate} />`,
  Started: (run) => html`<${Time} at=${run.startTime} />`,
  Duration: (run) => html`<${Elapsed} start=${run.startTime} end=${run.endTime} />`,
  Tasks: (run) => run.progress,
};

function Listing({ filter, columns, empty }) {
  const url = api(["runs"], { ...filter, after: route.get().query.after });
  // A change can move a run out of a list that is filtered by phase.
  const query = useQuery(url, {
    when: runsOf(filter.dag),
    patch: filter.phases ? undefined : patchRuns,
    keep: true,
  });
  return html`<${Loaded} query=${query}>
    ${({ runs, next, warning }) => html`${warning && html`<${Notice} tone="warn">${warning}<//>`}
      ${runs.length ? html`<${Table} columns=${columns} rows=${runs} rowKey=${(run) => run.historyId} />` : empty}
      <${Older} next=${next} />`}
  <//>`;
}

export function RunList({ dag }) {
  const { phase, type, dag: named } = route.get().query;
  const { Dag: _, ...withoutDag } = COLUMNS;
  const empty =
    phase || type
      ? html`<${NoMatch} noun="run" filters=${["phase", "type"]} />`
      : html`<${Empty} icon="runs" title="No runs yet">Trigger a Dag, or wait for its schedule.<//>`;
  return html`<div class="toolbar">
      <nav class="segments" aria-label="State">
        ${[undefined, ...RUN_PHASES].map(
          (each) =>
            html`<a href=${here({ phase: each, after: null })} aria-current=${each === phase}>${each ?? "All"}</a>`,
        )}
      </nav>
      <${Choice} name="type" label="Type" options=${[["", "Any type"], ...RUN_TYPES]} />
      ${named && html`<a class="button" href=${here({ dag: null, after: null })}>Dag: ${named}<${Icon} name="close" /></a>`}
    </div>
    <${Listing} filter=${{ dag: dag ?? named, phases: phase, runTypes: type }} columns=${dag ? withoutDag : COLUMNS} empty=${empty} />`;
}

export const Runs = () => html`<${Page} title="Runs"><${RunList} /><//>`;

export function SlaMisses() {
  const columns = {
    Run: COLUMNS.Run,
    Dag: COLUMNS.Dag,
    "What was late": (run) => html`<${Few} items=${run.slaMisses}>
      ${(task) => (task ? html`<${RunLink} run=${run} task=${task} />` : html`<span>The whole run</span>`)}
    <//>`,
    State: (run) => html`<${Badge} phase=${run.phase} />`,
    "Clock started": (run) => html`<${Time} at=${run.runAfter} />`,
    Elapsed: (run) => html`<${Elapsed} start=${run.runAfter} end=${run.endTime} />`,
  };
  const empty = html`<${Empty} icon="sla" title="No SLA has been missed">
    Set <code>sla</code> on a Dag or a task, and whatever is not done by its deadline shows here.
  <//>`;
  return html`<${Page} title="SLA misses"><${Listing} filter=${{ slaMissed: true }} columns=${columns} empty=${empty} /><//>`;
}
