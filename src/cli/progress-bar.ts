import { countInWords, spanInWords } from "../report/words.js";
import type { Progress } from "../sweep/types.js";
import { StatusLine } from "./progress.js";

const BAR_WIDTH = 24;

/** Says on standard error how far a sweep has come, and how long the rest will take at the pace so far. */
export class ProgressBar extends StatusLine {
  private startedMs: number | undefined;

  update({ total, done, resumed }: Progress): void {
    this.startedMs ??= performance.now();
    if (done === resumed || !this.isDue()) return;
    const secondsEach = (performance.now() - this.startedMs) / 1000 / (done - resumed);
    const bar = "█".repeat((BAR_WIDTH * done) / total).padEnd(BAR_WIDTH, "░");
    const left = spanInWords(Math.ceil((total - done) * secondsEach) * 1e6);
    this.draw(`${bar} ${countInWords(done)} of ${countInWords(total)} runs, ${left} left`);
  }
}
