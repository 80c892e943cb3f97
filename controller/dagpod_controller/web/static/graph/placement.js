// Asks the layout worker where the tasks and groups that are in view go.

import { unfolded } from "../lib/groups.js";
import { shared, useLayoutEffect, useMemo, useState } from "../lib/ui.js";

const NODE_HEIGHT = 46;

const failure = shared(null);
let worker;
let requests = 0;

/** Loads the worker, so that it is ready by the time the tasks have arrived. */
export function startWorker() {
  if (worker) return;
  worker = new Worker(new URL("./layout.js", import.meta.url), { type: "module" });
  worker.onerror = () => failure.set(new Error("The graph's layout could not be loaded. Reload the page."));
}

function graphOf(tree, folded) {
  const shown = unfolded(tree, folded);
  const standsFor = new Map();
  const upstream = [];
  function box(node, hiddenIn) {
    if (node.task) {
      standsFor.set(node.key, hiddenIn ?? node.key);
      upstream.push(...node.task.upstream.map((parent) => [parent, node.key]));
    }
    const closed = hiddenIn ?? (folded.has(node.key) ? node.key : undefined);
    const children = node.children?.map((child) => box(child, closed));
    const width = Math.max(160, Math.min(290, 56 + 7.4 * (node.label?.length ?? 0)));
    return {
      key: node.key,
      width: Math.round(width),
      height: NODE_HEIGHT,
      children: closed ? undefined : children,
    };
  }
  const root = box(tree);
  const edges = new Map(
    upstream.map((edge) => edge.map((id) => standsFor.get(id))).map((edge) => [edge.join(" "), edge]),
  );
  return { shown, graph: { root, edges: [...edges.values()].filter(([from, to]) => from && from !== to) } };
}

/** Gives `{ data, error }` like a query. The data has the nodes that are `shown`, their `boxes` and the `edges`. */
export function usePlacement(tree, folded) {
  const { shown, graph } = useMemo(() => graphOf(tree, folded), [tree, folded]);
  const [result, setResult] = useState({});
  useLayoutEffect(() => {
    const id = ++requests;
    startWorker();
    worker.onmessage = ({ data: answer }) => {
      if (answer.id === id)
        setResult({ data: answer.layout && { ...answer.layout, shown }, error: answer.error });
    };
    worker.postMessage({ id, graph });
  }, [graph]);
  const error = failure.use();
  return error ? { error } : result;
}
