// How pages name a run. A deleted run's name can be used again, so an archived one also goes by its history id.

import { api } from "./api.js";
import { named, useQuery } from "./query.js";
import { href, route } from "./router.js";

const historyOf = (run) => (run.archived ? run.historyId : null);

/** The change of query that chooses `run` in one of a Dag's views. */
export const naming = (run) => ({ run: run.name, history: historyOf(run) });

export const runHref = (run, query, ...view) =>
  href(["runs", run.name, ...view], { history: historyOf(run), ...query });
export const runApi = (run, path, query) =>
  api(["runs", run.name, ...path], { history: run.historyId, ...query });

/** The one of `runs` that the address chooses. */
export function chosenOf(runs) {
  const { run: name, history } = route.get().query;
  const namesakes = runs.filter((run) => run.name === name);
  return namesakes.find((run) => (history ? run.historyId === history : !run.archived)) ?? namesakes[0];
}

export function useRun(name, history) {
  return useQuery(name && api(["runs", name], { history }), { when: named("DagRun", name) });
}

/** The tasks that a run has, which need not be those of its Dag today. */
export function useRunTasks(name, history) {
  const { data, error } = useQuery(name && api(["runs", name, "graph"], { history }), {
    when: named("DagRun", name),
    patch: (known, { row }) => row.revision === known.revision && known,
    keep: true,
  });
  return { data: data?.tasks, error };
}
