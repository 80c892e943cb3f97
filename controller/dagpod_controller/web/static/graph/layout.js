// Places a graph from left to right. It runs as a worker, so that the largest graph does not freeze the page.
//
// d3-dag knows no groups, so each open group is laid out alone and then stands as one box in its parent.
// An edge that crosses a group's border follows a lane that the group's own layout keeps free for it.

import * as d3 from "../vendor/d3-dag.js";

const ROW_GAP = 14;
const LANE_GAP = 4;
const COLUMN_GAP = 52;
const WIDEST_COLUMN_GAP = 160;
const PADDING = 18;
const HEADING = 30;
const TURN = 28;
const TIDY_UP_TO = 80;
const UNTANGLE_UP_TO = 250;
const [ENTRY, EXIT] = ["<", ">"];

const pair = (from, to) => `${from}\n${to}`;

/** The best layout that is still quick for this many nodes and edges. */
function sugiyama(size) {
  const tidy = size <= TIDY_UP_TO;
  return d3
    .sugiyama()
    .nodeSize((node) => [node.data.height + ROW_GAP - LANE_GAP, 1])
    .gap([LANE_GAP, 1])
    .layering(tidy ? d3.layeringSimplex() : d3.layeringLongestPath())
    .decross(size <= UNTANGLE_UP_TO ? d3.decrossTwoLayer().passes(4) : d3.decrossDfs())
    .coord(tidy ? d3.coordSimplex() : d3.coordCenter());
}

/** Gives `group` its size, its children their places within it, and each of its links a lane. */
function arrange(group, isRoot) {
  for (const child of group.children) if (child.children) arrange(child, false);
  const graph = d3.graph();
  const nodes = new Map(group.children.map((child) => [child.key, graph.node(child)]));
  const links = new Map(group.links);
  if (!isRoot) {
    // Tying every loose end to the two ports makes them the first and the last column.
    const sources = new Set([...links.values()].map(([from]) => from));
    const targets = new Set([...links.values()].map(([, to]) => to));
    for (const { key } of group.children) {
      if (!targets.has(key)) links.set(pair(ENTRY, key), [ENTRY, key]);
      if (!sources.has(key)) links.set(pair(key, EXIT), [key, EXIT]);
    }
    for (const port of [ENTRY, EXIT]) nodes.set(port, graph.node({ port, width: 0, height: 1 }));
  }
  for (const [key, [from, to]] of links) graph.link(nodes.get(from), nodes.get(to), key);
  const size = nodes.size + links.size;
  const { width: height } = sugiyama(size)(graph);

  const columnAt = (depth) => Math.floor(depth / 2);
  const widths = [];
  for (const { data, y } of nodes.values())
    widths[columnAt(y)] = Math.max(widths[columnAt(y)] ?? 0, data.width);
  const [margin, top] = isRoot ? [0, 0] : [PADDING, HEADING + PADDING / 2];
  // A tall layout has steep edges, which need more room to be told apart.
  const gap = Math.min(WIDEST_COLUMN_GAP, Math.max(COLUMN_GAP, Math.round(height / 12)));
  let right = margin - gap;
  const columns = Array.from(widths, (width) => width && [right + gap, (right += gap + width)]);
  // The depth-first order of a large graph puts the last task first.
  const down = (y) => top + (size > UNTANGLE_UP_TO ? height - y : y);
  const across = ([y, depth]) => (columns[columnAt(depth)] || []).map((x) => [x, down(y)]);

  for (const { data, x, y } of nodes.values()) {
    if (!data.port) Object.assign(data, { x: columns[columnAt(y)][0], y: down(x) - data.height / 2 });
  }
  // A lane goes from the far side of the source's column, through each column between, to the target's.
  // One that leads back, such as into the group that its source depends on, passes above them all.
  function lane(points) {
    const [start, end] = [across(points[0]).slice(1), across(points.at(-1)).slice(0, 1)];
    const forward = points[0][1] < points.at(-1)[1];
    const between = forward
      ? points.slice(1, -1).flatMap(across)
      : [...start, ...end].map(([x]) => [x, top - ROW_GAP]);
    return [...start, ...between, ...end];
  }
  group.lanes = new Map([...graph.links()].map(({ data, points }) => [data, lane(points)]));
  Object.assign(group, { width: Math.max(group.width ?? 0, right + margin), height: top + height + margin });
}

/** The links that an edge takes, as `[group, from, to]`: out of its source's groups and into its target's. */
function legs(source, target) {
  let shared = 0;
  while (source[shared + 1] === target[shared + 1]) shared++;
  const inner = (line, leg) =>
    line.slice(shared + 1, -1).map((group, step) => leg(group, line[shared + step + 2].key));
  return [
    ...inner(source, (group, key) => [group, key, EXIT]).reverse(),
    [source[shared], source[shared + 1].key, target[shared + 1].key],
    ...inner(target, (group, key) => [group, ENTRY, key]),
  ];
}

function curve([start, ...rest]) {
  let [lastX, lastY] = start;
  const steps = rest.map(([x, y]) => {
    // Where the edge turns round, it bulges away from the column.
    const middle = x === lastX ? x + Math.sign(lastY - y) * TURN : Math.round((lastX + x) / 2);
    const step = y === lastY ? `H${x}` : `C${middle} ${lastY} ${middle} ${y} ${x} ${y}`;
    [lastX, lastY] = [x, y];
    return step;
  });
  return `M${start.join(" ")}${steps.join("")}m-6 -3.5l6 3.5l-6 3.5`;
}

/** `root` is a tree of `{ key, width, height, children }`, and `edges` are pairs of its leaves' keys. */
function layOut({ root, edges }) {
  const lines = new Map();
  (function index(node, above) {
    const line = [...above, node];
    lines.set(node.key, line);
    node.links = new Map();
    for (const child of node.children ?? []) index(child, line);
  })(root, []);

  const routes = edges.map(([from, to]) => legs(lines.get(from), lines.get(to)));
  for (const [group, from, to] of routes.flat()) group.links.set(pair(from, to), [from, to]);
  arrange(Object.assign(root, { x: 0, y: 0 }), true);

  const boxes = new Map();
  for (const [key, line] of lines) {
    const [x, y] = ["x", "y"].map((axis) => line.reduce((sum, node) => sum + node[axis], 0));
    boxes.set(key, { x, y, width: line.at(-1).width, height: line.at(-1).height });
  }
  const paths = edges.map(([from, to], position) => {
    const source = boxes.get(from);
    const lanes = routes[position].map(([group, ...link]) => {
      const box = boxes.get(group.key);
      const lane = group.lanes.get(pair(...link)).map(([x, y]) => [box.x + x, box.y + y]);
      // Between groups, an edge keeps the height of its task and not of the group's middle.
      const isGroup = (key) => Boolean(lines.get(key)?.at(-1).children);
      if (isGroup(link[0])) lane[0][1] = null;
      if (isGroup(link[1])) lane.at(-1)[1] = undefined;
      return lane;
    });
    const points = [[source.x + source.width, source.y + source.height / 2], ...lanes.flat()];
    points.forEach((point, at) => point[1] === null && (point[1] = points[at - 1][1]));
    points.toReversed().forEach((point, at, all) => (point[1] ??= all[at - 1][1]));
    return { from, to, path: curve(points.map((point) => point.map(Math.round))) };
  });
  return { boxes, edges: paths, width: root.width, height: root.height };
}

onmessage = ({ data: { id, graph } }) => {
  try {
    postMessage({ id, layout: layOut(graph) });
  } catch (error) {
    postMessage({ id, error: { message: `The graph could not be laid out: ${error.message}` } });
  }
};
