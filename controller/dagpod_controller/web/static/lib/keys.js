// The shortcuts that work on every page.

import { go, href } from "./router.js";

const CHORD_WINDOW = 1_500;

/** Listens until the returned function is called. `g` and a section's key opens that section. */
export function listenForKeys(sections, showHelp) {
  let chordUntil = 0;
  function onKey(event) {
    if (event.metaKey || event.ctrlKey || event.altKey || document.querySelector("dialog[open]")) return;
    if (event.target.closest("input:not([type=checkbox]), textarea, select")) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    const section = event.timeStamp < chordUntil && sections.find(({ key }) => key === event.key);
    const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
    chordUntil = event.key === "g" ? event.timeStamp + CHORD_WINDOW : 0;
    if (section) go(href([section.path]));
    else if (event.key === "?") showHelp();
    else if (control) control.matches("input") ? control.focus() : control.click();
    else return;
    event.preventDefault();
  }
  addEventListener("keydown", onKey);
  return () => removeEventListener("keydown", onKey);
}
