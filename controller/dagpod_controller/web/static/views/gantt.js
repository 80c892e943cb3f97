// When each task of a run waited and worked, and the chain of tasks that decided the run's length.

import { duration, ticks, timeOfDay, useClock } from "../lib/format.js";
import { isActive } from "../lib/phases.js";
import { choosing, here, route } from "../lib/router.js";
import { entry, html, percent, px, useRef } from "../lib/ui.js";
import { useVisibleRows } from "../lib/viewport.js";
import { clippedId, Empty, Mark } from "../parts/basics.js";

const ROW_HEIGHT = 28;

/** For each task that has begun: when it was `ready`, its `start` and `end`, and the upstream that it came `after`. */
function spansOf(tasks, run) {
  const spans = new Map();
  const now = Date.now();
  for (const task of tasks) {
    const state = entry(run.tasks, task.id);
    if (!state) continue;
    const end = state.endTime ? Date.parse(state.endTime) : isActive(state.phase) ? now : undefined;
    if (!end) continue;
    const start = state.startTime ? Math.min(end, Date.parse(state.startTime)) : end;
    const parents = task.upstream.map((id) => spans.get(id)).filter((parent) => parent?.end <= start);
    const after = parents.reduce((last, parent) => (parent.end > last.end ? parent : last), parents[0]);
    const ready = state.queueTime ? Date.parse(state.queueTime) : (after?.end ?? Date.parse(run.startTime));
    spans.set(task.id, { id: task.id, state, ready: Math.min(ready || start, start), start, end, after });
  }
  return [...spans.values()].filter(({ state }) => state.startTime || isActive(state.phase));
}

function criticalPath(spans) {
  const path = new Set();
  const last = spans.reduce((last, span) => (span.end >= last.end ? span : last));
  for (let span = last; span; span = span.after) path.add(span);
  return path;
}

function Chart({ spans }) {
  const scroller = useRef();
  const [first, last] = useVisibleRows(scroller, ROW_HEIGHT);
  const critical = criticalPath(spans);
  const origin = Math.min(...spans.map((span) => span.ready));
  const length = Math.max(100, ...spans.map((span) => span.end - origin));
  const between = (from, to) => ({
    left: percent((from - origin) / length),
    width: percent((to - from) / length),
  });
  const marks = ticks(length / 1000, 8).map((seconds) => [
    seconds,
    { left: percent((seconds * 1000) / length) },
  ]);
  const onPath = (from, to) =>
    duration([...critical].reduce((sum, span) => sum + span[to] - span[from], 0) / 1000);

  function row(span, position) {
    const [waited, worked] = [span.start - span.ready, span.end - span.start].map((time) =>
      duration(time / 1000),
    );
    const retried = span.state.tries > 1 && !span.state.queueTime;
    const title = `${span.id}\nStarted ${timeOfDay(span.start)}\n${retried ? "Earlier tries" : "Queued"} ${waited}\nRan ${worked}`;
    return html`<a key=${span.id} class="gantt-row ${critical.has(span) ? "critical" : ""}" title=${title}
      style=${{ top: px((first + position) * ROW_HEIGHT) }} href=${here(choosing(span.id))}
      aria-current=${route.get().query.task === span.id}>
      <span class="gantt-name">
        <${Mark} phase=${span.state.phase} />${clippedId(span.id)}
        ${critical.has(span) && html`<span class="diamond" role="img" aria-label="on the critical path" />`}
      </span>
      <span class="gantt-track">
        <span class="waited ${retried ? "retried" : ""}" style=${between(span.ready, span.start)} />
        <span class="worked ${span.state.phase}" style=${between(span.start, span.end)} />
        <span class="gantt-time" style=${{ left: percent((span.end - origin) / length) }}>${span.state.startTime && worked}</span>
      </span>
    </a>`;
  }

  return html`<div class="toolbar legend">
      <span><span class="swatch waited" />Queued</span>
      <span><span class="swatch waited retried" />Earlier tries</span>
      <span><span class="swatch worked Succeeded" />Running</span>
      <span><span class="diamond" />Critical path: ${onPath("start", "end")} running, ${onPath("ready", "start")} waiting</span>
    </div>
    <div class="gantt" ref=${scroller}>
      <div class="gantt-axis">
        <span class="gantt-name">From ${timeOfDay(origin)}</span>
        <span class="gantt-track">${marks.map(([seconds, style]) => html`<span style=${style}>${duration(seconds)}</span>`)}</span>
      </div>
      <div class="gantt-rows" style=${{ height: px(spans.length * ROW_HEIGHT) }}>
        <div class="gantt-lines"><span class="gantt-track">${marks.map(([, style]) => html`<span style=${style} />`)}</span></div>
        ${spans.slice(first, last).map(row)}
      </div>
    </div>`;
}

export function Gantt({ tasks, run }) {
  useClock(isActive(run?.phase));
  const spans = run ? spansOf(tasks, run).sort((one, other) => one.start - other.start) : [];
  if (spans.length) return html`<${Chart} spans=${spans} />`;
  return html`<${Empty} icon="runs" title="No task has started">Each task gets a bar here once a run reaches it.<//>`;
}
