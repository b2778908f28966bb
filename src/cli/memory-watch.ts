import { getHeapStatistics } from "node:v8";

const ENTRIES_PER_LOOK = 10_000;
/** Grading and drawing a record take about as much again as keeping it. */
const USABLE_SHARE = 0.5;
/** V8's limit counts its young generation, where nothing can stay. This is the most that it makes that by default. */
const YOUNG_BYTES = (Number.parseInt(process.versions.v8, 10) >= 13 ? 192 : 48) * 2 ** 20;

/** Stops a command whose record would outgrow the heap, which Node would answer with a crash. */
export class MemoryWatch {
  isFull = false;
  private entries = 0;

  constructor(private readonly stop: AbortController) {}

  noteEntry(): void {
    if (++this.entries % ENTRIES_PER_LOOK !== 0 || this.isFull) return;
    const { used_heap_size: used, heap_size_limit: limit } = getHeapStatistics();
    this.isFull = used > Math.max(limit - YOUNG_BYTES, limit / 4) * USABLE_SHARE;
    if (!this.isFull) return;
    const advice = "end the scenario sooner, or give Node more with NODE_OPTIONS=--max-old-space-size=MEGABYTES";
    this.stop.abort(new Error(`the record has outgrown memory at ${this.entries} entries: ${advice}`));
  }
}
