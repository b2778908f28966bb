import {
  Check,
  type ClockState,
  type JsonObject,
  Kernel,
  type LogEntry,
  type NextEvent,
  type NotificationBatch,
  type NotificationsState,
  Registration,
  type RoleRulesView,
  type TriggerRow,
  type TriggerStatus,
  type TriggersState,
} from "../kernel/index.js";
import {
  checkSchema,
  checkSettingsSchema,
  compileRegistration,
  fromSnapshot,
  idsSchema,
  nameSchema,
  parseWith,
  type SavedSimulation,
  type Snapshot,
  secondsSchema,
  takeRequestSchema,
  toolListSchema,
  toSnapshot,
} from "../spec/index.js";
import {
  InputError,
  type InstantLike,
  MAX_INSTANT,
  parseEnd,
  resolveMoment,
  toBound,
  toDuration,
  toInstant,
} from "../time/index.js";
import { performToolCall, readCheck } from "./action-calls.js";
import { BUILT_INS, GET_TIME } from "./built-ins.js";
import { Callers } from "./callers.js";
import { Driver } from "./driver.js";
import type { ClockEvent, Listener } from "./events.js";
import { performInstruction, withExecutors } from "./executors.js";
import type { Parts } from "./parts.js";
import { systemTime } from "./real-time.js";
import { load, resume, save } from "./saving.js";
import { EventStream } from "./stream.js";
import { TimeLimits } from "./time-limits.js";
import { Toolbox } from "./toolbox.js";
import type { CallOptions, ObservedCall, RunOptions, SimulationOptions, ToolListing, ToolResult } from "./types.js";
import { World } from "./world.js";

const TOOL_SECONDS = 600;

// Made once, since taking a stack trace costs more than closing.
const CLOSED = new InputError("the simulation is closed", "conflict");

/** A kernel with a world around it: it performs the effects, and keeps the one timer of a running clock. */
export class Simulation {
  private readonly parts: Parts;
  private readonly kernel: Kernel;
  private readonly driver: Driver;
  private readonly callers: Callers;

  constructor(options?: SimulationOptions);
  /** @internal */
  constructor(options: SimulationOptions, saved: SavedSimulation);
  constructor(options: SimulationOptions = {}, saved?: SavedSimulation) {
    const { realTime = systemTime, toolTimeoutSeconds: seconds } = options;
    const kernel = new Kernel(options, saved?.kernel);
    const stream = new EventStream(kernel);
    this.kernel = kernel;
    const world = new World(options.tools, kernel.seed, saved?.world);
    this.driver = new Driver(kernel, stream, realTime, {
      callTool: (effect) => performToolCall(this.parts, effect),
      instruct: (effect) => performInstruction(this.parts, this.callers, effect),
    });
    this.parts = {
      kernel,
      stream,
      driver: this.driver,
      limits: new TimeLimits(realTime),
      realTime,
      options,
      toolSeconds: seconds === undefined ? TOOL_SECONDS : parseWith(secondsSchema, seconds, "toolTimeoutSeconds"),
      world,
      toolbox: new Toolbox(kernel, world.tools),
    };
    this.callers = new Callers(this.parts);
    for (const listener of options.listeners ?? []) stream.subscribe(listener);
    if (saved !== undefined) resume(this.parts, this.callers, saved);
  }

  get seed(): number {
    return this.kernel.seed;
  }

  // The clock. Instants are microseconds since the epoch.

  get now(): number | null {
    return this.current().now;
  }

  get t0(): number | null {
    return this.kernel.clock.armed ? this.kernel.clock.t0 : null;
  }

  get rate(): number | null {
    return this.kernel.clock.armed ? this.kernel.clock.rate : null;
  }

  get timeZone(): string | null {
    return this.kernel.clock.timeZone;
  }

  /** The virtual time lived, in microseconds. It never goes back. */
  get elapsed(): number {
    return this.current().clock.elapsed;
  }

  clockState(): ClockState {
    return this.current().clock.view();
  }

  /** Arms the clock, or arms it again, which moves every relative mark. It is frozen unless a rate is given. */
  setTime(
    instant: InstantLike,
    { rate = 0, timeZone }: { rate?: number | undefined; timeZone?: string | undefined } = {},
  ): ClockState {
    this.parts.toolbox.requireFree([GET_TIME]);
    return this.writeClock("set_time", () => this.kernel.setTime(toInstant(instant), rate, timeZone));
  }

  setRate(rate: number): ClockState & { due: string[] } {
    return this.moveClock("set_rate", (since) => this.kernel.setRate(rate, since));
  }

  /** Jumps forward at once. What it passes runs late, at the new instant, after this has returned. */
  advance(instant: InstantLike): ClockState & { due: string[] } {
    return this.moveClock("advance", (since) => this.kernel.advance(toInstant(instant), since));
  }

  clearClock(): ClockState {
    return this.writeClock("clear", () => this.kernel.clearClock());
  }

  // Going from event to event.

  get nextEventAt(): number | null {
    return this.current().nextEventAt;
  }

  nextEvent(): NextEvent | null {
    return this.current().nextEvent();
  }

  get isSettled(): boolean {
    return this.current().settled;
  }

  get isRunning(): boolean {
    return this.driver.isRunning;
  }

  /** Runs each event at its own instant, up to and including `end`: an instant, a duration from t0, or none. */
  runUntil(end?: InstantLike | null, options: RunOptions = {}): Promise<void> {
    return this.driver.runTo(() => this.resolveEnd(end), options);
  }

  /** A duration from now, as text or in microseconds. `runFor(0)` settles with a running clock held still. */
  runFor(duration: string | number, options: RunOptions = {}): Promise<void> {
    return this.driver.runTo(() => toBound((this.kernel.now as number) + toDuration(duration)), options);
  }

  /** Settles, then runs the next instant that has an event. Says whether there was one by `end`. */
  async runToNext({
    end,
    stopWhen,
    ...options
  }: RunOptions & { end?: InstantLike | null | undefined } = {}): Promise<boolean> {
    const { kernel } = this;
    let next: number | undefined;
    let reached = false;
    const isThere = (): boolean => {
      // A trigger may have been added or removed while the run yielded.
      if (next === undefined || (kernel.now as number) < next) next = kernel.nextEventAt ?? Infinity;
      reached = (kernel.now as number) >= next;
      return reached || stopWhen?.() === true;
    };
    await this.runUntil(end, { ...options, stopWhen: isThere });
    return reached;
  }

  /** Resolves once nothing is due and no effect is outstanding. */
  settled({ signal }: { signal?: AbortSignal | undefined } = {}): Promise<void> {
    this.driver.readRealTime();
    return this.driver.until("settled", signal);
  }

  // Triggers.

  /** Takes the body of `POST /triggers/register`, or what `compileRegistration` made of one. All or nothing. */
  register(body: unknown): { added: string[] } {
    const registration = withExecutors(this.parts, body instanceof Registration ? body : compileRegistration(body));
    return { added: this.write(() => this.kernel.register(registration, this.parts.toolbox.known)) };
  }

  remove(ids: readonly string[]): { removed: string[] } {
    return { removed: this.write(() => this.kernel.remove(parseWith(idsSchema, ids, "ids"))) };
  }

  /** Also drops the watched roles, the executors and the log. */
  clearTriggers(): void {
    this.write(() => {
      this.kernel.clearTriggers();
      this.parts.stream.push({ type: "triggers_cleared", at: this.kernel.now });
    });
  }

  triggerIds(): string[] {
    return this.kernel.triggerIds();
  }

  trigger(id: string): TriggerRow | undefined {
    return this.current().trigger(id);
  }

  triggerStatus(id: string): TriggerStatus | undefined {
    return this.current().triggerStatus(id);
  }

  state(): TriggersState {
    return this.current().triggersState();
  }

  /** The entries after `afterSeq` that the log still has. A listener gets them all. */
  logEntries(afterSeq = 0): LogEntry[] {
    return this.kernel.logEntries(afterSeq);
  }

  // Tools and roles.

  /** A tool's fault or a refusal is a result with `isError`. The answer waits for the barriers that the call set off. */
  callTool(name: string, args: JsonObject = {}, options: CallOptions = {}): Promise<ToolResult> {
    return this.callers.call(name, args, options);
  }

  /** Lets the triggers hear a call that was performed elsewhere. It resolves when its barriers end. */
  observe(call: ObservedCall): Promise<void> {
    return this.callers.observe(call);
  }

  /** Reads a check, as JSON or as `checkSchema` compiled it, from the world. It sets nothing off and leaves no event. */
  async check(check: unknown): Promise<boolean> {
    return readCheck(this.parts, check instanceof Check ? check : parseWith(checkSchema, check, "check"));
  }

  listTools(role = "default"): ToolListing[] {
    return this.parts.toolbox.list(role);
  }

  allTools(): ToolListing[] {
    return this.parts.toolbox.list(null);
  }

  enableTools(role: string, tools: readonly string[] | "*"): RoleRulesView & { role: string } {
    return this.setRule(role, tools, true);
  }

  disableTools(role: string, tools: readonly string[] | "*"): RoleRulesView & { role: string } {
    return this.setRule(role, tools, false);
  }

  roleRules(): Record<string, RoleRulesView> {
    return Object.fromEntries(this.kernel.roles.save());
  }

  // Notifications and scheduled checks. Bodies and answers are those of the wire.

  configureNotifications(body: unknown): NotificationsState {
    const settings = parseWith(checkSettingsSchema, body);
    if (settings.roles.length > 0)
      this.parts.toolbox.requireFree([...BUILT_INS.keys()].filter((name) => name !== GET_TIME));
    this.writeChecks(() => this.kernel.configureChecks(settings));
    return this.notificationsState();
  }

  notificationsState(to?: string): NotificationsState {
    return this.current().notificationsState(to);
  }

  hasNotifications(role = "default"): boolean {
    return this.current().hasNotifications(role);
  }

  takeNotifications(body: unknown = {}): NotificationBatch {
    return this.write(() => this.kernel.takeNotifications(parseWith(takeRequestSchema, body)));
  }

  clearNotifications(): void {
    this.writeChecks(() => this.kernel.clearNotifications());
  }

  // Snapshots. Each needs a settled simulation.

  snapshot(): Snapshot {
    return toSnapshot(save(this.parts, this.callers));
  }

  /** Goes on exactly as the original would have. The seed is the snapshot's. */
  static restore(snapshot: unknown, options: SimulationOptions = {}): Simulation {
    return new Simulation(options, fromSnapshot(snapshot));
  }

  /** Takes on a snapshot in place of its own state: wholly, or not at all. */
  load(snapshot: unknown): void {
    load(this.parts, this.callers, fromSnapshot(snapshot));
  }

  /** A simulation with the same past and its own future. It has this one's options, less the listeners. */
  fork(options: SimulationOptions = {}): Simulation {
    return new Simulation({ ...this.parts.options, listeners: [], ...options }, save(this.parts, this.callers));
  }

  // Listening and closing.

  /** A listener that throws stops the simulation: every later write, run and call fails with its error. */
  subscribe(listener: Listener): () => void {
    return this.parts.stream.subscribe(listener);
  }

  /** Stops its timers and gives up on what is outstanding. Reads go on working. */
  close(): void {
    this.driver.readRealTime();
    this.driver.stop(CLOSED);
    this.kernel.holdClock();
    this.parts.limits.abandonAll(CLOSED.message);
  }

  /** The kernel, with a running clock brought up to date. */
  private current(): Kernel {
    this.driver.readRealTime();
    return this.kernel;
  }

  private write<T>(change: () => T): T {
    this.driver.requireOpen();
    this.driver.readRealTime();
    const result = change();
    this.driver.changed();
    return result;
  }

  private writeChecks(change: () => void): void {
    this.write(() => {
      change();
      this.parts.stream.push({ type: "tools_changed", at: this.kernel.now });
    });
  }

  private writeClock(write: ClockEvent["write"], change: () => void): ClockState {
    const { kernel, driver } = this;
    const { stream } = this.parts;
    const wasArmed = kernel.clock.armed;
    driver.requireNoRun();
    driver.readRealTime(true);
    change();
    if (stream.heard) stream.push({ type: "clock", at: kernel.now, write, state: kernel.clock.view() });
    if (kernel.clock.armed !== wasArmed) stream.push({ type: "tools_changed", at: kernel.now });
    const state = kernel.clock.view();
    driver.changed();
    return state;
  }

  private moveClock(
    write: ClockEvent["write"],
    move: (since: number | null) => string[],
  ): ClockState & { due: string[] } {
    const since = this.kernel.now;
    let due: string[] = [];
    const state = this.writeClock(write, () => {
      due = move(since);
    });
    return Object.assign(state, { due });
  }

  private resolveEnd(end: InstantLike | null | undefined): number {
    if (end === undefined || end === null) return Infinity;
    const instant = typeof end === "string" ? resolveMoment(parseEnd(end), this.kernel.clock.t0) : toBound(end);
    return instant > MAX_INSTANT ? Infinity : instant;
  }

  private setRule(role: string, tools: readonly string[] | "*", allow: boolean): RoleRulesView & { role: string } {
    const { roles } = this.kernel;
    this.write(() => roles.set(parseWith(nameSchema, role, "role"), parseWith(toolListSchema, tools, "tools"), allow));
    return { role, ...roles.viewOf(role) };
  }
}
