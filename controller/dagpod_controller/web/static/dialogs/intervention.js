// Clearing and marking, with a preview of the tasks that it touches.

import { post } from "../lib/api.js";
import { runApi } from "../lib/runs.js";
import { count, entry, html, useState } from "../lib/ui.js";
import { Check, Dialog } from "../parts/actions.js";
import { Badge, Notice } from "../parts/basics.js";
import { usePreview } from "./preview.js";

const LISTED_TASKS = 200;

export function InterventionDialog({ action, run, task, index }) {
  const clearing = action === "Clear";
  const failures = Object.values(run.tasks).some(({ phase }) => phase === "Failed");
  const [options, setOptions] = useState({
    action,
    downstream: clearing && !!task,
    onlyFailed: clearing && !task && failures,
  });
  const body = { ...options, tasks: task ? [task] : [], indexes: index };
  const { data: touched, error } = usePreview(runApi(run, ["preview"]), body);
  const amount = touched ? count(touched.length, "task") : "tasks";

  const option = (name, label) =>
    html`<${Check} label=${label} checked=${!!options[name]} onChange=${() => setOptions({ ...options, [name]: !options[name] })} />`;
  const mark = (value, label) =>
    html`<${Check} type="radio" name="action" label=${label} checked=${options.action === value}
      onChange=${() => setOptions({ ...options, action: value })} />`;
  async function submit() {
    await post(runApi(run, ["interventions"]), body);
    return `${clearing ? "Cleared" : "Marked"} ${amount}`;
  }

  const verb = clearing ? "Clear" : "Mark";
  const subject = task ? (index == null ? task : `${task}[${index}]`) : run.name;
  return html`<${Dialog} title="${verb} ${subject}" verb="${verb} ${amount}" ready=${touched?.length > 0} submit=${submit}>
    <p class="muted">
      ${clearing ? "Cleared tasks run again. Their earlier attempts and logs stay." : "A task that is running is stopped first."}
      ${run.archived && " The run is brought back from the archive."}
    </p>
    ${!clearing && html`<div class="options">${mark("MarkSucceeded", "As succeeded")}${mark("MarkFailed", "As failed")}</div>`}
    <div class="options">
      ${task && [option("upstream", "Upstream"), option("downstream", "Downstream")]}
      ${option("onlyFailed", "Only failed")}
      ${clearing && option("keepRevision", "Keep the run's code")}
    </div>
    ${error && html`<${Notice}>${error.message}<//>`}
    <ul class="preview" aria-label="Tasks that it touches" aria-busy=${!touched && !error}>
      ${touched?.slice(0, LISTED_TASKS).map((id) => html`<li><span>${id}</span><${Badge} phase=${entry(run.tasks, id)?.phase} /></li>`)}
      ${touched?.length > LISTED_TASKS && html`<li class="muted">and ${touched.length - LISTED_TASKS} more</li>`}
      ${touched?.length === 0 && html`<li class="muted">No task matches these options.</li>`}
    </ul>
  <//>`;
}
