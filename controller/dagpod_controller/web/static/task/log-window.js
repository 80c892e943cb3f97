// A window onto a log of any size: a few adjoining pieces, which grow at either end and follow a live attempt.

import { request } from "../lib/api.js";
import { useEffect, useRef, useState } from "../lib/ui.js";

const MOST_PIECES = 8;
const SMALL_PIECE = 32_000;
const FAR_BEHIND = 512_000;
const LIVE_PAUSE = 700;
const RETRY_PAUSE = 3_000;
/** The last of a log can arrive just after the outcome. */
const POLLS_AFTER_THE_END = 3;

function appended(pieces, piece) {
  const last = pieces.at(-1);
  if (piece.end === piece.start) return pieces;
  if (last.text.length < SMALL_PIECE)
    return pieces.with(-1, { ...last, end: piece.end, text: last.text + piece.text });
  return [...pieces, piece].slice(-MOST_PIECES);
}

/** `following` is a ref that says whether the reader is at the end. The window opens there. */
export function useLogWindow(url, live, following) {
  const [state, setState] = useState({});
  const current = useRef({ reads: 0 }).current;

  /** A later read overrules one that is under way. */
  async function read(range, place) {
    const number = ++current.reads;
    current.busy = true;
    const outcome = await request(url(["log"], range)).then(
      (piece) => ({ pieces: place(piece), size: piece.size, error: null }),
      (error) => ({ error }),
    );
    if (number !== current.reads) return;
    setState({ ...Object.assign(current, outcome, { busy: false }) });
  }

  /** Around `start`, or without one at the end. */
  async function open(start) {
    await read({ start }, (piece) => [piece]);
    if (start > 0) await earlier();
  }
  const earlier = () =>
    current.busy ||
    read({ end: current.pieces[0].start }, (piece) => [piece, ...current.pieces].slice(0, MOST_PIECES));
  const later = () =>
    current.busy || read({ start: current.pieces.at(-1).end }, (piece) => appended(current.pieces, piece));

  useEffect(() => {
    let timer;
    let pollsLeft = live ? Infinity : current.pieces ? POLLS_AFTER_THE_END : 2;
    async function poll() {
      const unread = () => current.size - current.pieces?.at(-1).end;
      if (!current.pieces || (following.current && unread() > FAR_BEHIND)) await open();
      else if (following.current) await later();
      else if (!current.busy) await read({ start: Number.MAX_SAFE_INTEGER }, () => current.pieces);
      const hurry = following.current && unread() > 4 && !current.error;
      if (current.error?.passing) timer = setTimeout(poll, RETRY_PAUSE);
      else if (hurry || --pollsLeft > 0) timer = setTimeout(poll, hurry ? 50 : LIVE_PAUSE);
      if (stopped) clearTimeout(timer);
    }
    let stopped = false;
    poll();
    return () => {
      stopped = true;
      clearTimeout(timer);
    };
  }, [live]);

  return { ...state, open, earlier, later };
}
