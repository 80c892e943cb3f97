// A surface to pan and zoom, with the pointer, the wheel or the keys.

import { html, px, useEffect, useLayoutEffect, useRef, useState } from "../lib/ui.js";
import { Icon } from "../parts/icon.js";

const MARGIN = 32;
const SMALLEST_READABLE = 0.7;
const TILE = 200;
const PAN_KEYS = { ArrowLeft: [80, 0], ArrowRight: [-80, 0], ArrowUp: [0, 80], ArrowDown: [0, -80] };
const ZOOM_KEYS = { "+": 1.25, "=": 1.25, "-": 0.8 };

/**
 * `start` is the box to open on when the whole would be too small to read. `focus` is kept in view.
 * `children(inView)` draws the sheet, and can leave out the details of a box that is not `inView(box)`.
 */
export function Canvas({ width, height, start, focus, tools, children }) {
  const frame = useRef();
  const sheet = useRef();
  const view = useRef({ x: 0, y: 0, scale: 1 }).current;
  const [seen, setSeen] = useState([0, 0, 0, 0]);
  const inView = ({ x, y, width, height }) =>
    x + width > seen[0] && x < seen[1] && y + height > seen[2] && y < seen[3];

  function move(changes) {
    Object.assign(view, changes);
    sheet.current.style.transform = `translate(${view.x}px, ${view.y}px) scale(${view.scale})`;
    // In whole tiles, so that most moves draw nothing anew.
    const span = (offset, room) => [
      TILE * Math.floor(-offset / view.scale / TILE),
      TILE * Math.ceil((room - offset) / view.scale / TILE),
    ];
    const next = [...span(view.x, frame.current.clientWidth), ...span(view.y, frame.current.clientHeight)];
    setSeen((before) => (String(before) === String(next) ? before : next));
  }
  const pan = (right, down) => move({ x: view.x + right, y: view.y + down });

  function zoom(factor, x = frame.current.clientWidth / 2, y = frame.current.clientHeight / 2) {
    const scale = Math.max(Math.min(0.1, fittingScale()), Math.min(2, view.scale * factor));
    const ratio = scale / view.scale;
    move({ scale, x: x - (x - view.x) * ratio, y: y - (y - view.y) * ratio });
  }

  function fittingScale() {
    const { clientWidth, clientHeight } = frame.current;
    return Math.min(1.1, (clientWidth - 2 * MARGIN) / width, (clientHeight - 2 * MARGIN) / height);
  }

  /** Centres `box`, as far as that leaves no needless space beside the sheet. */
  function centre(box, scale) {
    function offset(room, whole, middle) {
      if (whole * scale < room - MARGIN) return (room - whole * scale) / 2;
      return Math.min(MARGIN, Math.max(room - MARGIN - whole * scale, room / 2 - middle * scale));
    }
    const x = offset(frame.current.clientWidth, width, box.x + box.width / 2);
    move({ scale, x, y: offset(frame.current.clientHeight, height, box.y + box.height / 2) });
  }
  const fit = () => centre(start, fittingScale());

  function reveal(box) {
    const [left, top] = [view.x + box.x * view.scale, view.y + box.y * view.scale];
    const right = frame.current.clientWidth - left - box.width * view.scale;
    const bottom = frame.current.clientHeight - top - box.height * view.scale;
    if (Math.min(left, top, right, bottom) < 0) centre(box, view.scale);
  }

  useLayoutEffect(() => centre(focus ?? start, Math.max(SMALLEST_READABLE, fittingScale())), [width, height]);
  useEffect(() => void (focus && reveal(focus)), [focus]);
  useLayoutEffect(() => {
    const sizes = new ResizeObserver(() => move({}));
    sizes.observe(frame.current);
    return () => sizes.disconnect();
  }, []);

  function onWheel(event) {
    event.preventDefault();
    if (!event.ctrlKey && !event.metaKey) return pan(-event.deltaX, -event.deltaY);
    const { left, top } = frame.current.getBoundingClientRect();
    zoom(2 ** (-Math.max(-50, Math.min(50, event.deltaY)) / 150), event.clientX - left, event.clientY - top);
  }

  function onKeyDown({ key, ctrlKey, metaKey, target }) {
    if (ctrlKey || metaKey || target.matches("input")) return;
    if (key in PAN_KEYS) pan(...PAN_KEYS[key]);
    if (key in ZOOM_KEYS) zoom(ZOOM_KEYS[key]);
    if (key === "0") fit();
  }

  function onFocusIn({ target }) {
    if (!target.matches(".sheet :focus-visible")) return;
    const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = target;
    reveal({ x: offsetLeft, y: offsetTop, width: offsetWidth, height: offsetHeight });
  }

  return html`<div class="canvas" ref=${frame} tabindex="0" role="group" aria-label="Graph"
    onWheel=${onWheel} onKeyDown=${onKeyDown} onFocusIn=${onFocusIn}
    onPointerDown=${(event) => event.target.closest("a, button, input") || frame.current.setPointerCapture(event.pointerId)}
    onPointerMove=${(event) => frame.current.hasPointerCapture(event.pointerId) && pan(event.movementX, event.movementY)}>
    <div class="sheet" ref=${sheet} style=${{ width: px(width), height: px(height) }}>${children(inView)}</div>
    <div class="zoom">
      <button aria-label="Zoom in" onClick=${() => zoom(1.25)}><${Icon} name="plus" /></button>
      <button aria-label="Zoom out" onClick=${() => zoom(0.8)}><${Icon} name="minus" /></button>
      <button aria-label="Fit the whole graph" onClick=${fit}><${Icon} name="fit" /></button>
      ${tools}
    </div>
  </div>`;
}
