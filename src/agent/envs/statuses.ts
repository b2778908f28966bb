import type { TriggerRow } from "../../kernel/index.js";
import { quote } from "../../time/index.js";

/** A fire that waits for a later instant is not at work. */
export function isAtWork({ status, waiting, evaluating }: TriggerRow): boolean {
  return evaluating || ((status === "firing" || status === "queued") && !waiting);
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
