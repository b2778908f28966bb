import { InputError, type InstantLike, quote, timeZone, toInstant } from "../time/index.js";
import { canTakeTurn, step } from "./actions.js";
import { admit, type KnownTools } from "./admission.js";
import { admitCall, type Call, type Hold, observeCall } from "./calls.js";
import { type ClockReader, checkRate } from "./clock.js";
import { clearClock, dueSince, setTime } from "./clock-writes.js";
import { checkRow, clearMailbox, hasDue, mailboxView, type TakeRequest, take } from "./delivery.js";
import type { Effect } from "./effects.js";
import { busiestTrigger, nextEvent, nextEventAt, statusOf, triggerRow, triggersState } from "./inspect.js";
import type { JsonObject } from "./json.js";
import { load } from "./load.js";
import { FiringLog, type Trace } from "./log.js";
import type { CheckSettings } from "./mailbox.js";
import { effectFailed, effectSucceeded } from "./outcomes.js";
import { clearTriggers, register, remove } from "./registry.js";
import { activeChecksOf, type CheckRequest, cancelCheck, configureChecks, scheduleCheck } from "./reminders.js";
import type { RoleRules } from "./roles.js";
import { type KernelImage, save } from "./save.js";
import { Lane, State } from "./state.js";
import type { ExecutorSpec, Registration } from "./trigger.js";
import type * as View from "./views.js";

export interface KernelOptions {
  seed?: number | undefined;
  /** Every action succeeds unperformed and unverified. Delays and hours still apply. */
  dryRun?: boolean | undefined;
}

/**
 * The pure core: no I/O, promise, timer or wall clock. All times are whole microseconds. Drive it in this order:
 *
 * 1. Feed it inputs: clock writes, `readRealTime`, `register`, `observe`.
 * 2. While it is `ready`, call `takeEffect`. Perform each effect, and report back with `succeed` or `fail`.
 * 3. Once it is `settled`, `advance` to `nextEventAt`, or let `realTimeToNextEvent` pass, and go back to 2.
 *
 * Reads change nothing, a needless call is harmless, and a call that throws an `InputError` has changed nothing.
 */
export class Kernel {
  private state: State;

  constructor({ seed = 0, dryRun = false }: KernelOptions = {}, image?: KernelImage) {
    if (!Number.isSafeInteger(seed)) throw new InputError(`seed: expected a whole number, got ${quote(seed)}`);
    this.state = image === undefined ? new State(seed, dryRun, new FiringLog()) : load(image);
  }

  get seed(): number {
    return this.state.seed;
  }

  get dryRun(): boolean {
    return this.state.dryRun;
  }

  // The clock.

  get now(): number | null {
    return this.state.clock.instant;
  }

  get clock(): ClockReader {
    return this.state.clock;
  }

  /** `micros` may count from any origin. The first reading starts a running clock. */
  readRealTime(micros: number): void {
    if (!Number.isFinite(micros)) throw new InputError(`expected real time in microseconds, got ${quote(micros)}`);
    this.state.clock.readRealTime(micros);
  }

  setTime(instant: InstantLike, rate = 0, zone?: string): void {
    checkRate(rate);
    setTime(this.state, toInstant(instant), rate, zone === undefined ? null : timeZone(zone).name);
  }

  /** `since` is for a caller that has just fed in real time, and wants what that brought due as well. */
  setRate(rate: number, since: number | null = this.now): string[] {
    this.state.clock.requireArmed();
    checkRate(rate);
    this.state.clock.setRate(rate);
    return dueSince(this.state, since as number);
  }

  /** Jumps forward, and gives the triggers whose mark it reached or whose wait it ended. */
  advance(instant: InstantLike, since: number | null = this.now): string[] {
    const to = toInstant(instant);
    this.state.clock.requireReachable(to);
    this.state.clock.now = to;
    return dueSince(this.state, since as number);
  }

  clearClock(): void {
    clearClock(this.state);
  }

  /**
   * Holds the clock against real time. Until `releaseClock`, a settled kernel whose next event is no later than `end`
   * advances to it when it is asked for an effect. Call it again to change the end.
   */
  holdClock(end = -Infinity): void {
    this.state.clock.hold(end);
  }

  releaseClock(): void {
    this.state.clock.release();
  }

  // The next event, and the work that is due.

  get nextEventAt(): number | null {
    return nextEventAt(this.state);
  }

  nextEvent(): View.NextEvent | null {
    return nextEvent(this.state);
  }

  /** How much real time must pass before there is work, or Infinity. It covers delays on an unarmed clock too. */
  get realTimeToNextEvent(): number {
    const { clock, queue } = this.state;
    return clock.flowing && queue.headAt <= clock.horizon
      ? Math.max(0, queue.headAt - clock.now) / clock.rate
      : Infinity;
  }

  /** `takeEffect` has something to do. */
  get ready(): boolean {
    const { state } = this;
    return state.lane === Lane.Free ? canTakeTurn(state) : state.lane === Lane.Ready;
  }

  /** Nothing is due, and no effect is outstanding. */
  get settled(): boolean {
    const { lane, queue, clock, instructed } = this.state;
    return lane === Lane.Free && queue.headAt > clock.now && instructed.size === 0;
  }

  get waitsForExecutors(): boolean {
    return this.state.instructed.size > 0;
  }

  /** No fire is part of the way through its actions in the lane. */
  get betweenEvents(): boolean {
    return this.state.lane === Lane.Free;
  }

  /** How many marks, waits and calls have had their turn. */
  get eventCount(): number {
    return this.state.eventCount;
  }

  /** Does one bounded step of work. Null means that the step needed nothing from outside, not that all is done. */
  takeEffect(): Effect | null {
    return step(this.state);
  }

  succeed(ticket: number, value?: unknown): void {
    effectSucceeded(this.state, ticket, value);
  }

  /** Pass `answered: false` if no answer came at all: a check then counts as broken, and not just as false. */
  fail(ticket: number, reason: string, answered = true): void {
    effectFailed(this.state, ticket, reason, answered);
  }

  // Triggers, and the calls that set them off.

  /** All or nothing. Gives each trigger's id. With `known`, a trigger that names another tool is refused. */
  register(registration: Registration, known: KnownTools | null = null): string[] {
    const { ids, lastGeneratedId } = admit(this.state, registration, known);
    this.state.lastGeneratedId = lastGeneratedId;
    register(this.state, registration, ids);
    return ids;
  }

  remove(ids: readonly string[]): string[] {
    return remove(this.state, ids);
  }

  clearTriggers(): void {
    clearTriggers(this.state);
  }

  get executors(): ReadonlyMap<string | null, ExecutorSpec> {
    return this.state.executors;
  }

  get roles(): RoleRules {
    return this.state.roles;
  }

  /** Call before performing a caller's call: it is refused if a trigger has no room to queue it. */
  admitCall(role: string, tool: string, args: JsonObject): void {
    if (this.state.fullRows.size > 0) admitCall(this.state, role, tool, args);
  }

  /** Reports a caller's successful call. */
  observe(call: Call): Hold | null {
    return observeCall(this.state, call);
  }

  /** The triggers that a barrier still waits for, or undefined once they have all ended. */
  heldBy(holdId: number): ReadonlySet<string> | undefined {
    return this.state.holds.get(holdId);
  }

  /** Pushes the id of each hold onto `ended` as it ends, which spares a driver from asking after them all. */
  reportHoldsInto(ended: number[] | null): void {
    this.state.endedHolds = ended;
  }

  triggerIds(): string[] {
    return [...this.state.rowsById.keys()];
  }

  triggerStatus(id: string): View.TriggerStatus | undefined {
    const row = this.state.rowsById.get(id);
    return row === undefined ? undefined : statusOf(this.state, row);
  }

  trigger(id: string): View.TriggerRow | undefined {
    const row = this.state.rowsById.get(id);
    return row === undefined ? undefined : triggerRow(this.state, row);
  }

  triggersState(): View.TriggersState {
    return triggersState(this.state);
  }

  // The firing log.

  get lastSeq(): number {
    return this.state.fullLog().lastSeq;
  }

  logEntries(afterSeq = 0): View.LogEntry[] {
    return this.state.fullLog().read(afterSeq);
  }

  /** Pushes each entry onto `trace` as it is made. */
  traceInto(trace: Trace | null): void {
    this.state.fullLog().trace = trace;
  }

  busiestTrigger(afterSeq: number): string | null {
    return busiestTrigger(this.state, afterSeq);
  }

  // Notifications and scheduled checks.

  get checkRoles(): readonly string[] {
    return this.state.mailbox.settings.roles;
  }

  configureChecks(settings: CheckSettings): void {
    configureChecks(this.state, settings);
  }

  scheduleCheck(role: string, request: CheckRequest): View.ScheduledCheckRow {
    return checkRow(scheduleCheck(this.state, role, request));
  }

  cancelCheck(role: string, checkId: string): void {
    cancelCheck(this.state, role, checkId);
  }

  activeChecks(role: string): View.ScheduledCheckRow[] {
    return activeChecksOf(this.state, role).map(checkRow);
  }

  hasNotifications(role: string): boolean {
    return hasDue(this.state, role);
  }

  takeNotifications(request: TakeRequest): View.NotificationBatch {
    return take(this.state, request);
  }

  notificationsState(role?: string): View.NotificationsState {
    return mailboxView(this.state, role);
  }

  clearNotifications(): void {
    clearMailbox(this.state);
  }

  // Saving.

  /** For one `new Kernel({}, image)`, which goes on exactly as this one would. */
  save(): KernelImage {
    if (this.settled) return save(this.state);
    throw new InputError("the simulation has not settled: work is due or under way; let it settle first", "conflict");
  }

  /** Takes on a saved state in place of its own. */
  load(image: KernelImage): void {
    const { lastTicket, lastHold, holds, endedHolds, log } = this.state;
    this.state = load(image);
    // An outcome from before must not be taken for that of a new effect.
    this.state.lastTicket = lastTicket;
    this.state.lastHold = lastHold;
    this.state.log.trace = log.trace;
    this.state.endedHolds = endedHolds;
    for (const id of holds.keys()) endedHolds?.push(id);
  }
}
