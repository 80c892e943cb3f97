// One Dag: its header, and the tab that the address names.

import { startWorker } from "../graph/placement.js";
import { api } from "../lib/api.js";
import { dateTime } from "../lib/format.js";
import { patchRuns, runsOf, useQuery } from "../lib/query.js";
import { go, here, href, route } from "../lib/router.js";
import { naming, runHref, useRun, useRunTasks } from "../lib/runs.js";
import { entry, html } from "../lib/ui.js";
import { Ago, Badge, Empty, Facts, Loaded, Notice, Page, Rendered, Tabs } from "../parts/basics.js";
import { BackfillButton, PauseSwitch, Schedule, Tags, TriggerButton } from "../parts/dag.js";
import { RunActions } from "../parts/run.js";
import { Panel } from "../task/panel.js";
import { AuditLog } from "./audit.js";
import { Durations } from "./durations.js";
import { Gantt } from "./gantt.js";
import { Graph } from "./graph.js";
import { Grid, useColumns } from "./grid.js";
import { RunList } from "./runs.js";

const TABS = ["Grid", "Graph", "Gantt", "Runs", "Durations", "Code", "Details", "Audit"];

function RunPicker({ runs, run }) {
  const choices = runs.some((other) => other.historyId === run.historyId) ? runs : [...runs, run];
  const choose = ({ target }) => go(here(naming(choices.find((other) => other.historyId === target.value))));
  return html`<div class="toolbar">
    <select aria-label="Run" value=${run.historyId} onChange=${choose}>
      ${choices.map(
        (each) =>
          html`<option value=${each.historyId}>${dateTime(each.logicalDate)} · ${each.runType} · ${each.phase}</option>`,
      )}
    </select>
    <${Badge} phase=${run.phase} />
    <a class="clipped" href=${runHref(run)}>${run.name}</a>
    ${!route.get().query.task && html`<div class="actions"><${RunActions} run=${run} /></div>`}
  </div>`;
}

/** A drawing of the chosen run, or of the Dag itself while it has none. */
function OfRun({ View, dag, runs, run, tasks }) {
  const ran = runs.data?.runs.length !== 0 && !runs.error;
  if (!ran) return html`<${View} tasks=${dag.tasks} />`;
  return html`${run.data && runs.data && html`<${RunPicker} runs=${runs.data.runs} run=${run.data} />`}
    <${Loaded} query=${run.data ? tasks : run}>${(tasks) => html`<${View} tasks=${tasks} run=${run.data} />`}<//>`;
}

function Code({ dag }) {
  const files = useQuery(api(["dags", dag.name, "code"]), { version: dag.generation });
  return html`<${Loaded} query=${files}>
    ${(files) => {
      const file = files.find(({ name }) => name === route.get().query.file) ?? files[0];
      return html`<div class="toolbar">
          <nav class="segments" aria-label="File">
            ${files.map(({ name }) => html`<a href=${here({ file: name })} aria-current=${name === file.name}>${name}</a>`)}
          </nav>
        </div>
        <${Rendered} kind="code numbered" markup=${file.markup} />`;
    }}
  <//>`;
}

function Details({ dag }) {
  const about = {
    Name: dag.name,
    Id: dag.id !== dag.name && dag.id,
    Description: dag.description,
    Owner: dag.owner,
    Tags: dag.tags.length > 0 && html`<span class="tags"><${Tags} dag=${dag} /></span>`,
  };
  return html`<${Loaded} query=${useQuery(api(["dags", dag.name, "details"]), { version: dag.generation })}>
    ${({ doc, settings }) => html`<div class="columns">
      <section class="card stack">
        <${Facts} of=${about} />
        ${
          doc
            ? html`<${Rendered} kind="prose" markup=${doc} />`
            : html`<${Empty} icon="audit" title="No notes">Markdown in the Dag's <code>doc</code> shows here.<//>`
        }
      </section>
      <section><${Rendered} kind="code" markup=${settings} /></section>
    </div>`}
  <//>`;
}

function Header({ dag, tab }) {
  const { run, history, task, limit } = route.get().query;
  const links = TABS.map((label) => [
    label,
    href(["dags", dag.name, label.toLowerCase()], { run, history, task, limit }),
  ]);
  const facts = {
    Schedule: html`<${Schedule} dag=${dag} />${dag.schedule && html`<span class="tag">${dag.timeZone}</span>`}`,
    "Next run": dag.paused ? "Paused" : dag.nextRunTime && html`<${Ago} at=${dag.nextRunTime} />`,
    Owner: dag.owner && html`<span class="clipped" title=${dag.owner}>${dag.owner}</span>`,
    Tasks: dag.tasks.length.toLocaleString("en"),
  };
  return html`<div class="summary">
      ${dag.description && html`<p title=${dag.description}>${dag.description}</p>`}<${Facts} inline of=${facts} />
    </div>
    ${dag.error && html`<${Notice} title="This Dag cannot run">${dag.error}<//>`}
    <${Tabs} links=${Object.fromEntries(links)} current=${tab} />`;
}

/** Its status changes with every run, but only a new generation has other tasks. */
const withStatus = (dag, { row, deleted }) =>
  !deleted && row.generation === dag.generation && { ...dag, nextRunTime: null, ...row };

export function DagPage({ name, tab = "grid" }) {
  const { query } = route.get();
  const drawn = tab === "graph" || tab === "gantt";
  if (tab === "graph") startWorker();
  const when = ({ kind, row }) => kind === "Dag" && (row.name === name || row.id === name);
  const found = useQuery(api(["dags", name]), { when, patch: withStatus });
  const dag = found.data;
  // These start with the Dag's own request. Only an address that holds a dagId has to wait for the name.
  const dagName = dag?.name ?? (/^[-a-z0-9.]+$/.test(name) && name);
  const columns = useColumns((tab === "grid" || tab === "durations") && dagName);
  const runs = useQuery(drawn && dagName && api(["runs"], { dag: dagName }), {
    when: runsOf(dagName),
    patch: patchRuns,
  });
  const latest = !query.run && drawn && runs.data?.runs[0];
  const [runName, history] = latest ? [latest.name, latest.historyId] : [query.run, query.history];
  const chosen = useRun((drawn || tab === "grid") && runName, history);
  const tasks = useRunTasks(drawn && runName, history);

  const tabs = {
    grid: () => html`<${Grid} dag=${dag} columns=${columns} />`,
    graph: () => html`<${OfRun} View=${Graph} dag=${dag} runs=${runs} run=${chosen} tasks=${tasks} />`,
    gantt: () => html`<${OfRun} View=${Gantt} dag=${dag} runs=${runs} run=${chosen} tasks=${tasks} />`,
    runs: () => html`<${RunList} dag=${dag.name} />`,
    durations: () => html`<${Durations} dag=${dag} columns=${columns} />`,
    code: () => html`<${Code} dag=${dag} />`,
    details: () => html`<${Details} dag=${dag} />`,
    audit: () => html`<${AuditLog} dag=${dag.name} />`,
  };
  const above = [["Dags", href(["dags"])]];
  if (!dag) {
    return html`<${Page} title=${name} above=${above}>
      <${Loaded} query=${found} />
      ${
        found.error?.status === 404 &&
        html`<p class="centred">A deleted Dag keeps <a href=${href(["runs"], { dag: name })}>its runs</a>.</p>`
      }
    <//>`;
  }
  const hasPanel = tab === "grid" ? query.run : drawn && query.task && (query.run || latest);
  return html`<${Page} title=${dag.id} above=${above} header=${html`<${Header} dag=${dag} tab=${tab} />`}
    beside=${html`<${PauseSwitch} dag=${dag} /><span class="tags"><${Tags} dag=${dag} /></span>`}
    actions=${html`${dag.schedule && html`<${BackfillButton} dag=${dag}>Backfill<//>`}
      <${TriggerButton} dag=${dag} class="primary" aria-keyshortcuts="t">Trigger<//>`}
    panel=${hasPanel && html`<${Panel} run=${chosen} alsoClosing=${tab === "grid" && { run: null, history: null }} />`}>
    ${entry(tabs, tab)?.() ?? html`<${Empty} title="There is no such tab">Choose one above.<//>`}
  <//>`;
}
