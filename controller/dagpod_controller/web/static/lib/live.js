// One socket per tab tells every view what changed in the namespace.

import { api, checkSession, headStart } from "./api.js";
import { route, search } from "./router.js";
import { shared } from "./ui.js";

const SILENCE_LIMIT = 25_000;
const LONGEST_PAUSE = 5_000;

/** `opening` until the first try ends, then `live`, `lost`, or `refused` for a user who may not watch. */
export const connection = shared("opening");

/** Rises whenever changes may have been missed, so that views read again. They first read at 1. */
export const epoch = shared(0);

const listeners = new Set();

export function onChanges(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const refresh = () => epoch.set(epoch.get() + 1);

function settle(state) {
  const changed = state !== connection.get();
  const first = connection.get() === "opening";
  connection.set(state);
  if (first ? epoch.get() === 0 : changed && state !== "lost") refresh();
}

/** Follows the current namespace until the returned function is called. */
export function follow() {
  const url = location.origin.replace(/^http/, "ws") + api(["changes"]);
  let socket, timer;
  let pause = 250;

  function stop() {
    clearTimeout(timer);
    socket.onclose = socket.onmessage = null;
    socket.close();
  }

  function retry(state) {
    stop();
    settle(state);
    checkSession(); // A socket does not say that it was refused for its token.
    timer = setTimeout(open, state === "refused" ? SILENCE_LIMIT : pause);
    pause = Math.min(pause * 2, LONGEST_PAUSE);
  }

  // The server speaks every few seconds, so silence is a connection that died without closing.
  function expectNews() {
    clearTimeout(timer);
    timer = setTimeout(() => retry("lost"), SILENCE_LIMIT);
  }

  function open(versions) {
    socket = new WebSocket(url + search(versions));
    socket.onclose = () => retry("lost");
    socket.onmessage = (message) => {
      const { state, changes } = JSON.parse(message.data);
      if (state !== "live") return retry(state);
      pause = 250;
      expectNews();
      settle(state);
      if (changes.length) for (const listener of listeners) listener(changes);
    };
    expectNews();
  }

  // The versions that came with the page are older than anything that it reads, so views need not wait.
  const versions = headStart.namespace === route.get().namespace ? headStart.versions : undefined;
  delete headStart.versions;
  open(versions);
  if (versions) refresh();
  return () => {
    stop();
    connection.set("opening");
    epoch.set(0);
  };
}
