// What this browser remembers: the theme, the time zone and the namespaces that were visited.

import { shared } from "./ui.js";

function preference(name, initial) {
  const value = shared(JSON.parse(localStorage.getItem(`dagpod.${name}`)) ?? initial);
  return {
    ...value,
    set(next) {
      localStorage.setItem(`dagpod.${name}`, JSON.stringify(next));
      value.set(next);
    },
  };
}

export const localZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

export const theme = preference("theme", "system");
export const zone = preference("zone", localZone);
export const visited = preference("namespaces", []);
