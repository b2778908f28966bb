import type { TriggerRow } from "../../kernel/index.js";
import { isAtWork } from "../../protocol/index.js";
import { parseInstant, quote } from "../../time/index.js";
import type { Rest } from "./env.js";

/**
 * An env whose time limit has passed. What is due may be stuck behind a tool that hangs, and would be the next event
 * for ever, so then the first event that is still to come stands in.
 */
export function stalled({ clock, nextEventAt }: Omit<Rest, "timedOut">, rows: readonly TriggerRow[]): Rest {
  const timedOut = rows.filter(isAtWork).map(({ id }) => id);
  if (clock === null || nextEventAt === null || nextEventAt > clock.now) return { clock, nextEventAt, timedOut };
  const later = rows
    .flatMap((row) => (isAtWork(row) ? [] : (row.resumes_at ?? row.next_mark ?? [])))
    .map((text) => parseInstant(text))
    .filter((at) => at > clock.now);
  return { clock, nextEventAt: later.length > 0 ? later.reduce((one, other) => Math.min(one, other)) : null, timedOut };
}

/** Triggers that are awaited until each has shown a status. */
export class AwaitedTriggers {
  readonly remaining: Set<string>;
  private readonly status: string;

  constructor(ids: readonly string[], status: string) {
    this.remaining = new Set(ids);
    this.status = status;
  }

  /** Throws if the trigger can no longer reach the status. */
  see(id: string, status: string | undefined): void {
    if (!this.remaining.has(id)) return;
    if (status === this.status) this.remaining.delete(id);
    else if (status === undefined || status === "failed" || status === "cancelled") {
      throw new Error(`the trigger ${quote(id)} is ${status ?? "gone"}, so it will not be ${this.status}`);
    }
  }

  tooLate(seconds: number): Error {
    return new Error(`the triggers ${quote([...this.remaining])} were not ${this.status} within ${seconds} s`);
  }
}
