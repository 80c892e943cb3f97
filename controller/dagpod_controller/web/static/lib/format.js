// Times, durations and sizes as the UI writes them. Times are in the chosen zone.

import { zone } from "./preferences.js";
import { useEffect, useState } from "./ui.js";

const formats = new Map();

function wallClock(moment, timeZone = zone.get()) {
  if (!formats.has(timeZone)) {
    // Swedish writes dates as ISO 8601 does.
    formats.set(
      timeZone,
      new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short", timeStyle: "medium" }),
    );
  }
  return formats.get(timeZone).format(new Date(moment));
}

export const dateTime = (moment, timeZone) => wallClock(moment, timeZone).replace(/:00$/, "");
export const timeOfDay = (moment) => wallClock(moment).slice(11);
export const dayAndMinute = (moment) => wallClock(moment).slice(5, 16);

/** The instant that a `datetime-local` field's value means in the chosen zone. */
export function instantOf(field) {
  const asIfUtc = Date.parse(`${field}Z`);
  const offsetAt = (moment) => Date.parse(`${wallClock(moment).replace(" ", "T")}Z`) - moment;
  return new Date(asIfUtc - offsetAt(asIfUtc - offsetAt(asIfUtc))).toISOString();
}

export function duration(seconds) {
  if (seconds == null) return "";
  if (seconds < 0.9995) return seconds > 0 ? `${Math.round(seconds * 1000)}ms` : "0s";
  if (seconds < 9.95) return `${+seconds.toFixed(1)}s`;
  const whole = Math.round(seconds);
  const parts = [
    [Math.floor(whole / 86400), "d"],
    [Math.floor(whole / 3600) % 24, "h"],
    [Math.floor(whole / 60) % 60, "m"],
    [whole % 60, "s"],
  ];
  const first = parts.findIndex(([number]) => number);
  const shown = parts.slice(first, first + 2).filter(([number]) => number);
  return shown.map((part) => part.join("")).join(" ");
}

/** The seconds from `start` to `end`, or to now while there is no end. */
export function elapsed(start, end) {
  return start ? Math.max(0, ((end ? Date.parse(end) : Date.now()) - Date.parse(start)) / 1000) : null;
}

export function relative(moment) {
  const seconds = (Date.parse(moment) - Date.now()) / 1000;
  if (Math.abs(seconds) < 1) return "now";
  const [span] = duration(Math.round(Math.abs(seconds))).split(" ");
  return seconds > 0 ? `in ${span}` : `${span} ago`;
}

export function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10));
  return `${+(bytes / 1024 ** power).toFixed(1)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

const STEPS = [
  0.01, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200,
];

/** About `most` round durations from 0 up to `longest` seconds, for an axis. */
export function ticks(longest, most) {
  const step = STEPS.find((step) => longest / step <= most) ?? 86400 * Math.ceil(longest / most / 86400);
  return Array.from({ length: Math.floor(longest / step) + 1 }, (_, position) => position * step);
}

/** Renders the component again every second while `running`, for what counts up or down. */
export function useClock(running = true) {
  const [, tick] = useState();
  useEffect(() => {
    if (!running) return;
    const timer = setInterval(() => tick(Date.now()), 1000);
    return () => clearInterval(timer);
  }, [running]);
}
