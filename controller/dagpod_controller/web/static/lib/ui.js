// The rendering library, as every other module imports it.

import htm from "../vendor/htm.js";
import { h } from "../vendor/preact.js";
import { useLayoutEffect, useState } from "../vendor/hooks.js";

export { render } from "../vendor/preact.js";
export * from "../vendor/hooks.js";

export const html = htm.bind(h);

/** A value that any module can set and any component can follow. */
export function shared(value) {
  const followers = new Set();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const follow of followers) follow(() => next);
    },
    use() {
      const [, follow] = useState(() => value);
      useLayoutEffect(() => {
        followers.add(follow);
        follow(() => value);
        return () => followers.delete(follow);
      }, []);
      return value;
    },
  };
}

/** The entry of a JSON map. A task can be called `constructor`, so inherited keys must not count. */
export const entry = (map, key) => (map && Object.hasOwn(map, key) ? map[key] : undefined);

export const px = (number) => `${number}px`;
export const percent = (share) => `${(share * 100).toFixed(3)}%`;
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
