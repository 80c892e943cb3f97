// Long lists draw only the rows that are in view.

import { useLayoutEffect, useState } from "./ui.js";

const SPARE_ROWS = 5;

/** The range of `rowHeight`-pixel rows to draw in the scrolling element `ref`. */
export function useVisibleRows(ref, rowHeight) {
  const [range, setRange] = useState([0, 0]);
  useLayoutEffect(() => {
    const element = ref.current;
    function measure() {
      const first = Math.max(0, (Math.floor(element.scrollTop / rowHeight / SPARE_ROWS) - 1) * SPARE_ROWS);
      const last = first + Math.ceil(element.clientHeight / rowHeight) + 2 * SPARE_ROWS;
      setRange((before) => (before[0] === first && before[1] === last ? before : [first, last]));
    }
    const sizes = new ResizeObserver(measure);
    sizes.observe(element);
    element.addEventListener("scroll", measure, { passive: true });
    measure();
    return () => sizes.disconnect();
  }, []);
  return range;
}
