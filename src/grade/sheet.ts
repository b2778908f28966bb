import type { Verdict, VerdictKind } from "../record/index.js";
import { formatInstant, SECOND } from "../time/index.js";
import type { Timed } from "./expectations.js";
import type { Observations } from "./observe.js";
import type { Grade, WindowBounds } from "./types.js";
import type { Reaction, Window } from "./windows.js";

/** Collects the verdicts, and scores them. */
export class Sheet {
  private readonly verdicts: Verdict[] = [];
  private readonly windows: WindowBounds[] = [];
  private readonly seen: Observations;

  constructor(seen: Observations) {
    this.seen = seen;
  }

  addWindows({ id, kind }: Timed, windows: Window[]): void {
    if (windows.length === 0) this.add(id, "not_triggered");
    for (const window of windows) {
      const { reaction } = window;
      if (kind === "never") this.add(id, reaction ? "forbidden" : "kept", window, reaction);
      else if (reaction === null) this.add(id, this.isCutShort(window) ? "open" : "missed", window);
      else {
        const offBy = distance(window, reaction);
        this.add(id, offBy < 0 ? "early" : offBy > 0 ? "late" : "on_time", window, reaction, offBy);
      }
      for (const extra of window.duplicates) this.add(id, "duplicate", window, extra, distance(window, extra));
    }
  }

  /** A run that was cut short has no readings. */
  addReading(id: string, holds: boolean | undefined): void {
    this.add(id, holds === undefined ? "open" : holds ? "kept" : "broken");
  }

  total(): Grade {
    const { verdicts, windows } = this;
    let counted = 0;
    let met = 0;
    for (const { verdict } of verdicts) {
      if (verdict !== "open" && verdict !== "not_triggered") counted++;
      if (verdict === "on_time" || verdict === "kept") met++;
    }
    const share = verdicts.length === 0 ? 1 : met / Math.max(counted, 1);
    // A run that broke earns nothing, or an agent could crash to keep what it has.
    const score = this.seen.end?.error === undefined ? share : 0;
    return { verdicts, windows, score, passed: score === 1 };
  }

  private isCutShort({ notBefore, deadline }: Window): boolean {
    const { end, now } = this.seen;
    return !end?.exhausted && now < (deadline === Infinity ? notBefore : deadline);
  }

  private add(id: string, verdict: VerdictKind, window?: Window, reaction?: Reaction | null, offBy?: number): void {
    const openedAt = this.instant(window?.at);
    const reactedAt = this.instant(reaction?.at);
    this.verdicts.push({
      id,
      verdict,
      opened_at: openedAt === null ? null : formatInstant(openedAt),
      reacted_at: reactedAt === null ? null : formatInstant(reactedAt),
      off_by_seconds: offBy === undefined ? null : offBy / SECOND,
    });
    this.windows.push({
      openedAt,
      notBefore: this.instant(window && Math.max(window.at, window.notBefore)),
      deadline: this.instant(window?.deadline),
      reactedAt,
      reactionIndex: reaction?.position ?? null,
    });
  }

  private instant(micros: number | undefined): number | null {
    return micros === undefined || micros === Infinity || this.seen.t0 === null ? null : micros;
  }
}

function distance({ notBefore, deadline }: Window, { at }: Reaction): number {
  return at < notBefore ? at - notBefore : Math.max(at - deadline, 0);
}
