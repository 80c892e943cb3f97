// What a run's own page and its side panel both show.

import { InterventionDialog } from "../dialogs/intervention.js";
import { post } from "../lib/api.js";
import { isActive } from "../lib/phases.js";
import { choosing, here } from "../lib/router.js";
import { runApi } from "../lib/runs.js";
import { html } from "../lib/ui.js";
import { Action, confirm, openDialog } from "./actions.js";
import { Badge, Elapsed, Facts, Few, Notice, Table, Time, Wrapped } from "./basics.js";

const LISTED_FAILURES = 3;

export const DEEDS = { MarkSucceeded: "Mark succeeded", MarkFailed: "Mark failed" };

/** Clear and mark, for a whole run, a `task`, or one `index` of it. */
export function Steer(target) {
  const open = (action) => () => openDialog(InterventionDialog, { action, ...target });
  return html`<${Action} needs="steer" icon="clear" onClick=${open("Clear")}>Clear<//>
    <${Action} needs="steer" onClick=${open("MarkSucceeded")}>Mark as…<//>`;
}

export function RunActions({ run }) {
  const cancel = () =>
    confirm({
      title: `Cancel ${run.name}`,
      text: "Its running tasks are stopped, and no others start. Clear the run to go on later.",
      verb: "Cancel the run",
      submit: () => post(runApi(run, ["cancel"])).then(() => `Cancelling ${run.name}`),
    });
  return html`<${Steer} run=${run} />
    ${isActive(run.phase) && html`<${Action} needs="steer" icon="stop" onClick=${cancel}>Cancel<//>`}`;
}

const TaskLink = ({ id }) => html`<a class="clipped" href=${here(choosing(id))} title=${id}>${id}</a>`;

/** Why the run failed or waits, with a way straight to each failed task. */
export function Verdict({ run }) {
  const failed = Object.entries(run.tasks).filter(
    ([id, { phase }]) => phase === "Failed" && !id.includes(":"),
  );
  const more = failed.length - LISTED_FAILURES;
  if (failed.length) {
    return html`<${Notice} tone=${run.phase === "Succeeded" ? "warn" : "bad"}>
      ${failed
        .slice(0, LISTED_FAILURES)
        .map(
          ([id, state]) =>
            html`<div class="clipped-line"><${TaskLink} id=${id} /> failed: ${state.message ?? state.reason}</div>`,
        )}
      ${more > 0 && `and ${more} more`}
    <//>`;
  }
  if (!run.message || run.phase === "Succeeded") return null;
  return html`<${Notice} tone=${run.phase === "Failed" ? "bad" : "warn"} title=${run.reason}>${run.message}<//>`;
}

export function RunDetails({ run }) {
  const [from, to] = run.dataInterval;
  const time = (at) => at && html`<${Time} at=${at} />`;
  const few = (texts) => texts.length > 0 && html`<${Few} items=${texts}>${(text) => html`<span>${text}</span>`}<//>`;
  const facts = {
    "Run id": run.runId,
    Type: run.runType,
    "Started by": run.actor ?? run.backfill,
    "Logical date": time(run.logicalDate),
    "Data interval": from && from !== to && html`${time(from)} to ${time(to)}`,
    Started: time(run.startTime),
    Ended: time(run.endTime),
    Duration: run.startTime && html`<${Elapsed} start=${run.startTime} end=${run.endTime} />`,
    "Tasks done": run.progress,
    "Missed SLAs": few(run.slaMisses.map((id) => id || "The whole run")),
    "Asset updates": few([...new Set(run.assetEvents.map(({ uri }) => uri))]),
    Revision: run.revision,
    "Kept in": run.archived && "The archive",
  };
  const alerts = Object.entries(run.tasks).filter(([id]) => id.includes(":"));
  const alertColumns = {
    Alert: ([id]) => html`<${TaskLink} id=${id} />`,
    About: ([, { cause }]) => html`<${Wrapped} text=${cause.task ?? "The run"} />`,
    State: ([, { phase }]) => html`<${Badge} phase=${phase} />`,
  };
  const changeColumns = {
    Change: ({ action }) => DEEDS[action] ?? action,
    Tasks: ({ tasks }) => html`<${Wrapped} text=${tasks?.length ? tasks.join(", ") : "All"} />`,
    By: ({ actor }) => html`<${Wrapped} text=${actor} />`,
    When: (change) => time(change.time),
  };
  return html`<${Facts} of=${facts} />
    ${run.conf && html`<h3>Conf</h3><div class="code"><pre>${run.conf}</pre></div>`}
    ${alerts.length > 0 && html`<${Table} columns=${alertColumns} rows=${alerts} />`}
    ${run.interventions.length > 0 && html`<${Table} columns=${changeColumns} rows=${run.interventions} />`}`;
}
