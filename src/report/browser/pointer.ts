import { type Item, LOOKS } from "../timeline.js";
import type { Chart } from "./chart.js";
import type { View } from "./view.js";

const DRAG_PX = 4;

/** A click selects, a drag pans, and the wheel zooms with Ctrl, which is also how a trackpad's pinch arrives. */
export function listenToPointer(view: View, chart: Chart): void {
  const { canvas } = chart;
  const panBy = (pixels: number): void => view.pan((pixels / canvas.clientWidth) * view.span);
  let press: { x: number; isDrag: boolean } | null = null;

  canvas.addEventListener("pointerdown", (event) => {
    press = { x: event.clientX, isDrag: false };
    canvas.setPointerCapture(event.pointerId);
  });

  canvas.addEventListener("pointermove", (event) => {
    if (!press) {
      const [item] = chart.find(event.offsetX, event.offsetY)?.items ?? [];
      canvas.style.cursor = item ? "pointer" : "";
      canvas.title = item ? `${item.label || LOOKS[item.kind].name}\n${view.clock.stamp(item.from)}` : "";
    } else if (press.isDrag || Math.abs(event.clientX - press.x) > DRAG_PX) {
      panBy(press.x - event.clientX);
      press = { x: event.clientX, isDrag: true };
    }
  });

  canvas.addEventListener("pointerup", (event) => {
    if (press?.isDrag === false) {
      const { lane, items = [] } = chart.find(event.offsetX, event.offsetY) ?? {};
      // Clicking again goes on to the next of several at one spot.
      const item = items[(items.indexOf(view.selection?.item as Item) + 1) % items.length];
      view.select(lane && item ? { lane, item } : null);
    }
    press = null;
  });

  canvas.addEventListener("pointercancel", () => {
    press = null;
  });

  canvas.addEventListener(
    "wheel",
    (event) => {
      if (event.ctrlKey || event.metaKey) {
        const rate = Math.min(Math.max(event.deltaY / 100, -0.5), 0.5);
        view.zoomTo(view.span * Math.exp(rate), chart.instantAt(event.offsetX));
      } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
        panBy(event.deltaX || event.deltaY);
      } else {
        return;
      }
      event.preventDefault();
    },
    { passive: false },
  );
}
