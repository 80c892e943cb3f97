// Line icons on a 16-unit square.

import { html } from "../lib/ui.js";

const PATHS = {
  dags: "M1.5 6h4v4h-4zM10.5 1.5h4v4h-4zM10.5 10.5h4v4h-4zM5.5 8H8M10.5 3.5H8v9h2.5",
  runs: "M8 1.5a6.5 6.5 0 100 13 6.5 6.5 0 000-13zM6.5 5.5v5l4-2.5z",
  sla: "M8 3a5.5 5.5 0 100 11A5.5 5.5 0 008 3zM8 5.5v3l2 1.2M2 3.5l2-2M14 3.5l-2-2",
  backfills: "M2 8a6 6 0 106-6 6.3 6.3 0 00-4.4 1.8L2 5.4M2 2v3.4h3.4M8 5v3.3l2.3 1.2",
  assets: "M2.5 4c0-3 11-3 11 0s-11 3-11 0v8c0 3 11 3 11 0V4M2.5 8c0 3 11 3 11 0",
  pools: "M8 2l6.5 3.2L8 8.4 1.5 5.2zM1.5 8.2L8 11.4l6.5-3.2M1.5 11.2L8 14.4l6.5-3.2",
  variables: "M5.5 2C2 2 5.5 8 2 8c3.5 0 0 6 3.5 6M10.5 2C14 2 10.5 8 14 8c-3.5 0 0 6-3.5 6",
  connections: "M5.5 1.5v3M10.5 1.5v3M3.5 4.5h9V7a4.5 4.5 0 01-9 0zM8 11.5v3",
  audit: "M3 1.5h7l3 3v10H3zM5.5 6.5h5M5.5 9h5M5.5 11.5h3",
  play: "M4.5 2.5v11l9-5.5z",
  clear: "M14 8a6 6 0 11-1.6-4.1L14 5.5M14 2v3.5h-3.5",
  stop: "M3.5 3.5h9v9h-9z",
  close: "M3.5 3.5l9 9M12.5 3.5l-9 9",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  fit: "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4",
  search: "M7 2a5 5 0 100 10A5 5 0 007 2zM10.6 10.6L14 14",
  download: "M8 2v8.5M4.5 7L8 10.5 11.5 7M2.5 13.5h11",
  chevron: "M6 3.5L10.5 8 6 12.5",
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
  lock: "M3 7h10v7H3zM5 7V5a3 3 0 016 0v2",
  keyboard: "M1.5 4h13v8.5h-13zM4.5 7v.1M8 7v.1M11.5 7v.1M5.5 10h5",
  leave: "M6.5 2h-4v12h4M10.5 4.5L14 8l-3.5 3.5M14 8H6",
};

export function Icon({ name }) {
  return html`<svg class="icon icon-${name}" viewBox="0 0 16 16" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;
}
