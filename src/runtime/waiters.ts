import type { Conclude } from "./run.js";

/** A number is the id of a barrier's hold. */
export type Awaited = "settled" | "caught up" | number;

/** Those who wait on the kernel, by what they wait for, so that a pause costs the same however many there are. */
export class Waiters {
  private readonly groups = new Map<Awaited, Set<Conclude>>();

  /** Gives a function that ends this one wait early. */
  add(awaited: Awaited, conclude: Conclude): Conclude {
    const group = (this.groups.get(awaited) ?? new Set<Conclude>()).add(conclude);
    this.groups.set(awaited, group);
    return (failure) => {
      if (group.delete(conclude)) conclude(failure);
    };
  }

  release(awaited: Awaited, failure?: { error: unknown }): void {
    const group = this.groups.get(awaited);
    if (group === undefined) return;
    this.groups.delete(awaited);
    for (const conclude of group) conclude(failure);
  }

  failAll(failure: { error: unknown }): void {
    for (const awaited of this.groups.keys()) this.release(awaited, failure);
  }
}
