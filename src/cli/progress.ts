import { formatInstant, SECOND } from "../time/index.js";
import { count } from "./terminal.js";

const QUIET_MS = 1000;
/** A terminal's line is redrawn often. A log gets a new one now and then. */
const INTERVAL_MS = process.stderr.isTTY ? 200 : 5000;

/** Says on standard error how far a long run has come. Entries drive it, so a tight loop cannot starve it. */
export class ProgressLine {
  private dueMs = performance.now() + QUIET_MS;
  private entries = 0;
  private turns = 0;
  private isShown = false;

  note(at: number | null, isTurn: boolean): void {
    this.entries++;
    if (isTurn) this.turns++;
    if (performance.now() < this.dueMs) return;
    this.dueMs = performance.now() + INTERVAL_MS;
    const time = at === null ? "" : `${formatInstant(at - (at % SECOND))}, `;
    const text = `Running: ${time}turn ${this.turns}, ${count(this.entries, "record line")}`;
    process.stderr.write(process.stderr.isTTY ? `\r${text}\u001b[K` : `${text}\n`);
    this.isShown = process.stderr.isTTY;
  }

  /** Makes way for other output. */
  clear(): void {
    if (this.isShown) process.stderr.write("\r\u001b[K");
    this.isShown = false;
  }
}
