// The tasks of a Dag as a graph, with the state that they have in one run.

import { Canvas } from "../graph/canvas.js";
import { usePlacement } from "../graph/placement.js";
import { useGroups } from "../lib/groups.js";
import { mostUrgent, phaseLabel, tally } from "../lib/phases.js";
import { choosing, go, here, route } from "../lib/router.js";
import { count, entry, html, px, useMemo, useState } from "../lib/ui.js";
import { clippedId, Elapsed, Empty, Loaded, Mark, PhaseBar } from "../parts/basics.js";
import { Icon } from "../parts/icon.js";

const FOUND_BY_EYE = 20;

const placed = ({ x, y, width, height }) => ({
  left: px(x),
  top: px(y),
  width: px(width),
  height: px(height),
});

function TaskFace({ node: { task, label }, state, phase, late }) {
  const instances = state?.mapped;
  return html`<span class="node-name"><${Mark} phase=${phase} />${clippedId(label)}</span>
    <span class="node-detail">
      <span>${task.kind}${task.mapped && ` × ${instances?.count ?? "?"}`}</span>
      ${late && html`<${Icon} name="sla" />`}
      ${state?.tries > 1 && html`<span>try ${state.tries}</span>`}
      <span class="end"><${Elapsed} start=${state?.startTime} end=${state?.endTime} /></span>
    </span>
    ${instances?.count > 0 && html`<${PhaseBar} counts=${instances.phases} />`}`;
}

/** Out of view it is an empty frame, which the Tab key and a screen reader still find. */
function TaskNode({ node, box, state, late, selected, inView }) {
  const { task } = node;
  const phase = state?.phase ?? "Pending";
  const draw = () => html`<a class="node ${phase} ${task.mapped ? "stacked" : ""}" style=${placed(box)} draggable=${false}
    href=${here(choosing(task.id))} aria-current=${selected} aria-label="${task.id}: ${phaseLabel(phase)}"
    title=${inView ? [task.id, phaseLabel(phase), task.rule, state?.message].filter(Boolean).join("\n") : undefined}>
    ${inView && html`<${TaskFace} node=${node} state=${state} phase=${phase} late=${late} />`}
  </a>`;
  return useMemo(draw, [node, box, phase, inView, inView && state, late, selected, route.get()]);
}

function GroupNode({ node, box, phases, open, toggle }) {
  if (open) {
    return html`<div class="group-box" style=${placed(box)} />
      <button class="group-name" aria-expanded="true" title=${node.label} onClick=${toggle}
        style=${{ left: px(box.x), top: px(box.y), maxWidth: px(box.width) }}>
        <${Icon} name="chevron" />${clippedId(node.label)}
      </button>`;
  }
  const phase = mostUrgent(phases);
  return html`<button class="node ${phase}" aria-expanded="false" style=${placed(box)} onClick=${toggle}>
    <span class="node-name"><${Mark} phase=${phase} />${clippedId(node.label)}</span>
    <span class="node-detail"><span>${count(phases.length, "task")}</span><span class="end"><${Icon} name="plus" /></span></span>
    <${PhaseBar} counts=${tally(phases)} />
  </button>`;
}

/** Opens the task that is chosen from the suggestions, or on Enter the first that matches. */
function Finder({ ids }) {
  const [suggesting, setSuggesting] = useState(false);
  const open = (id) => id && go(here(choosing(id)));
  function onSubmit(event) {
    event.preventDefault();
    const text = event.target.task.value.trim();
    open(ids.includes(text) ? text : ids.find((id) => id.toLowerCase().includes(text.toLowerCase())));
  }
  return html`<form class="search finder" onSubmit=${onSubmit}>
    <${Icon} name="search" />
    <input name="task" list="task-ids" autocomplete="off" placeholder="Find a task" aria-label="Find a task"
      aria-keyshortcuts="/" onFocus=${() => setSuggesting(true)}
      onInput=${({ target, inputType }) => (!inputType || inputType === "insertReplacementText") && open(target.value)} />
    <datalist id="task-ids">${suggesting && ids.map((id) => html`<option value=${id} />`)}</datalist>
  </form>`;
}

function Drawing({ layout: { shown, boxes, edges, width, height }, run, folded, toggle }) {
  const selected = route.get().query.task;
  const stateOf = (id) => entry(run?.tasks, id);
  const joined = (some) => some.map(({ path }) => path).join("");
  const all = useMemo(() => joined(edges), [edges]);
  const near = joined(edges.filter(({ from, to }) => from === selected || to === selected));
  const leaves = shown.filter((node) => node.task || folded.has(node.key));
  const first = leaves.find((node) => stateOf(node.key)?.phase === "Failed") ?? leaves[0] ?? shown[0];
  const drawn = (node, box, inView) =>
    node.task
      ? html`<${TaskNode} key=${node.key} node=${node} box=${box} state=${stateOf(node.key)} inView=${inView(box)}
          late=${run?.slaMisses.includes(node.key)} selected=${node.key === selected} />`
      : html`<${GroupNode} key=${node.key} node=${node} box=${box} open=${!folded.has(node.key)}
          phases=${node.tasks.map((id) => stateOf(id)?.phase)} toggle=${() => toggle(node.key)} />`;

  return html`<${Canvas} width=${width} height=${height} start=${boxes.get(first.key)} focus=${boxes.get(selected)}
    tools=${shown.length > FOUND_BY_EYE && html`<${Finder} ids=${shown.flatMap(({ task }) => task?.id ?? [])} />`}>
    ${(inView) => html`${shown.map((node) => drawn(node, boxes.get(node.key), inView))}
      <svg class="edges" width=${width} height=${height} aria-hidden="true">
        <path d=${all} /><path class="near" d=${near} />
      </svg>`}
  <//>`;
}

function Placed({ tasks, run }) {
  const [tree, folded, toggle] = useGroups(tasks);
  return html`<${Loaded} query=${usePlacement(tree, folded)}>
    ${(layout) => html`<${Drawing} layout=${layout} run=${run} folded=${folded} toggle=${toggle} />`}
  <//>`;
}

export function Graph({ tasks, run }) {
  if (!tasks.length)
    return html`<${Empty} icon="dags" title="No tasks">Add tasks to the Dag and apply it again.<//>`;
  return html`<${Placed} tasks=${tasks} run=${run} />`;
}
