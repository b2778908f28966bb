import { InputError, MAX_INSTANT, quote } from "../time/index.js";
import { Breather } from "./breather.js";
import type { ClockReading, Env, Move, Rest, TimeLimit } from "./envs/env.js";
import { Seat, type Wait, type Wake } from "./seat.js";

export const SETTLE_TIMEOUT_SECONDS = 300;
/** Made once, since a stack costs more than a turn. */
const SEAT_LEFT = new Error("the conversation is over");

/** All the envs at rest. Where their clocks differ, the one furthest behind counts. */
export interface View {
  /** In the order of the envs. */
  rests: Rest[];
  /** Null if no clock is armed. */
  clock: ClockReading | null;
  nextEventAt: number | null;
}

interface Waiter {
  seat: Seat;
  wait: Wait;
  resolve(wake: Wake): void;
  reject(error: unknown): void;
}

/** The clocks of several envs, moved as one. They move only while everyone who has a seat is waiting. */
export class Timeline {
  readonly envs: readonly Env[];
  private readonly seats = new Set<Seat>();
  private waiters: Waiter[] = [];
  /** A simulation refuses a second run, so settling and driving take turns. */
  private lastJob: Promise<unknown> = Promise.resolve();
  private driving: AbortController | undefined;

  constructor(envs: readonly Env[]) {
    const twice = envs.find(
      (env, index) => envs.findIndex(({ id, stepId }) => id === env.id && stepId === env.stepId) < index,
    );
    if (twice) throw new InputError(`two envs have the id ${quote(twice.id)}: give each its own`);
    this.envs = envs;
  }

  join(): Seat {
    const seat = new Seat(this);
    this.seats.add(seat);
    return seat;
  }

  leave(seat: Seat): void {
    this.withdraw(seat, SEAT_LEFT);
    if (!this.seats.delete(seat)) return;
    for (const other of this.seats) other.isStale = true;
    this.driveIfAllWait();
  }

  /** Keeps the clocks from jumping until the returned function is called. */
  hold(): () => void {
    const seat = this.join();
    return () => this.leave(seat);
  }

  /** Null if no clock is armed. */
  async now(): Promise<number | null> {
    return earliestClock(await Promise.all(this.envs.map((env) => env.readClock())))?.now ?? null;
  }

  /** Lets what is due or under way land in every env. */
  settle({ timeoutSeconds = SETTLE_TIMEOUT_SECONDS, signal }: Partial<TimeLimit> = {}): Promise<View> {
    return this.inTurn(() => this.visit((env) => env.settle({ timeoutSeconds, signal })));
  }

  /** What `settle` would give, if fresh readings show that nothing can change unless this seat acts. */
  stillView(seat: Seat, clocks: readonly (ClockReading | null)[]): View | undefined {
    if (!this.isAlone(seat) || !clocks.every((clock) => clock?.still)) return undefined;
    return this.viewOf(
      clocks.map((clock) => ({ clock, nextEventAt: clock?.still?.nextEventAt ?? null, timedOut: null })),
    );
  }

  /** Goes event to event as far as `until`, or with Infinity to the last event. */
  async runTo(
    until: number,
    { timeoutSeconds = SETTLE_TIMEOUT_SECONDS, signal }: Partial<TimeLimit> = {},
  ): Promise<void> {
    signal?.throwIfAborted();
    const seat = this.join();
    const abort = (): void => this.withdraw(seat, signal?.reason);
    signal?.addEventListener("abort", abort);
    try {
      await this.wait(seat, { until, timeoutSeconds });
    } finally {
      signal?.removeEventListener("abort", abort);
      this.leave(seat);
    }
  }

  /** `view` is one that the caller has just had from `settle`, and saves settling again. */
  wait(seat: Seat, wait: Wait, view?: View): Promise<Wake> {
    return new Promise((resolve, reject) => {
      if (!this.seats.has(seat)) throw SEAT_LEFT;
      this.waiters.push({ seat, wait, resolve, reject });
      this.driveIfAllWait(this.isAlone(seat) ? view : undefined);
    });
  }

  /** Rejects the seat's wait, if it has one. */
  withdraw(seat: Seat, reason: unknown): void {
    const waiter = this.waiters.find((waiter) => waiter.seat === seat);
    if (!waiter) return;
    this.waiters = this.waiters.filter((other) => other !== waiter);
    this.driving?.abort(reason);
    this.driving = undefined;
    waiter.reject(reason);
  }

  /** Hands what the envs have seen to every seat. */
  gather(): void {
    for (const env of this.envs) {
      const activity = env.takeActivity();
      if (!activity) continue;
      for (const seat of this.seats) {
        seat.hear("due", env.id, activity.due);
        seat.hear("failed", env.id, activity.failed);
      }
    }
  }

  async hasNotifications(role: string): Promise<boolean> {
    for (const env of this.envs) if (await env.hasNotifications(role)) return true;
    return false;
  }

  /** An env whose clock is armed but cannot go from event to event. */
  findLacking({ rests }: View): Env | undefined {
    return this.envs.find((env, index) => env.lacks !== null && rests[index]?.clock);
  }

  private isAlone(seat: Seat): boolean {
    return this.seats.size === 1 && !seat.isStale;
  }

  private get allWait(): boolean {
    return this.waiters.length > 0 && this.waiters.length === this.seats.size;
  }

  private inTurn<T>(job: () => Promise<T>): Promise<T> {
    const outcome = this.lastJob.then(job, job);
    this.lastJob = outcome;
    return outcome;
  }

  private driveIfAllWait(view?: View): void {
    if (!this.allWait) return;
    void this.inTurn(async () => {
      this.driving ??= new AbortController();
      const { signal } = this.driving;
      try {
        await this.drive(signal, view);
      } catch (error) {
        if (!signal.aborted) for (const waiter of this.waiters.splice(0)) waiter.reject(error);
      }
    });
  }

  private async drive(signal: AbortSignal, known?: View): Promise<void> {
    if (!this.allWait) return;
    const timeoutSeconds = Math.max(...this.waiters.map(({ wait }) => wait.timeoutSeconds));
    const breather = new Breather();
    let view = known ?? (await this.visit((env) => env.settle({ timeoutSeconds, signal })));
    let reachedEvent = false;
    for (;;) {
      await this.wakeWaiters(view, reachedEvent);
      if (!this.allWait || signal.aborted) return;
      const { rests, nextEventAt } = view;
      const until = Math.min(...this.waiters.map(({ wait }) => limitOf(wait)));
      const to = Math.min(nextEventAt ?? until, until);
      const onward = this.onward(view, until);
      view = await this.visit((env, index) => {
        const { clock, timedOut } = rests[index] as Rest;
        if (clock === null || clock.now >= to) return env.settle({ timeoutSeconds, signal });
        return env.move({ to, force: timedOut !== null, onward, timeoutSeconds, signal });
      });
      reachedEvent = to === nextEventAt && (view.clock?.now ?? to) >= to;
      if (breather.isDue) await breather.breathe();
    }
  }

  /** A lone clock need not stop at an event that wakes nobody. */
  private onward({ rests }: View, until: number): Move["onward"] {
    if (this.waiters.some(({ wait }) => wait.onEvent) || rests.filter(({ clock }) => clock).length > 1)
      return undefined;
    return { until, roles: this.waiters.flatMap(({ wait }) => wait.role ?? []) };
  }

  private async wakeWaiters(view: View, reachedEvent: boolean): Promise<void> {
    const isStuck =
      view.clock === null ||
      this.findLacking(view) !== undefined ||
      (view.nextEventAt === null && this.waiters.every(({ wait }) => limitOf(wait) === Number.POSITIVE_INFINITY));
    const woken = new Map<Waiter, Wake["cause"]>();
    for (const waiter of this.waiters) {
      const { seat, wait } = waiter;
      if (wait.onEvent && (reachedEvent || seat.heardDue)) woken.set(waiter, "event");
      else if (wait.role !== undefined && (await this.hasNotifications(wait.role))) woken.set(waiter, "notification");
      else if (view.clock !== null && view.clock.now >= wait.until) woken.set(waiter, "limit");
    }
    // Whoever wakes may yet give the others something to wait for.
    if (woken.size === 0 && isStuck) for (const waiter of this.waiters) woken.set(waiter, "idle");
    this.waiters = this.waiters.filter((waiter) => !woken.has(waiter));
    for (const [waiter, cause] of woken) waiter.resolve({ cause, view });
  }

  /** One env after another, so that their entries come in the same order every time. */
  private async visit(bringToRest: (env: Env, index: number) => Rest | Promise<Rest>): Promise<View> {
    const rests: Rest[] = [];
    for (const env of this.envs) {
      const rest = await bringToRest(env, rests.length);
      rests.push(rest);
      if (rest.timedOut) for (const seat of this.seats) seat.hear("timed_out", env.id, rest.timedOut);
    }
    return this.viewOf(rests);
  }

  private viewOf(rests: Rest[]): View {
    this.gather();
    let nextEventAt: number | null = null;
    for (const { nextEventAt: at } of rests)
      if (at !== null && (nextEventAt === null || at < nextEventAt)) nextEventAt = at;
    return { rests, clock: earliestClock(rests.map(({ clock }) => clock)), nextEventAt };
  }
}

/** A limit past the range of instants is no limit. */
function limitOf({ until }: Wait): number {
  return until > MAX_INSTANT ? Number.POSITIVE_INFINITY : until;
}

/** The armed clocks as one: the earliest present and start, and their zone if they agree on it. */
export function earliestClock(clocks: readonly (ClockReading | null)[]): ClockReading | null {
  return clocks.reduce((one, other) => {
    if (one === null || other === null) return one ?? other;
    return {
      now: Math.min(one.now, other.now),
      t0: Math.min(one.t0, other.t0),
      timeZone: one.timeZone === other.timeZone ? one.timeZone : null,
    };
  }, null);
}
