import { LONGEST_TIMER_MS } from "../time/index.js";
import type { RealTime } from "./types.js";

export const systemTime: RealTime = {
  nowMs: () => performance.now(),
  setTimer(callback, delayMs) {
    const timer = setTimeout(callback, delayMs);
    return () => clearTimeout(timer);
  },
};

/** Calls back after a delay of any length, and returns a function that cancels. */
export function after(realTime: RealTime, delayMs: number, callback: () => void): () => void {
  if (delayMs <= LONGEST_TIMER_MS) return realTime.setTimer(callback, delayMs);
  let cancel = realTime.setTimer(() => {
    cancel = after(realTime, delayMs - LONGEST_TIMER_MS, callback);
  }, LONGEST_TIMER_MS);
  return () => cancel();
}

/** Calls back once I/O and timers have had a turn. Browsers have no `setImmediate`, and a zero timer takes 1 to 4 ms. */
export function afterOthers(callback: () => void): void {
  const { port1, port2 } = new MessageChannel();
  port1.addEventListener("message", () => {
    port1.close();
    callback();
  });
  port1.start();
  port2.postMessage(null);
}
