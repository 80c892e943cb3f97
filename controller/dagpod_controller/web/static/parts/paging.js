// Pages of a long list, with the position in the address.

import { here, route } from "../lib/router.js";
import { html } from "../lib/ui.js";
import { NoMatch, Table } from "./basics.js";

const PAGE_LENGTH = 50;

function Step({ to, children }) {
  return to
    ? html`<a class="button" href=${here(to)}>${children}</a>`
    : html`<button disabled>${children}</button>`;
}

/** The rows of the current page, and the controls that lead to the others. */
export function paged(rows) {
  const last = Math.ceil(rows.length / PAGE_LENGTH);
  const page = Math.max(1, Math.min(parseInt(route.get().query.page) || 1, last));
  const start = (page - 1) * PAGE_LENGTH;
  const shown = rows.slice(start, start + PAGE_LENGTH);
  const controls = html`<div class="pager">
    <span>${start + 1}–${start + shown.length} of ${rows.length.toLocaleString("en")}</span>
    <${Step} to=${page > 1 && { page: page - 1 }}>Previous<//>
    <${Step} to=${page < last && { page: page + 1 }}>Next<//>
  </div>`;
  return [shown, last > 1 && controls];
}

/** A page of the `rows` that filters have left. `noun` and `filters` are for when there are none. */
export function PagedTable({ columns, rows, rowKey, noun, filters }) {
  if (!rows.length) return html`<${NoMatch} noun=${noun} filters=${filters} />`;
  const [shown, pager] = paged(rows);
  return html`<${Table} columns=${columns} rows=${shown} rowKey=${rowKey} />${pager}`;
}

/** The controls for a list that the server pages. `next` is its cursor for the older rows. */
export function Older({ next }) {
  const { after } = route.get().query;
  if (!next && !after) return null;
  return html`<div class="pager">
    <${Step} to=${after && { after: null }}>Newest<//>
    <${Step} to=${next && { after: next }}>Older<//>
  </div>`;
}
