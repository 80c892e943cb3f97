// The address is the UI's state: every view, filter and selection is in it.

import { shared } from "./ui.js";

/** An address that was typed by hand can hold a `%` that escapes nothing. */
const decoded = (part) => new URLSearchParams(`=${part.replace(/[+&]/g, encodeURIComponent)}`).get("");

function read() {
  const [, , namespace, ...path] = location.pathname.split("/").map(decoded);
  const query = Object.fromEntries(new URLSearchParams(location.search));
  return { namespace, path: path.filter(Boolean), query };
}

export const route = shared(read());

/** A query string that leaves out empty values, and repeats the name for each item of a list. */
export function search(query = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value].flat().map((item) => [name, item]));
  const text = new URLSearchParams(pairs.filter(([, value]) => value != null && value !== "")).toString();
  return text && `?${text}`;
}

/** The address of a view of the current namespace. */
export function href(path, query, namespace = route.get().namespace) {
  return `/ns/${[namespace, ...path].map(encodeURIComponent).join("/")}${search(query)}`;
}

/** The current view's address, with some of its query changed. */
export function here(changes) {
  const { path, query } = route.get();
  return href(path, { ...query, ...changes });
}

/** The change of query that opens a task's panel, or closes it. */
export const choosing = (task) => ({ task, index: null, attempt: null });

export function go(address, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  route.set(read());
}

/** Changes a filter or a selection without adding to the browser's history. */
export const refine = (changes) => go(here(changes), { replace: true });

addEventListener("popstate", () => route.set(read()));

addEventListener("click", (event) => {
  const address = event.target.closest("a[href^='/ns/']")?.getAttribute("href");
  if (!address || event.defaultPrevented || event.metaKey || event.ctrlKey || event.shiftKey) return;
  event.preventDefault();
  go(address);
});
