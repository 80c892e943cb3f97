// The instances of a mapped task.

import { phaseLabel, PHASES } from "../lib/phases.js";
import { useQuery } from "../lib/query.js";
import { here } from "../lib/router.js";
import { runApi } from "../lib/runs.js";
import { count, html, useState } from "../lib/ui.js";
import { Empty, Loaded, Mark, PhaseBar } from "../parts/basics.js";

export function Instances({ run, task, state: { mapped } }) {
  const [{ phase, start }, setRange] = useState({});
  const query = useQuery(runApi(run, ["instances"], { task, phase, start }), {
    version: JSON.stringify(mapped),
    keep: true,
  });
  if (!mapped.count)
    return html`<${Empty} icon="pools" title="No instances">The list to fan out over was empty.<//>`;
  const filter = (value, label) =>
    html`<button aria-pressed=${value === phase} onClick=${() => setRange({ phase: value })}>${label}</button>`;
  return html`<${PhaseBar} counts=${mapped.phases} />
    <div class="toolbar">
      ${filter(undefined, count(mapped.count, "instance"))}
      ${PHASES.filter((each) => mapped.phases[each]).map((each) =>
        filter(
          each,
          html`<span class="mark ${each}" />${mapped.phases[each].toLocaleString("en")} ${phaseLabel(each).toLowerCase()}`,
        ),
      )}
    </div>
    <${Loaded} query=${query}>
      ${({ instances, next }) => html`<div class="panel-scroll stack">
        <div class="instances">
          ${instances.map(([index, phase]) => html`<a key=${index} href=${here({ index })}><${Mark} phase=${phase} />${index}</a>`)}
        </div>
        <div class="pager">
          ${start > 0 && html`<button onClick=${() => setRange({ phase })}>From the first</button>`}
          ${next != null && html`<button onClick=${() => setRange({ phase, start: next })}>From ${next}</button>`}
        </div>
      </div>`}
    <//>`;
}
