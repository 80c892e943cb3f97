// The phases of tasks and runs. `Pending` is the UI's word for a task that has no entry in status yet.

export const RUN_PHASES = ["Queued", "Running", "Succeeded", "Failed", "Cancelled"];

export const PHASES = [
  "Succeeded",
  "Skipped",
  "Failed",
  "UpstreamFailed",
  "Cancelled",
  "Running",
  "Retrying",
  "Waiting",
  "Queued",
  "Pending",
];

/** A group shows the first of these that any of its tasks is in. */
const BY_URGENCY = [
  "Failed",
  "Retrying",
  "Running",
  "Queued",
  "Waiting",
  "UpstreamFailed",
  "Cancelled",
  "Pending",
  "Succeeded",
  "Skipped",
];

const ACTIVE = new Set(["Queued", "Running", "Retrying", "Waiting"]);

export const isActive = (phase) => ACTIVE.has(phase);

export const phaseLabel = (phase) =>
  ({ UpstreamFailed: "Upstream failed", Pending: "Not started" })[phase] ?? phase;

export function mostUrgent(phases) {
  const present = new Set(phases.map((phase) => phase ?? "Pending"));
  return BY_URGENCY.find((phase) => present.has(phase));
}

/** How many of `phases` there are of each. */
export function tally(phases) {
  const counts = {};
  for (const phase of phases) counts[phase ?? "Pending"] = (counts[phase ?? "Pending"] ?? 0) + 1;
  return counts;
}
