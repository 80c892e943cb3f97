// One run: its header, and the tab that the address names.

import { startWorker } from "../graph/placement.js";
import { phaseLabel, PHASES } from "../lib/phases.js";
import { choosing, here, href, route } from "../lib/router.js";
import { naming, runHref, useRun, useRunTasks } from "../lib/runs.js";
import { entry, html } from "../lib/ui.js";
import {
  Badge,
  Choice,
  Elapsed,
  Facts,
  Loaded,
  Page,
  SearchBox,
  searched,
  Tabs,
  Time,
} from "../parts/basics.js";
import { PagedTable } from "../parts/paging.js";
import { RunActions, RunDetails, Verdict } from "../parts/run.js";
import { Panel } from "../task/panel.js";
import { Gantt } from "./gantt.js";
import { Graph } from "./graph.js";

function Tasks({ tasks, run }) {
  const { phase, task } = route.get().query;
  const rows = tasks.map(({ id, kind }) => ({ phase: "Pending", ...entry(run.tasks, id), id, kind }));
  const found = rows.filter((row) => searched(row.id) && (!phase || row.phase === phase));
  const columns = {
    Task: ({ id }) => html`<a class="strong wrapped" href=${here(choosing(id))} title=${id}>${id}</a>`,
    State: ({ phase }) => html`<${Badge} phase=${phase} />`,
    Kind: ({ kind, mapped }) => (mapped ? `${kind} × ${mapped.count}` : kind),
    Tries: ({ tries }) => tries || null,
    Started: ({ startTime }) => html`<${Time} at=${startTime} />`,
    Duration: ({ startTime, endTime }) => html`<${Elapsed} start=${startTime} end=${endTime} />`,
    Reason: ({ reason, message }) =>
      html`<span class="clipped wide" title=${message}>${message ?? reason}</span>`,
  };
  // Beside the panel there is room for a few.
  const { Task, State, Tries, Duration } = columns;
  return html`<div class="toolbar">
      <${SearchBox} label="Filter tasks" />
      <${Choice} name="phase" label="State" options=${[["", "Any state"], ...PHASES.map((each) => [each, phaseLabel(each)])]} />
    </div>
    <${PagedTable} noun="task" filters=${["q", "phase"]} rows=${found} rowKey=${({ id }) => id}
      columns=${task ? { Task, State, Tries, Duration } : columns} />`;
}

const Details = ({ run }) => html`<section class="card stack"><${RunDetails} run=${run} /></section>`;

const VIEWS = { graph: Graph, gantt: Gantt, tasks: Tasks, details: Details };

function Header({ run, tab }) {
  const { task } = route.get().query;
  const links = ["Graph", "Gantt", "Tasks", "Details"].map((label) => [
    label,
    runHref(run, { task }, label.toLowerCase()),
  ]);
  const facts = {
    "Logical date": html`<${Time} at=${run.logicalDate} />`,
    Type: run.actor ? `${run.runType}, by ${run.actor}` : run.runType,
    Duration: run.startTime && html`<${Elapsed} start=${run.startTime} end=${run.endTime} />`,
    "Tasks done": run.progress,
  };
  return html`<div class="summary"><${Facts} inline of=${facts} /></div>
    <${Tabs} links=${Object.fromEntries(links)} current=${tab} />`;
}

export function RunPage({ name, tab = "graph" }) {
  const { query } = route.get();
  if (tab === "graph") startWorker();
  const found = useRun(name, query.history);
  const run = found.data;
  const tasks = useRunTasks(name, query.history);
  if (!run)
    return html`<${Page} title=${name} above=${[["Runs", href(["runs"])]]}><${Loaded} query=${found} /><//>`;

  const View = entry(VIEWS, tab) ?? Graph;
  const above = [
    ["Dags", href(["dags"])],
    [run.dagName, href(["dags", run.dagName], naming(run))],
  ];
  return html`<${Page} title=${name} above=${above} header=${html`<${Header} run=${run} tab=${tab} />`}
    beside=${html`<${Badge} phase=${run.phase} />${run.slaMisses.length > 0 && html`<span class="tag late">SLA missed</span>`}
      ${run.archived && html`<span class="tag">Archived</span>`}`}
    actions=${html`<${RunActions} run=${run} />`} panel=${query.task && html`<${Panel} run=${found} />`}>
    ${!query.task && html`<${Verdict} run=${run} />`}
    <${Loaded} query=${View === Details ? found : tasks}>${(tasks) => html`<${View} tasks=${tasks} run=${run} />`}<//>
  <//>`;
}
