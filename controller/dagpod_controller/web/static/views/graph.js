// The tasks of a Dag as a graph, with the state that they have in one run.

import { Canvas } from "../graph/canvas.js";
import { usePlacement } from "../graph/placement.js";
import { useGroups } from "../lib/groups.js";
import { mostUrgent, phaseLabel, tally } from "../lib/phases.js";
import { choosing, here, route } from "../lib/router.js";
import { count, entry, html, px, useMemo } from "../lib/ui.js";
import { Elapsed, Empty, Loaded, Mark, PhaseBar } from "../parts/basics.js";
import { Icon } from "../parts/icon.js";

const placed = ({ x, y, width, height }) => ({
  left: px(x),
  top: px(y),
  width: px(width),
  height: px(height),
});

function TaskNode({ node: { task, label }, box, state, late, selected }) {
  const phase = state?.phase ?? "Pending";
  const instances = state?.mapped;
  return html`<a class="node ${phase} ${task.mapped ? "stacked" : ""}" style=${placed(box)} draggable=${false}
    href=${here(choosing(task.id))} aria-current=${selected} aria-label="${task.id}: ${phaseLabel(phase)}"
    title=${[task.id, phaseLabel(phase), task.rule, state?.message].filter(Boolean).join("\n")}>
    <span class="node-name"><${Mark} phase=${phase} /><span>${label}</span></span>
    <span class="node-detail">
      <span>${task.kind}${task.mapped && ` × ${instances?.count ?? "?"}`}</span>
      ${late && html`<${Icon} name="sla" />`}
      ${state?.tries > 1 && html`<span>try ${state.tries}</span>`}
      <span class="end"><${Elapsed} start=${state?.startTime} end=${state?.endTime} /></span>
    </span>
    ${instances?.count > 0 && html`<${PhaseBar} counts=${instances.phases} />`}
  </a>`;
}

function GroupNode({ node, box, phases, open, toggle }) {
  if (open) {
    return html`<div class="group-box" style=${placed(box)} />
      <button class="group-name" aria-expanded="true" style=${{ left: px(box.x), top: px(box.y) }} onClick=${toggle}>
        <${Icon} name="chevron" />${node.label}
      </button>`;
  }
  const phase = mostUrgent(phases);
  return html`<button class="node ${phase}" aria-expanded="false" style=${placed(box)} onClick=${toggle}>
    <span class="node-name"><${Mark} phase=${phase} /><span>${node.label}</span></span>
    <span class="node-detail"><span>${count(phases.length, "task")}</span><span class="end"><${Icon} name="plus" /></span></span>
    <${PhaseBar} counts=${tally(phases)} />
  </button>`;
}

function Drawing({ layout: { shown, boxes, edges, width, height }, run, folded, toggle }) {
  const selected = route.get().query.task;
  const stateOf = (id) => entry(run?.tasks, id);
  const joined = (some) => some.map(({ path }) => path).join("");
  const all = useMemo(() => joined(edges), [edges]);
  const near = joined(edges.filter(({ from, to }) => from === selected || to === selected));
  const leaves = shown.filter((node) => node.task || folded.has(node.key));
  const first = leaves.find((node) => stateOf(node.key)?.phase === "Failed") ?? leaves[0] ?? shown[0];

  return html`<${Canvas} width=${width} height=${height} start=${boxes.get(first.key)} focus=${boxes.get(selected)}>
    ${shown.map((node) =>
      node.task
        ? html`<${TaskNode} key=${node.key} node=${node} box=${boxes.get(node.key)} state=${stateOf(node.key)}
            late=${run?.slaMisses.includes(node.key)} selected=${node.key === selected} />`
        : html`<${GroupNode} key=${node.key} node=${node} box=${boxes.get(node.key)} open=${!folded.has(node.key)}
            phases=${node.tasks.map((id) => stateOf(id)?.phase)} toggle=${() => toggle(node.key)} />`,
    )}
    <svg class="edges" width=${width} height=${height} aria-hidden="true">
      <path d=${all} /><path class="near" d=${near} />
    </svg>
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
