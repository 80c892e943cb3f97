// The small pieces that every view is made of.

import { dateTime, duration, elapsed, relative, useClock } from "../lib/format.js";
import { PHASES, phaseLabel } from "../lib/phases.js";
import { here, href, refine, route } from "../lib/router.js";
import { runHref } from "../lib/runs.js";
import { html, useEffect, useState } from "../lib/ui.js";
import { Icon } from "./icon.js";

const FEW = 3;
const LONG_ID = 24;
const ID_END = 8;

/** A phase as a coloured square with its own glyph. */
export function Mark({ phase = "Pending" }) {
  return html`<span class="mark ${phase}" role="img" aria-label=${phaseLabel(phase)} />`;
}

export function Badge({ phase = "Pending" }) {
  return html`<span class="badge ${phase}"><span class="mark ${phase}" />${phaseLabel(phase)}</span>`;
}

/** A bar that is divided by how many are in each phase. */
export function PhaseBar({ counts }) {
  const present = PHASES.filter((phase) => counts[phase]);
  const title = present.map((phase) => `${counts[phase]} ${phaseLabel(phase).toLowerCase()}`).join(", ");
  return html`<span class="phase-bar" role="img" title=${title}>
    ${present.map((phase) => html`<span class=${phase} style=${{ flexGrow: counts[phase] }} />`)}
  </span>`;
}

export function Legend() {
  return html`<div class="legend">
    ${PHASES.map((phase) => html`<span><span class="mark ${phase}" />${phaseLabel(phase)}</span>`)}
  </div>`;
}

export function Time({ at, zone }) {
  return at ? html`<time datetime=${at} title=${at}>${dateTime(at, zone)}</time>` : null;
}

export function Ago({ at }) {
  useClock(Boolean(at));
  return at ? html`<time datetime=${at} title=${dateTime(at)}>${relative(at)}</time>` : null;
}

export function Elapsed({ start, end }) {
  useClock(Boolean(start && !end));
  return duration(elapsed(start, end));
}

/** An id on one line. A long one is cut in the middle, since generated ids differ at the end. */
export function clippedId(text) {
  const characters = [...text];
  if (characters.length < LONG_ID) return html`<span>${text}</span>`;
  const [start, end] = [characters.slice(0, -ID_END), characters.slice(-ID_END)].map((part) => part.join(""));
  return html`<span class="id"><span>${start}</span><span>${end}</span></span>`;
}

/** A user's text in a table: up to a few lines of it, and the whole under the pointer. */
export const Wrapped = ({ text, strong }) =>
  html`<span class="wrapped ${strong ? "strong" : ""}" title=${text}>${text}</span>`;

export const DagLink = ({ name }) =>
  html`<a class="clipped" href=${href(["dags", name])} title=${name}>${name}</a>`;
export const RunLink = ({ run, task }) =>
  html`<a class="clipped" href=${runHref(run, { task })} title=${task || run.name}>${task || run.name}</a>`;

/** The first of `items`, each drawn by `children(item)`, and a button that shows the rest. */
export function Few({ items, children }) {
  const [all, setAll] = useState(false);
  const long = items.length > FEW;
  return html`<span class="few">
    ${(long && !all ? items.slice(0, FEW - 1) : items).map((item) => children(item))}
    ${
      long &&
      html`<button class="quiet" aria-expanded=${all} onClick=${() => setAll(!all)}>
      ${all ? "Show fewer" : `and ${(items.length - FEW + 1).toLocaleString("en")} more`}
    </button>`
    }
  </span>`;
}

/** Markdown or highlighted code, which the server has escaped. The only place that takes HTML. */
export function Rendered({ kind, markup }) {
  return html`<div class=${kind} dangerouslySetInnerHTML=${{ __html: markup }} />`;
}

export function Notice({ tone = "bad", title, children }) {
  return html`<div class="notice ${tone}" role=${tone === "bad" ? "alert" : "status"}>
    <${Icon} name="warning" />
    <div>${title && html`<strong>${title}</strong>`}<div class="notice-text">${children}</div></div>
  </div>`;
}

export function Empty({ icon = "search", title, children }) {
  return html`<div class="empty"><${Icon} name=${icon} /><h2>${title}</h2><p>${children}</p></div>`;
}

/** What a query gave: `children(data)`, or why there is nothing to show. */
export function Loaded({ query: { data, error }, children }) {
  if (data) return children(data);
  if (!error) return html`<div class="loading" role="status" aria-label="Loading" />`;
  const [icon, title] = { 403: ["lock", "You have no access to this"], 404: ["search", "Not found"] }[
    error.status
  ] ?? ["warning", "This could not be loaded"];
  return html`<${Empty} icon=${icon} title=${title}>${error.message}<//>`;
}

/** Names and values. A name whose value is empty is left out. */
export function Facts({ of, inline }) {
  const stated = Object.entries(of).filter(([, value]) => value || value === 0);
  return html`<dl class=${inline ? "facts inline" : "facts"}>
    ${stated.map(([name, value]) => html`<div key=${name}><dt>${name}</dt><dd>${value}</dd></div>`)}
  </dl>`;
}

/** `columns` maps each heading to the function that gives a row's cell. A heading in brackets is not shown. */
export function Table({ columns, rows, rowKey }) {
  const heading = (name) =>
    name.startsWith("(") ? html`<span class="unseen">${name.slice(1, -1)}</span>` : name;
  return html`<div class="table">
    <table>
      <thead><tr>${Object.keys(columns).map((name) => html`<th>${heading(name)}</th>`)}</tr></thead>
      <tbody>
        ${rows.map(
          (row, position) => html`<tr key=${rowKey?.(row) ?? position}>
            ${Object.values(columns).map((cell) => html`<td>${cell(row)}</td>`)}
          </tr>`,
        )}
      </tbody>
    </table>
  </div>`;
}

/** `links` maps each label to its address. */
export function Tabs({ links, current }) {
  return html`<nav class="tabs">
    ${Object.entries(links).map(
      ([label, address]) =>
        html`<a href=${address} aria-current=${label.toLowerCase() === current && "page"}>${label}</a>`,
    )}
  </nav>`;
}

/** The frame of a view. `above` are the links that lead to it. */
export function Page({ title, above = [], beside, actions, header, panel, children }) {
  const { namespace } = route.get();
  useEffect(() => {
    document.title = `${title} · ${namespace} · dagpod`;
  }, [title, namespace]);
  return html`<header class="page-header">
      <div class="page-title">
        ${above.map(([label, address]) => html`<a class="crumb" href=${address}>${label}</a><${Icon} name="chevron" />`)}
        <h1 title=${title}>${title}</h1>
        ${beside}
        <div class="actions">${actions}</div>
      </div>
      ${header}
    </header>
    <div class="page-body"><div class="view">${children}</div>${panel}</div>`;
}

const FIRST_PAGE = { page: null, after: null };

/** What stands for a list that the query's `filters` have emptied. */
export function NoMatch({ noun, filters = ["q"] }) {
  const without = Object.fromEntries(filters.map((name) => [name, null]));
  return html`<${Empty} title="No ${noun} matches"><a href=${here({ ...without, ...FIRST_PAGE })}>Remove the filters</a><//>`;
}

/** A text filter that lives in the address. */
export function SearchBox({ label }) {
  return html`<label class="search">
    <${Icon} name="search" />
    <input type="search" placeholder=${label} aria-label=${label} aria-keyshortcuts="/" value=${route.get().query.q ?? ""}
      onInput=${(event) => refine({ q: event.target.value, ...FIRST_PAGE })} />
  </label>`;
}

/** Whether any of `texts` holds each word of the `SearchBox`. */
export function searched(...texts) {
  const text = texts.join(" ").toLowerCase();
  return (route.get().query.q ?? "")
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

/** A choice that lives in the address. An option is a value, or a value and its label. */
export function Choice({ name, label, options }) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  return html`<select aria-label=${label} value=${route.get().query[name] ?? ""}
    onChange=${(event) => refine({ ...FIRST_PAGE, [name]: event.target.value })}>
    ${pairs.map(([value, text]) => html`<option value=${value}>${text}</option>`)}
  </select>`;
}
