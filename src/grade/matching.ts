// Pairs reactions with windows that any of them could serve, so that the most are on time.
//
// Reactions are taken in order. Each must serve a window that has opened and has no reaction yet, if there is one, so an
// early reaction spoils a window whatever follows. The only freedom is which window.
//
// A window that opens later never starts or ends sooner. So a reaction does best to serve the oldest window that it is on
// time for, else an overdue one, which costs nothing. Failing both it is early, and the best window to spoil depends on what
// follows. It therefore waits until one runs out unanswered, or until there is no choice left.
import type { Reaction, Window } from "./windows.js";

/** Early reactions that have not been given their window yet, oldest first. */
class EarlyQueue {
  private readonly reactions: Reaction[] = [];
  /** For each reaction, how many windows had opened before it, less its own index. */
  private readonly room: number[] = [];
  /** Indexes with rising room, so that the first is the waiting reaction with the least choice. */
  private readonly tightest: number[] = [];
  private head = 0;
  private tightestHead = 0;

  push(reaction: Reaction, windowsOpened: number): void {
    const { room, tightest } = this;
    const own = windowsOpened - room.length;
    while (tightest.length > this.tightestHead && (room[tightest.at(-1) as number] as number) >= own) tightest.pop();
    tightest.push(room.length);
    room.push(own);
    this.reactions.push(reaction);
  }

  shift(): Reaction | null {
    if (this.tightest[this.tightestHead] === this.head) this.tightestHead++;
    return this.head < this.reactions.length ? (this.reactions[this.head++] as Reaction) : null;
  }

  /** Whether the waiting reactions can be placed only by using the oldest window left, which has this index. */
  needs(oldest: number): boolean {
    const index = this.tightest[this.tightestHead];
    return index !== undefined && (this.room[index] as number) + this.head - oldest <= 1;
  }
}

/** Fills in each window's `reaction`, and its `duplicates` unless repeats are allowed. Both lists are in record order. */
export function match(windows: Window[], reactions: Reaction[], allowRepeats: boolean): void {
  const early = new EarlyQueue();
  const overdue: Window[] = [];
  const late: Window[] = [];
  const lateReactions: Reaction[] = [];
  // The windows from `oldest` up to `opened` are still to be decided.
  let oldest = 0;
  let opened = 0;

  const start = firstWhere(reactions, ({ position }) => position > (windows[0] as Window).position);
  for (let index = start; index < reactions.length; index++) {
    const reaction = reactions[index] as Reaction;
    while (opened < windows.length && (windows[opened] as Window).position < reaction.position) opened++;
    for (; oldest < opened; oldest++) {
      const window = windows[oldest] as Window;
      if (reaction.at <= window.deadline && !early.needs(oldest)) break;
      window.reaction = early.shift();
      if (window.reaction === null) overdue.push(window);
    }

    const window = oldest < opened ? windows[oldest] : undefined;
    if (window && reaction.at >= window.notBefore) {
      window.reaction = reaction;
      oldest++;
    } else if (overdue.length > 0) {
      // The newest, so that one window missed long ago does not make every later reaction look very late.
      late.push(overdue.pop() as Window);
      lateReactions.push(reaction);
    } else if (window) early.push(reaction, opened);
    else if (!allowRepeats) (windows[opened - 1] as Window).duplicates.push(reaction);
    else if (opened === windows.length) break;
  }

  for (; oldest < opened; oldest++) (windows[oldest] as Window).reaction = early.shift();
  late.sort((a, b) => a.position - b.position);
  for (const [index, window] of late.entries()) window.reaction = lateReactions[index] as Reaction;
}

/** Gives each `never` window the first call inside it. One call may spoil several. */
export function findOffences(windows: Window[], calls: Reaction[]): void {
  for (const window of windows) {
    const call = calls[firstWhere(calls, ({ position, at }) => position > window.position && at >= window.notBefore)];
    if (call && call.at < window.deadline) window.reaction = call;
  }
}

/** The index of the first item that passes a test which, once passed, holds for all the rest. */
export function firstWhere<T>(items: T[], test: (item: T) => boolean): number {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (test(items[middle] as T)) high = middle;
    else low = middle + 1;
  }
  return low;
}
