// The assets of a namespace: which Dags update them, which they start, and their latest updates.

import { api } from "../lib/api.js";
import { dateTime } from "../lib/format.js";
import { useQuery } from "../lib/query.js";
import { runHref } from "../lib/runs.js";
import { html } from "../lib/ui.js";
import { Ago, DagLink, Empty, Few, Loaded, Page, SearchBox, searched, Wrapped } from "../parts/basics.js";
import { PagedTable } from "../parts/paging.js";

const PAUSE = 10_000;

const dagLinks = (names) => html`<${Few} items=${names}>${(name) => html`<${DagLink} name=${name} />`}<//>`;

function Update({ time, producer: { runName, historyId, dagName, task } }) {
  const label = `${dateTime(time)}, by ${task} of ${dagName}`;
  const address = runHref({ name: runName }, { history: historyId, task });
  return html`<a class="mark Succeeded" href=${address} title=${label} aria-label=${label} />`;
}

const COLUMNS = {
  Asset: ({ uri }) => html`<${Wrapped} strong text=${uri} />`,
  "Updated by": ({ producers }) => dagLinks(producers),
  Starts: ({ consumers }) => dagLinks(consumers),
  "Last update": ({ updates: [last] }) =>
    last ? html`<${Ago} at=${last.time} />` : html`<span class="muted">Never</span>`,
  "Recent updates": ({ updates }) => html`<span class="recent">${updates.toReversed().map(Update)}</span>`,
};

function List({ assets }) {
  const rows = assets.filter(({ uri, producers, consumers }) => searched(uri, producers, consumers));
  return html`<div class="toolbar"><${SearchBox} label="Search assets" /></div>
    <${PagedTable} noun="asset" columns=${COLUMNS} rows=${rows} rowKey=${({ uri }) => uri} />`;
}

export function Assets() {
  const query = useQuery(api(["assets"]), { when: ({ kind }) => kind === "Dag", every: PAUSE });
  return html`<${Page} title="Assets">
    <${Loaded} query=${query}>
      ${(assets) =>
        assets.length
          ? html`<${List} assets=${assets} />`
          : html`<${Empty} icon="assets" title="No assets yet">
              Give a task <code>outlets</code>, and schedule another Dag on them with <code>assets</code>.
            <//>`}
    <//>
  <//>`;
}
