// Keeps a view's data current: it reads once, then patches or reads again as changes arrive.

import { request } from "./api.js";
import { epoch, onChanges } from "./live.js";
import { useLayoutEffect, useRef, useState } from "./ui.js";

const SHORTEST_PAUSE = 300;
const RETRY_PAUSE = 3_000;

/**
 * Gives `{ data, error }` for `url`, and neither while it loads or `url` is null.
 *
 * - `when(change)` picks the changes that concern it.
 * - `patch(data, change)` returns the data after such a change, or nothing to have it read again.
 * - `every` is a pause in milliseconds, for data that no change announces.
 * - `version` has it read again whenever that differs, and `keep` shows the last URL's data meanwhile.
 */
export function useQuery(url, options = {}) {
  const [result, setResult] = useState({});
  const latest = useRef();
  const reader = useRef();
  latest.current = options;
  const currentEpoch = epoch.use();
  const started = currentEpoch > 0;

  // A plain effect would wait for the next paint, and one query often leads to another.
  useLayoutEffect(() => {
    if (!url || !started) return;
    reader.current = read(url, latest, (data, error) => setResult({ url, data, error }));
    return reader.current.stop;
  }, [url, started]);

  const seen = useRef();
  useLayoutEffect(() => {
    if (url && started && seen.current === url) reader.current.again();
    seen.current = started ? url : null;
  }, [url, currentEpoch, options.version, options.every]);

  if (result.url === url) return result;
  return url && options.keep ? { data: result.data } : {};
}

function read(url, latest, show) {
  const abort = new AbortController();
  let data, timer;
  let arrivedMeanwhile = null;
  let outdated = false;
  let notBefore = 0;

  function loadIn(pause) {
    clearTimeout(timer);
    timer = setTimeout(load, pause);
  }

  function again() {
    outdated = true;
    if (!arrivedMeanwhile) loadIn(notBefore - performance.now());
  }

  function apply(changes) {
    for (const change of changes) {
      const patched = data && latest.current.patch?.(data, change);
      if (patched) data = patched;
      else again();
    }
  }

  async function load() {
    const start = performance.now();
    let error;
    [outdated, arrivedMeanwhile] = [false, []];
    try {
      data = await request(url, { signal: abort.signal });
    } catch (failure) {
      if (abort.signal.aborted) return;
      error = failure;
      if (!error.passing) data = undefined;
    }
    // A slow answer earns the server a longer rest.
    notBefore = performance.now() + Math.max(SHORTEST_PAUSE, 2 * (performance.now() - start));
    apply(arrivedMeanwhile);
    arrivedMeanwhile = null;
    show(data, error);
    const pause = error?.passing ? RETRY_PAUSE : latest.current.every;
    if (outdated) again();
    else if (pause) loadIn(pause);
  }

  const unlisten = onChanges((changes) => {
    const mine = changes.filter((change) => latest.current.when?.(change));
    if (arrivedMeanwhile) return arrivedMeanwhile.push(...mine);
    const before = data;
    apply(mine);
    if (data !== before) show(data);
  });

  load();
  return {
    again,
    stop() {
      abort.abort();
      clearTimeout(timer);
      unlisten();
    },
  };
}

export const ofKind = (kind) => (change) => change.kind === kind;
export const named = (kind, name) => (change) => change.kind === kind && change.row.name === name;
export const runsOf = (dag) => (change) => change.kind === "DagRun" && (!dag || change.row.dagName === dag);

/** `runs` with a changed one in its place. Nothing for a new or deleted run: only the server can place those. */
export function withRun(runs, { row, deleted }) {
  const position = runs?.findIndex((run) => run.historyId === row.historyId) ?? -1;
  return deleted || position < 0 ? undefined : runs.with(position, row);
}

/** The `patch` for a page of runs. */
export function patchRuns(page, change) {
  const runs = change.kind === "DagRun" && withRun(page.runs, change);
  return runs && { ...page, runs };
}
