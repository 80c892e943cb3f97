// Starts a backfill, with a preview of what it does about each date.

import { api, post } from "../lib/api.js";
import { useQuery } from "../lib/query.js";
import { go, href } from "../lib/router.js";
import { count, html, useState } from "../lib/ui.js";
import { Dialog, Field } from "../parts/actions.js";
import { Mark, Notice, Time } from "../parts/basics.js";
import { usePreview } from "./preview.js";

const PLANS = { Create: "New run", Redo: "Runs again", Skip: "Left alone" };

function specOf({ dagName, from, to, redo, maxActiveRuns, tasks }) {
  if (!dagName || !from || !to || !maxActiveRuns) return null;
  const chosen = tasks.split(/[\s,]+/).filter(Boolean);
  return {
    dagName,
    startDate: from,
    endDate: to,
    redo,
    maxActiveRuns: Number(maxActiveRuns),
    tasks: chosen,
  };
}

export function BackfillDialog({ dag }) {
  const scheduled = useQuery(!dag && api(["dags"])).data?.filter(({ schedule }) => schedule) ?? [];
  const [spec, setSpec] = useState(null);
  const { data: plan, error } = usePreview(api(["backfill-preview"]), spec);
  const runs = plan ? plan.total - (plan.actions.Skip ?? 0) : 0;

  async function submit() {
    const { name } = await post(api(["backfills"]), spec);
    go(href(["backfills"]));
    return `Started ${name}`;
  }

  return html`<${Dialog} title=${dag ? `Backfill ${dag.id}` : "New backfill"} verb=${plan ? `Start ${count(runs, "run")}` : "Start"}
    ready=${runs > 0} submit=${submit} onInput=${(fields) => setSpec(specOf({ dagName: dag?.name, ...fields }))}>
    ${
      !dag &&
      html`<${Field} label="Dag">
      <select name="dagName" required>${scheduled.map(({ name, id }) => html`<option value=${name}>${id}</option>`)}</select>
    <//>`
    }
    <div class="field-grid">
      <${Field} label="First day" hint="Logical dates, in the Dag's time zone."><input name="from" type="date" required /><//>
      <${Field} label="Last day"><input name="to" type="date" required /><//>
      <${Field} label="Dates that have a run">
        <select name="redo">
          <option value="None">Leave them alone</option>
          <option value="Failed">Run the failed ones again</option>
          <option value="All">Run all again</option>
        </select>
      <//>
      <${Field} label="Runs at once"><input name="maxActiveRuns" type="number" min="1" required defaultValue="10" /><//>
    </div>
    <${Field} label="Only these tasks"><input name="tasks" autocomplete="off" placeholder="All tasks" /><//>
    ${error && html`<${Notice}>${error.message}<//>`}
    <ul class="preview" aria-label="Dates" aria-busy=${!!spec && !plan && !error}>
      ${!spec && html`<li class="muted">Choose the days to see what would run.</li>`}
      ${plan?.dates.map(
        ({ logicalDate, action, phase }) =>
          html`<li><span><${Time} at=${logicalDate} /></span>${phase && html`<${Mark} phase=${phase} />`}${PLANS[action]}</li>`,
      )}
      ${plan?.total > plan?.dates.length && html`<li class="muted">and ${count(plan.total - plan.dates.length, "more date")}</li>`}
    </ul>
  <//>`;
}
