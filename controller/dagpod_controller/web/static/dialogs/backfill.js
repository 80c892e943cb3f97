// Starts a backfill, with a preview of what it does about each date.

import { api, post } from "../lib/api.js";
import { useQuery } from "../lib/query.js";
import { go, href } from "../lib/router.js";
import { count, html, useState } from "../lib/ui.js";
import { Dialog, Field } from "../parts/actions.js";
import { Mark, Notice, Time } from "../parts/basics.js";
import { usePreview } from "./preview.js";

const PLANS = { Create: "New run", Redo: "Runs again", Skip: "Left alone" };

const moment = (day, time) => (time ? `${day}T${time}` : day);

function bodyOf(dag, { firstDay, firstTime, lastDay, lastTime, redo, maxActiveRuns, tasks, conf }) {
  if (!dag || !firstDay || !lastDay || !maxActiveRuns) return null;
  const spec = {
    dagName: dag.name,
    startDate: moment(firstDay, firstTime),
    endDate: moment(lastDay, lastTime),
    redo,
    maxActiveRuns: Number(maxActiveRuns),
    tasks: tasks.split(/[\s,]+/).filter(Boolean),
  };
  return { spec, conf };
}

function Bound({ name, label }) {
  return html`<div class="field-pair">
    <${Field} label="${label} day"><input name="${name}Day" type="date" required /><//>
    <${Field} label="Time"><input name="${name}Time" type="time" aria-label="${label} time" /><//>
  </div>`;
}

export function BackfillDialog({ dag }) {
  const scheduled = useQuery(!dag && api(["dags"])).data?.filter(({ schedule }) => schedule);
  const [fields, setFields] = useState({});
  const chosen = dag ?? scheduled?.find(({ name }) => name === fields.dagName) ?? scheduled?.[0];
  const body = bodyOf(chosen, fields);
  const { data: plan, error } = usePreview(api(["backfill-preview"]), body);
  const runs = plan ? plan.total - (plan.actions.Skip ?? 0) : 0;

  async function submit() {
    const { name } = await post(api(["backfills"]), body);
    go(href(["backfills"]));
    return `Started ${name}`;
  }

  return html`<${Dialog} title=${dag ? `Backfill ${dag.id}` : "New backfill"} verb=${plan ? `Start ${count(runs, "run")}` : "Start"}
    ready=${runs > 0} submit=${submit} onInput=${setFields}>
    ${
      !dag &&
      html`<${Field} label="Dag" hint=${scheduled?.length === 0 && "No Dag here has a schedule. Give one a schedule first."}>
      <select name="dagName" required>
        ${scheduled?.map(({ name, id }) => html`<option value=${name}>${id}</option>`) ?? html`<option value="">Loading…</option>`}
      </select>
    <//>`
    }
    <div class="field-grid">
      <${Bound} name="first" label="First" />
      <${Bound} name="last" label="Last" />
      <small class="muted">Logical dates in ${chosen?.timeZone ?? "the Dag's time zone"}. With no time, the whole day counts.</small>
      <${Field} label="Dates that have a run">
        <select name="redo">
          <option value="None">Leave them alone</option>
          <option value="Failed">Run the failed ones again</option>
          <option value="All">Run all again</option>
        </select>
      <//>
      <${Field} label="Runs at once"><input name="maxActiveRuns" type="number" min="1" required defaultValue="10" /><//>
    </div>
    <details>
      <summary>Tasks and conf</summary>
      <${Field} label="Only these tasks"><input name="tasks" autocomplete="off" placeholder="All tasks" /><//>
      <${Field} label="Conf" hint="For each run: a mapping in JSON or YAML."><textarea name="conf" rows="3" spellcheck=${false} /><//>
    </details>
    ${error && html`<${Notice}>${error.message}<//>`}
    <ul class="preview" aria-label="Dates" aria-busy=${!!body && !plan && !error}>
      ${!body && html`<li class="muted">Choose the days to see what would run.</li>`}
      ${plan?.dates.map(
        ({ logicalDate, action, phase }) =>
          html`<li><span><${Time} at=${logicalDate} zone=${chosen.timeZone} /></span>${phase && html`<${Mark} phase=${phase} />`}${PLANS[action]}</li>`,
      )}
      ${plan?.total > plan?.dates.length && html`<li class="muted">and ${count(plan.total - plan.dates.length, "more date")}</li>`}
    </ul>
  <//>`;
}
