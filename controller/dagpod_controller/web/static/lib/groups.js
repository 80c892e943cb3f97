// Tasks as a tree of groups, which the grid and the graph both draw.

import { useMemo, useState } from "./ui.js";

/**
 * The root of the tree. A group has `children` and the ids of all `tasks` below it; a leaf has its `task`.
 * A group's key ends in a slash, as no task's id can.
 */
export function groupTree(tasks) {
  const root = { key: "/", children: [], tasks: [], depth: -1 };
  const groups = new Map();
  for (const task of tasks) {
    let parent = root;
    const names = task.group ? task.group.split(".") : [];
    for (const [depth, label] of names.entries()) {
      const key = `${names.slice(0, depth + 1).join(".")}/`;
      if (!groups.has(key)) {
        groups.set(key, { key, label, depth, children: [], tasks: [] });
        parent.children.push(groups.get(key));
      }
      parent = groups.get(key);
      parent.tasks.push(task.id);
    }
    const label =
      task.group && task.id.startsWith(`${task.group}.`) ? task.id.slice(task.group.length + 1) : task.id;
    parent.children.push({ key: task.id, label, depth: names.length, task });
  }
  return root;
}

/** The tree of `tasks`, the keys of the groups that are folded, and a function that folds or unfolds one. */
export function useGroups(tasks) {
  const [folded, setFolded] = useState(new Set());
  const toggle = (key) => setFolded((before) => before.symmetricDifference(new Set([key])));
  return [useMemo(() => groupTree(tasks), [tasks]), folded, toggle];
}

/** The groups and tasks that are in view, from top to bottom. */
export function unfolded(group, folded) {
  return group.children.flatMap((child) =>
    child.children && !folded.has(child.key) ? [child, ...unfolded(child, folded)] : [child],
  );
}
