import { formatInstant, SECOND } from "../time/index.js";
import { count } from "./terminal.js";

const QUIET_MS = 1000;
/** A terminal's line is redrawn often. A log gets a new one now and then. */
const INTERVAL_MS = process.stderr.isTTY ? 200 : 5000;

/** A line on standard error that stays away until the work has taken a while. */
export class StatusLine {
  private dueMs = performance.now() + QUIET_MS;
  private isShown = false;

  /** Makes way for other output. */
  clear(): void {
    if (this.isShown) process.stderr.write("\r\u001b[K");
    this.isShown = false;
  }

  protected isDue(): boolean {
    return performance.now() >= this.dueMs;
  }

  protected draw(text: string): void {
    this.dueMs = performance.now() + INTERVAL_MS;
    process.stderr.write(process.stderr.isTTY ? `\r${text}\u001b[K` : `${text}\n`);
    this.isShown = process.stderr.isTTY;
  }
}

/** Says how far a long run has come. Entries drive it, so a tight loop cannot starve it. */
export class ProgressLine extends StatusLine {
  private entries = 0;
  private turns = 0;

  note(at: number | null, isTurn: boolean): void {
    this.entries++;
    if (isTurn) this.turns++;
    if (!this.isDue()) return;
    const time = at === null ? "" : `${formatInstant(at - (at % SECOND))}, `;
    this.draw(`Running: ${time}turn ${this.turns}, ${count(this.entries, "record line")}`);
  }
}
