// An attempt's log. It opens at the end, follows a live attempt, and reads more as one scrolls.

import { size as formatSize } from "../lib/format.js";
import { html, useLayoutEffect, useMemo, useRef, useState } from "../lib/ui.js";
import { Loaded, Notice } from "../parts/basics.js";
import { Icon } from "../parts/icon.js";
import { marked, Matches, plain } from "./log-search.js";
import { useLogWindow } from "./log-window.js";

const NEAR_EDGE = 300;
const AT_END = 24;
const CONTEXT_HEIGHT = 60;
const SEVERITIES = [
  ["severe", /\b(ERROR|CRITICAL|FATAL)\b|^Traceback |^[\w.]*(Error|Exception)\b/],
  ["warning", /\bWARN(ING)?\b/],
];

/** Neighbouring lines of one severity share an element, which keeps a long log light. */
function stretches(text) {
  const found = [];
  for (const line of plain(text).split(/(?<=\n)/)) {
    const severity = SEVERITIES.find(([, pattern]) => pattern.test(line.slice(0, 200)))?.[0];
    if (found.length && found.at(-1).severity === severity) found.at(-1).text += line;
    else found.push({ severity, text: line });
  }
  return found;
}

function Piece({ start, text, needle }) {
  const draw = () =>
    stretches(text).map(({ severity, text }) => html`<span class=${severity}>${marked(text, needle)}</span>`);
  return html`<div data-start=${start}>${useMemo(draw, [text, needle])}</div>`;
}

export function Log({ url, live }) {
  const scroller = useRef();
  const following = useRef(true);
  const [needle, setNeedle] = useState("");
  const [target, setTarget] = useState({});
  const { pieces, size, error, open, earlier, later } = useLogWindow(url, live, following);
  const [hasEarlier, hasLater] = [pieces?.[0].start > 0, pieces?.at(-1).end < size];

  useLayoutEffect(() => {
    if (pieces && following.current) scroller.current.scrollTop = scroller.current.scrollHeight;
  }, [pieces, needle]);

  useLayoutEffect(() => {
    const piece = scroller.current?.querySelector(`[data-start="${target.start}"]`);
    if (!piece) return;
    following.current = false;
    scroller.current.scrollTop = piece.offsetTop - CONTEXT_HEIGHT;
  }, [target]);

  function onScroll() {
    const { scrollTop, scrollHeight, clientHeight } = scroller.current;
    const below = scrollHeight - scrollTop - clientHeight;
    following.current = below < AT_END && (following.current || !hasLater);
    if (scrollTop < NEAR_EDGE && hasEarlier && !following.current) earlier();
    else if (below < NEAR_EDGE && hasLater) later();
  }

  async function jump(start) {
    following.current = start == null;
    await open(start);
    setTarget({ start });
  }

  if (!pieces) return html`<${Loaded} query=${{ error }} />`;
  return html`<div class="toolbar">
      <label class="search">
        <${Icon} name="search" />
        <input type="search" placeholder="Search the log" aria-label="Search the log" maxlength="500" value=${needle}
          onInput=${(event) => setNeedle(event.target.value)} />
      </label>
      <span class="muted">${formatSize(size)}</span>
      <div class="actions">
        <button class="quiet" onClick=${() => jump(0)}>Start</button>
        <button class="quiet" onClick=${() => jump()}>${live ? "Follow" : "End"}</button>
        <a class="button quiet" href=${url(["log", "download"])} download aria-label="Download the log" title="Download the log">
          <${Icon} name="download" />
        </a>
      </div>
    </div>
    ${error && html`<${Notice} tone="warn" title="The log may be out of date">${error.message}<//>`}
    ${needle && html`<${Matches} key=${needle} url=${url} needle=${needle} size=${size} onChoose=${jump} />`}
    <div class="log" ref=${scroller} role="log" aria-live="off" aria-label="Log" tabindex="0" onScroll=${onScroll}>
      ${hasEarlier && html`<button key="earlier" class="quiet" onClick=${earlier}>${formatSize(pieces[0].start)} earlier</button>`}
      ${pieces.map(({ start, text }) => html`<${Piece} key=${start} start=${start} text=${text} needle=${needle} />`)}
      ${size === 0 && html`<span key="empty" class="muted">${live ? "Waiting for output…" : "The attempt wrote nothing."}</span>`}
    </div>`;
}
