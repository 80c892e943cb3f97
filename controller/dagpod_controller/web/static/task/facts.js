// The panel's tabs besides the log. `url(path, query)` names the attempt, which is `live` while it may change.

import { size } from "../lib/format.js";
import { useQuery } from "../lib/query.js";
import { html, useState } from "../lib/ui.js";
import { Ago, Empty, Loaded, Rendered, Table } from "../parts/basics.js";
import { Icon } from "../parts/icon.js";

const LIVE_PAUSE = 2_000;
const OPENED_XCOMS = 5;

function Tab({ url, live, children }) {
  const query = useQuery(url, { every: live && LIVE_PAUSE });
  return html`<div class="panel-scroll stack"><${Loaded} query=${query}>${children}<//></div>`;
}

function XCom({ url, xcom: { key, size: bytes, shown }, first }) {
  const [open, setOpen] = useState(first);
  const value = useQuery(open && shown && url(["xcom"], { key }), { version: bytes });
  return html`<details class="xcom" open=${open} onToggle=${(event) => setOpen(event.target.open)}>
    <summary>
      <span class="strong">${key}</span> <span class="muted">${size(bytes)}</span>
      <a href=${url(["xcom", "download"], { key })} download aria-label="Download ${key}"><${Icon} name="download" /></a>
    </summary>
    ${
      shown
        ? html`<${Loaded} query=${value}>${({ markup }) => html`<${Rendered} kind="code" markup=${markup} />`}<//>`
        : html`<p class="muted">It is too large to show here. Download it instead.</p>`
    }
  </details>`;
}

export function XComs({ url, live }) {
  return html`<${Tab} url=${url(["xcoms"])} live=${live}>
    ${(xcoms) =>
      xcoms.length
        ? xcoms.map(
            (xcom, position) =>
              html`<${XCom} key=${xcom.key} url=${url} xcom=${xcom} first=${position < OPENED_XCOMS} />`,
          )
        : html`<${Empty} icon="variables" title="No XComs">What the task returns or pushes shows here.<//>`}
  <//>`;
}

export function RenderedFields({ url, live }) {
  return html`<${Tab} url=${url(["rendered"])} live=${live}>
    ${({ markup }) =>
      markup
        ? html`<${Rendered} kind="code" markup=${markup} />`
        : html`<${Empty} icon="variables" title="Nothing was rendered">Fields that hold templates show here with their values.<//>`}
  <//>`;
}

export function Events({ url, live }) {
  const columns = {
    When: ({ time }) => html`<${Ago} at=${time} />`,
    Reason: ({ type, reason, count }) =>
      html`<span class=${type === "Warning" ? "error" : ""}>${reason}${count > 1 && ` × ${count}`}</span>`,
    Message: ({ message }) => html`<span class="wrapped whole">${message}</span>`,
  };
  return html`<${Tab} url=${url(["events"])} live=${live}>
    ${(events) =>
      events.length
        ? html`<${Table} columns=${columns} rows=${events} />`
        : html`<${Empty} icon="audit" title="No pod events">Kubernetes keeps them for about an hour.<//>`}
  <//>`;
}

export function Definition({ url, revision }) {
  return html`<${Tab} url=${url(["definition"], { revision })}>
    ${({ doc, markup }) => html`${doc && html`<${Rendered} kind="prose" markup=${doc} />`}<${Rendered} kind="code" markup=${markup} />`}
  <//>`;
}
