import { setImmediate } from "node:timers/promises";

const SLICE_MS = 10;

/** A loop whose promises all resolve at once would never let a signal, a timer or a socket be served. */
export class Breather {
  private sinceMs = performance.now();

  get isDue(): boolean {
    return performance.now() - this.sinceMs > SLICE_MS;
  }

  async breathe(): Promise<void> {
    await setImmediate();
    this.sinceMs = performance.now();
  }
}
