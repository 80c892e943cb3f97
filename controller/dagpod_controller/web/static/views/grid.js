// Tasks by runs: one column for each run, the newest on the right.

import { api } from "../lib/api.js";
import { dateTime, dayAndMinute, duration, elapsed } from "../lib/format.js";
import { unfolded, useGroups } from "../lib/groups.js";
import { isActive, mostUrgent, phaseLabel } from "../lib/phases.js";
import { patchRuns, runsOf, useQuery } from "../lib/query.js";
import { choosing, go, here, refine, route } from "../lib/router.js";
import { chosenOf, naming } from "../lib/runs.js";
import { entry, html, percent, px, useEffect, useLayoutEffect, useMemo, useRef } from "../lib/ui.js";
import { useVisibleRows } from "../lib/viewport.js";
import { Choice, clippedId, Empty, Legend, Loaded, NoMatch, Notice, SearchBox, searched } from "../parts/basics.js";
import { Icon } from "../parts/icon.js";
import { Older } from "../parts/paging.js";

const CELL = 22;
const LABEL_EVERY = 5;
const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

/** A page of a Dag's runs, each with a `[phase, seconds, tries]` for every task that has begun. */
export function useColumns(dag) {
  const { limit, after } = route.get().query;
  return useQuery(dag && api(["dags", dag, "grid"], { limit, after }), {
    when: runsOf(dag),
    patch: patchRuns,
    keep: true,
  });
}

export function RunCount() {
  return html`<${Choice} name="limit" label="Number of runs"
    options=${[
      [25, "25 runs"],
      ["", "50 runs"],
      [100, "100 runs"],
      [250, "250 runs"],
    ]} />`;
}

export function NoRuns() {
  return html`<${Empty} icon="runs" title="No runs yet">Press Trigger to start one, or wait for the schedule.<//>`;
}

/** The Dag's tasks, then those that only earlier runs had. */
function allTasks(tasks, runs) {
  const ids = new Set(runs.flatMap((run) => Object.keys(run.cells)));
  for (const { id } of tasks) ids.delete(id);
  return [...tasks, ...[...ids].map((id) => ({ id, removed: true }))];
}

function phaseIn(run, { task, tasks }) {
  if (task)
    return entry(run.cells, task.id)?.[0] ?? (isActive(run.phase) && !task.removed ? "Pending" : "Absent");
  const phases = tasks.map((id) => entry(run.cells, id)?.[0]);
  if (isActive(run.phase)) return mostUrgent(phases);
  return mostUrgent(phases.filter(Boolean)) ?? "Absent";
}

function Heading({ runs, selected }) {
  const seconds = runs.map((run) => elapsed(run.startTime, run.endTime) ?? 0);
  const longest = Math.max(0.001, ...seconds);
  return html`<div class="grid-heading" role="row">
    <div class="grid-name" role="columnheader"><span>${duration(longest)}</span><span>Run duration</span></div>
    ${runs.map((run, column) => {
      const label = `${run.name}: ${run.phase}`;
      return html`<a key=${run.historyId} class="grid-run" role="columnheader" tabindex="-1" aria-label=${label}
        title="${label}\n${run.runType}, ${dateTime(run.logicalDate)}\n${duration(seconds[column])}"
        href=${here({ ...naming(run), ...choosing(null) })} aria-current=${run === selected}>
        ${
          (runs.length - 1 - column) % LABEL_EVERY === 0 &&
          (column >= 3 || runs.length <= 3) &&
          html`<span class="grid-date">${dayAndMinute(run.logicalDate)}</span>`
        }
        <span class="grid-bar"><span class=${run.phase} style=${{ height: percent(seconds[column] / longest) }} /></span>
        <span class="mark ${run.phase} ${run.slaMisses.length ? "late" : ""}" />
      </a>`;
    })}
  </div>`;
}

function Row({ node, runs, top, open, selectedRun }) {
  const { task, label, depth } = node;
  // A page has thousands of cells, so each is one bare element, and the grid handles their events.
  const cells = useMemo(
    () =>
      runs.map((run) => {
        const phase = phaseIn(run, node);
        const retried = task && entry(run.cells, task.id)?.[2] > 1;
        const chosen = run === selectedRun;
        return html`<span role="gridcell" class="cell mark ${phase} ${retried ? "retried" : ""}"
          id=${chosen ? "chosen-cell" : undefined} aria-label=${phaseLabel(phase)} aria-selected=${chosen || undefined} />`;
      }),
    [runs, node, selectedRun],
  );
  return html`<div class="grid-row ${selectedRun ? "chosen" : ""}" role="row" data-key=${node.key} style=${{ top: px(top) }}>
    <div class="grid-name ${task?.removed ? "removed" : ""}" role="rowheader" title=${node.key}
      style=${{ paddingLeft: px(12 + 16 * depth) }}>
      ${
        task
          ? html`${clippedId(label)}${task.mapped && html`<small>mapped</small>`}`
          : html`<button aria-expanded=${open}><${Icon} name="chevron" />${clippedId(label)}</button>`
      }
    </div>
    ${cells}
  </div>`;
}

function Matrix({ tasks, newestFirst }) {
  const { query } = route.get();
  const scroller = useRef();
  const runs = useMemo(() => newestFirst.toReversed(), [newestFirst]);
  const every = useMemo(() => allTasks(tasks, runs), [tasks, runs]);
  const [tree, folded, toggle] = useGroups(
    useMemo(() => every.filter(({ id }) => searched(id)), [every, query.q]),
  );
  const rows = useMemo(() => unfolded(tree, folded), [tree, folded]);
  const [first, last] = useVisibleRows(scroller, CELL);
  const column = runs.indexOf(chosenOf(runs));
  const row = rows.findIndex((node) => node.key === query.task);

  useLayoutEffect(() => {
    if (column < 0) scroller.current.scrollLeft = scroller.current.scrollWidth;
  }, [query.limit, query.after, runs.length]);
  useEffect(() => {
    scroller.current.querySelector(".grid-cursor")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [query.run, query.task]);

  function pointedAt({ target }) {
    const element = target.closest(".grid-row");
    const run = target.matches(".cell") && runs[[...element.children].indexOf(target) - 1];
    return [rows.find((node) => node.key === element?.dataset.key), run];
  }

  function onClick(event) {
    const [node, run] = pointedAt(event);
    if (node?.task) go(here({ ...naming(run || runs[column] || runs.at(-1)), ...choosing(node.key) }));
    else if (node) toggle(node.key);
  }

  function onPointerOver(event) {
    const [node, run] = pointedAt(event);
    if (!run) return;
    const [phase, seconds, tries] = entry(run.cells, node.key) ?? [phaseIn(run, node)];
    const facts = [phaseLabel(phase), duration(seconds), tries > 1 && `${tries} tries`].filter(Boolean);
    event.target.title = `${node.label}\n${facts.join(", ")}\n${dateTime(run.logicalDate)}`;
  }

  function onKeyDown(event) {
    if (!(event.key in STEPS)) return;
    event.preventDefault();
    const [down, right] = STEPS[event.key];
    const leaves = rows.filter((node) => node.task);
    const task = leaves[Math.min(leaves.length - 1, leaves.indexOf(rows[row]) + down)];
    const run = column < 0 ? runs.at(-1) : (runs[column + right] ?? runs[column]);
    refine({ ...naming(run), ...choosing(task?.key) });
  }

  const names = Math.max(
    160,
    Math.min(320, Math.max(...rows.map(({ label, depth }) => 64 + 16 * depth + 7 * label.length))),
  );
  const left = `calc(var(--names) + ${column * CELL}px)`;
  return html`<div class="grid" ref=${scroller} role="grid" aria-label="Tasks by runs" tabindex="0" style=${{ "--names": px(names) }}
    aria-rowcount=${rows.length + 1} aria-activedescendant=${row >= 0 && column >= 0 ? "chosen-cell" : undefined}
    onClick=${onClick} onPointerOver=${onPointerOver} onKeyDown=${onKeyDown}>
    <div class="grid-sheet" style=${{ width: `calc(var(--names) + ${runs.length * CELL + 16}px)` }}>
      <${Heading} runs=${runs} selected=${runs[column]} />
      <div class="grid-rows" role="rowgroup" style=${{ height: px(rows.length * CELL + 8) }}>
        ${
          column >= 0 &&
          html`<div class="grid-column" style=${{ left }} />
          <div class="grid-cursor" style=${{ left, top: px(Math.max(0, row) * CELL) }} />`
        }
        ${rows.slice(first, last).map(
          (
            node,
            position,
          ) => html`<${Row} key=${node.key} node=${node} runs=${runs} top=${(first + position) * CELL}
            open=${!folded.has(node.key)} selectedRun=${node.key === query.task ? runs[column] : null} />`,
        )}
      </div>
    </div>
    ${rows.length === 0 && html`<${NoMatch} noun="task" />`}
  </div>`;
}

export function Grid({ dag, columns }) {
  return html`<${Loaded} query=${columns}>
    ${({ runs, next, warning }) =>
      runs.length
        ? html`<div class="toolbar"><${SearchBox} label="Filter tasks" /><${RunCount} /><${Older} next=${next} /></div>
            ${warning && html`<${Notice} tone="warn">${warning}<//>`}
            <${Matrix} tasks=${dag.tasks} newestFirst=${runs} />
            <${Legend} />`
        : html`<${NoRuns} />`}
  <//>`;
}
