// Asks the server what a change would do, while its form is being filled in.

import { post } from "../lib/api.js";
import { useEffect, useState } from "../lib/ui.js";

const TYPING_PAUSE = 100;

/** Gives `{ data, error }` for this very `body`, so that nobody confirms on the strength of an earlier answer. */
export function usePreview(url, body) {
  const asked = body && JSON.stringify(body);
  const [result, setResult] = useState({});
  useEffect(() => {
    if (!body) return;
    let current = true;
    const show = (outcome) => current && setResult({ asked, ...outcome });
    const timer = setTimeout(
      () =>
        post(url, body).then(
          (data) => show({ data }),
          (error) => show({ error }),
        ),
      TYPING_PAUSE,
    );
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [asked]);
  return result.asked === asked ? result : {};
}
