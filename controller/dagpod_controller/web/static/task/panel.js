// The side panel: the chosen task of a run, or the run itself.

import { isActive, phaseLabel } from "../lib/phases.js";
import { useQuery } from "../lib/query.js";
import { choosing, here, refine, route } from "../lib/router.js";
import { runApi, runHref } from "../lib/runs.js";
import { entry, html, useState } from "../lib/ui.js";
import { Ago, Badge, Elapsed, Empty, Facts, Loaded, Mark, Notice, Tabs, Time } from "../parts/basics.js";
import { Icon } from "../parts/icon.js";
import { RunActions, RunDetails, Steer, Verdict } from "../parts/run.js";
import { Definition, Events, RenderedFields, XComs } from "./facts.js";
import { Instances } from "./instances.js";
import { Log } from "./log.js";

const TABS = { Log, XComs, Rendered: RenderedFields, Events, Definition };
const MOST_CHIPS = 6;

/** What became of each attempt, by its number. The store has those that ended, and status the latest. */
function attemptsOf(state, records) {
  const attempts = new Map(records.map((record) => [record.attempt, record]));
  // After a clear or a mark, the state is no longer about an attempt that has a record.
  if (state?.attempts && !attempts.has(state.attempts)) attempts.set(state.attempts, state);
  return attempts;
}

function AttemptPicker({ attempts, number }) {
  const choices = [...attempts];
  if (choices.length > MOST_CHIPS) {
    return html`<select aria-label="Attempt" value=${number} onChange=${(event) => refine({ attempt: event.target.value })}>
      ${choices.map(([each, { phase }]) => html`<option value=${each}>Attempt ${each}: ${phaseLabel(phase)}</option>`)}
    </select>`;
  }
  return html`<nav class="segments" aria-label="Attempts">
    ${choices.map(
      ([
        attempt,
        { phase },
      ]) => html`<a href=${here({ attempt })} aria-current=${attempt === number} aria-label="Attempt ${attempt}">
        <${Mark} phase=${phase} />${attempt}
      </a>`,
    )}
  </nav>`;
}

function Reason({ state }) {
  if (!state?.message && (!state?.reason || [state.reason, "Succeeded"].includes(state.phase))) return null;
  const tone = { Failed: "bad", Retrying: "warn", UpstreamFailed: "warn" }[state.phase] ?? "plain";
  return html`<${Notice} tone=${tone} title=${state.reason}>${state.message}<//>`;
}

function Timing({ state = {}, phase, next }) {
  const facts = {
    State: phase && html`<${Badge} phase=${phase} />`,
    Started: state.startTime && html`<${Time} at=${state.startTime} />`,
    Duration: state.startTime && html`<${Elapsed} start=${state.startTime} end=${state.endTime} />`,
    "Exit code": state.exitCode,
    "Next attempt": next && html`<${Ago} at=${next} />`,
    Pod: state.podName,
  };
  return html`<${Facts} inline of=${facts} />`;
}

function Instance({ run, task, index }) {
  const { query } = route.get();
  const whole = entry(run.tasks, task);
  const found = useQuery(runApi(run, ["attempts"], { task, index }), { version: JSON.stringify(whole) });
  return html`<${Loaded} query=${found}>
    ${({ records, state: own }) => {
      const state = index == null ? whole : own;
      const attempts = attemptsOf(state, records);
      const latest = Math.max(0, ...attempts.keys());
      const number = Number(query.attempt) || latest;
      const attempt = attempts.get(number);
      const [label, Tab] = Object.entries(TABS).find(([label]) => label.toLowerCase() === query.tab) ?? [
        "Log",
        Log,
      ];
      const links = Object.keys(TABS).map((label) => [label, here({ tab: label.toLowerCase() })]);
      const url = (path, more) => runApi(run, path, { task, index, attempt: number || null, ...more });
      const current =
        number === latest && state && (index == null || isActive(state.phase)) ? state : attempt;
      return html`<${Reason} state=${current} />
        <${Timing} state=${attempt ?? state ?? undefined} phase=${index != null && (own?.phase ?? "Pending")}
          next=${state?.nextAttemptTime} />
        <div class="panel-tabs">
          <${Tabs} links=${Object.fromEntries(links)} current=${label.toLowerCase()} />
          ${attempts.size > 1 && html`<${AttemptPicker} attempts=${attempts} number=${number} />`}
        </div>
        ${
          number || Tab === Definition
            ? html`<${Tab} key=${number} url=${url} live=${attempt === state && isActive(state?.phase)} revision=${run.revision} />`
            : html`<${Empty} icon="runs" title="No attempt">
              ${state && !isActive(state.phase) ? "The task ended without running anything." : "The task has not started a pod."}
            <//>`
        }`;
    }}
  <//>`;
}

function Task({ run, task, controls }) {
  const state = entry(run.tasks, task);
  const stated = route.get().query.index;
  const index = Number(stated) >= 0 ? stated : null;
  const overview = index == null && state?.mapped;
  return html`<header>
      <h2 title=${task}>${index == null ? task : html`<a href=${here(choosing(task))}>${task}</a>[${index}]`}</h2>
      ${index == null && html`<${Badge} phase=${state?.phase} />`}
      ${run.slaMisses.includes(task) && html`<span class="tag late">SLA missed</span>`}
      ${controls}
    </header>
    <div class="panel-actions">
      <a class="clipped" href=${runHref(run)}>${run.name}</a>
      ${!task.includes(":") && html`<div class="actions"><${Steer} run=${run} task=${task} index=${index} /></div>`}
    </div>
    ${
      overview
        ? html`<${Reason} state=${state} /><${Timing} state=${state} /><${Instances} key=${task} run=${run} task=${task} state=${state} />`
        : html`<${Instance} key=${`${run.historyId} ${task} ${index}`} run=${run} task=${task} index=${index} />`
    }`;
}

function Run({ run, controls }) {
  return html`<header>
      <h2 title=${run.name}><a href=${runHref(run)}>${run.name}</a></h2><${Badge} phase=${run.phase} />${controls}
    </header>
    <div class="panel-actions"><${RunActions} run=${run} /></div>
    <${Verdict} run=${run} />
    <div class="panel-scroll stack"><${RunDetails} run=${run} /></div>`;
}

/** `run` is a query. `alsoClosing` is what else leaves the address when the panel is closed. */
export function Panel({ run, alsoClosing }) {
  const { task } = route.get().query;
  const [wide, setWide] = useState(false);
  const controls = html`<div class="actions">
    <button class="quiet" aria-label="Widen the panel" title="Widen the panel" aria-pressed=${wide} onClick=${() => setWide(!wide)}>
      <${Icon} name="fit" />
    </button>
    <a class="button quiet" href=${here({ ...choosing(null), tab: null, ...alsoClosing })} aria-label="Close the panel"
      aria-keyshortcuts="Escape"><${Icon} name="close" /></a>
  </div>`;
  return html`<aside class="panel ${wide ? "widened" : ""}" aria-label=${task ? "Task" : "Run"}>
    ${!run.data && html`<header>${controls}</header>`}
    <${Loaded} query=${run}>${(run) => html`<${task ? Task : Run} run=${run} task=${task} controls=${controls} />`}<//>
  </aside>`;
}
