// The list of Dags.

import { api, session } from "../lib/api.js";
import { dateTime } from "../lib/format.js";
import { ofKind, useQuery, withRun } from "../lib/query.js";
import { here, href, route } from "../lib/router.js";
import { runHref } from "../lib/runs.js";
import { entry, html } from "../lib/ui.js";
import {
  Ago,
  Choice,
  clippedId,
  Empty,
  Loaded,
  NoMatch,
  Notice,
  Page,
  SearchBox,
  searched,
  Table,
} from "../parts/basics.js";
import { PauseSwitch, Schedule, Tags, TriggerButton } from "../parts/dag.js";
import { paged } from "../parts/paging.js";

const FINDINGS_PAUSE = 2_000;
const ALPHABET = new Intl.Collator("en");

const FILTERS = {
  All: () => true,
  Active: (dag) => !dag.paused,
  Paused: (dag) => dag.paused,
  Failing: (dag) => dag.lastRunPhase === "Failed",
  Invalid: (dag) => dag.error,
};

function withDag(dags, { row, deleted }) {
  const position = dags.findIndex((dag) => dag.name >= row.name);
  const replaced = dags[position]?.name === row.name ? 1 : 0;
  return dags.toSpliced(position < 0 ? dags.length : position, replaced, ...(deleted ? [] : [row]));
}

function withResult(results, change) {
  const runs = withRun(entry(results, change.row.dagName), change);
  return runs && { ...results, [change.row.dagName]: runs };
}

function Recent({ runs }) {
  if (runs?.length === 0) return html`<span class="muted">No runs</span>`;
  return html`<span class="recent">
    ${runs?.toReversed().map((run, position) => {
      const label = `${run.phase}, ${dateTime(run.logicalDate)}`;
      return html`<a class="mark ${run.phase}" href=${runHref(run, { history: run.historyId })} title=${label}
        aria-label=${label} tabindex=${position === runs.length - 1 ? 0 : -1} />`;
    })}
  </span>`;
}

function Rows({ dags }) {
  const names = dags.map((dag) => dag.name);
  const when = ({ kind, row }) => kind === "DagRun" && names.includes(row.dagName);
  const recent = useQuery(api(["recent"], { dag: names }), { when, patch: withResult, keep: true });
  const columns = {
    "(Schedule on or off)": (dag) => html`<${PauseSwitch} dag=${dag} />`,
    Dag: (dag) => html`<div class="named">
      <div class="tagged">
        <a class="strong" href=${href(["dags", dag.name])} title=${dag.id} aria-label=${dag.id}>${clippedId(dag.id)}</a>
        <span><${Tags} dag=${dag} /></span>
      </div>
      ${
        dag.error
          ? html`<small class="error" title=${dag.error}>Invalid: ${dag.error}</small>`
          : dag.description && html`<small title=${dag.description}>${dag.description}</small>`
      }
    </div>`,
    Owner: (dag) => dag.owner && html`<span class="clipped" title=${dag.owner}>${dag.owner}</span>`,
    Schedule: (dag) => html`<${Schedule} dag=${dag} />`,
    "Next run": (dag) =>
      dag.paused ? html`<span class="muted">Paused</span>` : html`<${Ago} at=${dag.nextRunTime} />`,
    "Recent runs": (dag) => html`<${Recent} runs=${entry(recent.data, dag.name)} />`,
    "(Actions)": (dag) =>
      html`<${TriggerButton} dag=${dag} class="quiet" aria-label="Trigger ${dag.id}" title="Trigger" />`,
  };
  return html`${recent.error && html`<${Notice} tone="warn" title="Recent runs are not shown">${recent.error.message}<//>`}
    <${Table} columns=${columns} rows=${dags} rowKey=${(dag) => dag.name} />`;
}

function List({ dags }) {
  const { namespace, query } = route.get();
  if (!dags.length) {
    return html`<${Empty} icon="dags" title="No Dags in ${namespace} yet">
      Run <code>dagpod apply -n ${namespace} PATH</code> on a YAML or Python file, or <code>dagpod init</code> to start a project.
    <//>`;
  }
  const chosen = entry(FILTERS, query.show) ? query.show : "All";
  const matching = dags.filter(
    (dag) =>
      searched(dag.id, dag.name, dag.description, dag.owner, dag.tags) &&
      (!query.tag || dag.tags.includes(query.tag)) &&
      (!query.owner || dag.owner === query.owner),
  );
  const [shown, pager] = paged(
    matching.filter(FILTERS[chosen]).sort((one, other) => ALPHABET.compare(one.id, other.id)),
  );
  const distinct = (values) => [...new Set(values.filter(Boolean))].sort();
  return html`<div class="toolbar">
      <${SearchBox} label="Search Dags" />
      <nav class="segments" aria-label="State">
        ${Object.entries(FILTERS).map(
          ([show, keeps]) => html`<a href=${here({ show, page: null })} aria-current=${show === chosen}>
            ${show}<small>${matching.filter(keeps).length.toLocaleString("en")}</small>
          </a>`,
        )}
      </nav>
      <${Choice} name="tag" label="Tag" options=${[["", "Any tag"], ...distinct(dags.flatMap((dag) => dag.tags))]} />
      <${Choice} name="owner" label="Owner" options=${[["", "Any owner"], ...distinct(dags.map((dag) => dag.owner))]} />
    </div>
    ${
      shown.length
        ? html`<${Rows} dags=${shown} />${pager}`
        : html`<${NoMatch} noun="Dag" filters=${["q", "show", "tag", "owner"]} />`
    }`;
}

export function Dags() {
  const dags = useQuery(api(["dags"]), { when: ofKind("Dag"), patch: withDag });
  const findings =
    useQuery(session.get().watchesFiles && "/api/findings", { every: FINDINGS_PAUSE }).data ?? [];
  return html`<${Page} title="Dags">
    ${findings.map(([file, line, message]) => html`<${Notice} title=${line ? `${file}:${line}` : file}>${message}<//>`)}
    <${Loaded} query=${dags}>${(dags) => html`<${List} dags=${dags} />`}<//>
  <//>`;
}
