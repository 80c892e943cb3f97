// Searches a whole log on the server, one stretch after another, and lists the lines that match.

import { request } from "../lib/api.js";
import { count, html, useEffect, useState } from "../lib/ui.js";

const ENOUGH_MATCHES = 200;
const TYPING_PAUSE = 250;

// Colour codes, and the other control sequences that programs write for terminals.
export const plain = (text) => text.replace(/\x1b\[[0-9;?]*[a-zA-Z]/g, "");

/** `text` with each occurrence of `needle` marked. */
export function marked(text, needle) {
  if (!needle) return text;
  const pattern = new RegExp(`(${needle.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "gi");
  return text.split(pattern).map((part, position) => (position % 2 ? html`<mark>${part}</mark>` : part));
}

export function Matches({ url, needle, size, onChoose }) {
  const [start, setStart] = useState(0);
  const [{ matches, next, searching, error }, setFound] = useState({ matches: [], next: 0, searching: true });
  useEffect(() => {
    const abort = new AbortController();
    async function search() {
      let found = { matches: [], next: start, searching: true };
      while (found.searching) {
        const more = await request(url(["log", "search"], { text: needle, start: found.next }), {
          signal: abort.signal,
        });
        const matches = [...found.matches, ...more.matches];
        setFound(
          (found = {
            matches,
            next: more.next,
            searching: more.next != null && matches.length < ENOUGH_MATCHES,
          }),
        );
      }
    }
    const timer = setTimeout(
      () => search().catch((error) => abort.signal.aborted || setFound({ matches: [], error })),
      TYPING_PAUSE,
    );
    return () => {
      clearTimeout(timer);
      abort.abort();
    };
  }, [start]);

  const progress = searching
    ? `, ${Math.floor((100 * next) / (size || 1))}% searched…`
    : next != null
      ? " so far"
      : "";
  return html`<div class="matches">
    <div class="matches-status" role="status">
      ${error?.message ?? `${count(matches.length, "matching line")}${progress}`}
      ${!searching && next != null && html`<button class="quiet" onClick=${() => setStart(next)}>Next matches</button>`}
    </div>
    ${matches.map(
      ({ offset, line }) =>
        html`<button key=${offset} class="match" onClick=${() => onChoose(offset)}>${marked(plain(line), needle)}</button>`,
    )}
  </div>`;
}
