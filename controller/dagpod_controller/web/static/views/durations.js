// How long a Dag's runs and tasks took, and how many tries they needed, from run to run.

import { dateTime, dayAndMinute, duration, elapsed, ticks } from "../lib/format.js";
import { phaseLabel } from "../lib/phases.js";
import { here, route } from "../lib/router.js";
import { runHref } from "../lib/runs.js";
import { entry, html, percent } from "../lib/ui.js";
import { Choice, Loaded } from "../parts/basics.js";
import { Older, PagedTable } from "../parts/paging.js";
import { NoRuns, RunCount } from "./grid.js";

const DATE_LABELS = 4;

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const median = (numbers) => numbers.toSorted((one, other) => one - other)[Math.floor(numbers.length / 2)];
const retriesIn = (cells) => sum(cells.map(([, , tries]) => Math.max(0, tries - 1)));

function Bars({ title, points, marks, format, task }) {
  const top = Math.max(marks.at(-1), ...points.map(({ value }) => value ?? 0)) || 1;
  const every = Math.ceil(points.length / DATE_LABELS);
  return html`<figure class="chart">
    <figcaption>${title}</figcaption>
    <div class="plot">
      ${marks.map((mark) => html`<span class="level" style=${{ bottom: percent(mark / top) }}><span>${format(mark)}</span></span>`)}
      ${points.map(({ run, phase, value }, position) => {
        const label = `${dateTime(run.logicalDate)}: ${phaseLabel(phase)}, ${format(value ?? 0)}`;
        return html`<a href=${runHref(run, { task })} title=${label} aria-label=${label} tabindex="-1">
          <span class="column ${phase}" style=${{ height: percent((value ?? 0) / top) }}>
            ${phase !== "Succeeded" && value > 0 && html`<span class="mark ${phase}" />`}
          </span>
          ${position % every === 0 && position <= points.length - every / 2 && html`<span class="when">${dayAndMinute(run.logicalDate)}</span>`}
        </a>`;
      })}
    </div>
  </figure>`;
}

function Charts({ runs, task }) {
  const points = runs.map((run) => {
    const [phase = "Pending", seconds, tries = 0] = entry(run.cells, task) ?? [];
    if (task) return { run, phase, seconds, tries };
    return {
      run,
      phase: run.phase,
      seconds: elapsed(run.startTime, run.endTime),
      tries: retriesIn(Object.values(run.cells)),
    };
  });
  const longest = Math.max(0.01, ...points.map(({ seconds }) => seconds ?? 0));
  const most = Math.max(1, ...points.map(({ tries }) => tries));
  return html`<div class="charts">
    <${Bars} title="Duration" task=${task} format=${duration} marks=${ticks(longest, 4)}
      points=${points.map((point) => ({ ...point, value: point.seconds }))} />
    <${Bars} title=${task ? "Tries" : "Retries of all tasks"} task=${task} format=${String} marks=${[0, most]}
      points=${points.map((point) => ({ ...point, value: point.tries }))} />
  </div>`;
}

function Slowest({ tasks, runs }) {
  const rows = tasks.map(({ id }) => {
    const cells = runs.map((run) => entry(run.cells, id)).filter(Boolean);
    const times = cells.map(([, seconds]) => seconds).filter((seconds) => seconds != null);
    const failures = cells.filter(([phase]) => phase === "Failed").length;
    return { id, times, usual: median(times), retries: retriesIn(cells), failures };
  });
  rows.sort((one, other) => (other.usual ?? -1) - (one.usual ?? -1));
  const columns = {
    Task: ({ id }) => html`<a class="wrapped" href=${here({ of: id })} title=${id}>${id}</a>`,
    Median: ({ usual }) => duration(usual),
    Longest: ({ times }) => times.length > 0 && duration(Math.max(...times)),
    Latest: ({ times }) => duration(times.at(-1)),
    Retries: ({ retries }) => retries,
    Failures: ({ failures }) => failures,
  };
  return html`<${PagedTable} noun="task" columns=${columns} rows=${rows} />`;
}

export function Durations({ dag, columns }) {
  return html`<${Loaded} query=${columns}>
    ${({ runs, next }) =>
      runs.length
        ? html`<div class="toolbar">
              <${Choice} name="of" label="Task" options=${[["", "Whole runs"], ...dag.tasks.map(({ id }) => id)]} />
              <${RunCount} /><${Older} next=${next} />
            </div>
            <${Charts} runs=${runs.toReversed()} task=${route.get().query.of} />
            <${Slowest} tasks=${dag.tasks} runs=${runs.toReversed()} />`
        : html`<${NoRuns} />`}
  <//>`;
}
