import type { JsonObject, NotificationItem, Registration, TriggerStatus } from "../../kernel/index.js";
import { Protocol, statusOf } from "../../protocol/index.js";
import type { CallOptions, RunOptions, Simulation, ToolListing, ToolResult } from "../../runtime/index.js";
import { InputError } from "../../time/index.js";
import { startTimer } from "../timer.js";
import { ActivityLog } from "./activity.js";
import {
  type Activity,
  type ClockReading,
  type Env,
  type EnvIdentity,
  EnvRefusal,
  type InvokeOptions,
  type Move,
  type Rest,
  type SyncOptions,
  type SyncReport,
  type TimeLimit,
} from "./env.js";
import { reportSync } from "./server-sync.js";
import { AwaitedTriggers, stalled } from "./statuses.js";

/** A simulation in this process as an env. */
export function localEnv(simulation: Simulation, identity: EnvIdentity = {}): Env {
  return new LocalEnv(simulation, identity);
}

class LocalEnv implements Env {
  readonly id: string;
  readonly stepId: string | null;
  readonly instanceId = "local";
  readonly lacks = null;
  readonly simulation: Simulation;
  private readonly protocol: Protocol;
  private readonly activity = new ActivityLog();
  private readonly unsubscribe: () => void;
  /** Serves every run until one is stopped, since a signal is dear to make. */
  private stop = new AbortController();

  constructor(simulation: Simulation, { id = "env", stepId = null }: EnvIdentity) {
    this.id = id;
    this.stepId = stepId;
    this.simulation = simulation;
    this.protocol = new Protocol(simulation);
    for (const entry of simulation.logEntries()) this.activity.note(entry);
    this.unsubscribe = simulation.subscribe((event) => {
      if (event.type === "log") this.activity.note(event.entry);
    });
  }

  supports(uri: string, method: string): boolean {
    return this.protocol.supports(uri, method);
  }

  hasFeature(uri: string, feature: string): boolean {
    return this.protocol.hasFeature(uri, feature);
  }

  async invoke(uri: string, method: string, params?: JsonObject, options?: InvokeOptions): Promise<JsonObject> {
    try {
      return (await this.protocol.invoke(uri, method, params, { signal: options?.signal })) as JsonObject;
    } catch (error) {
      throw error instanceof InputError ? new EnvRefusal(this.id, method, statusOf(error), error.message) : error;
    }
  }

  async syncServers({ tolerateMissing }: SyncOptions): Promise<SyncReport> {
    const servers = this.simulation.allTools().map(({ server }) => server);
    return reportSync(this.id, servers, new Map(), null, tolerateMissing);
  }

  register(body: JsonObject, compiled?: Registration): string[] {
    return this.simulation.register(compiled ?? body).added;
  }

  triggerStatuses(ids: readonly string[] = this.simulation.triggerIds()): Map<string, TriggerStatus> {
    const statuses = new Map<string, TriggerStatus>();
    for (const id of ids) {
      const status = this.simulation.triggerStatus(id);
      if (status) statuses.set(id, status);
    }
    return statuses;
  }

  async awaitStatus(ids: readonly string[], status: string, { timeoutSeconds, signal }: TimeLimit): Promise<void> {
    const awaited = new AwaitedTriggers(ids, status);
    let wake = (): void => {};
    let isLate = false;
    const changed = new Set(ids);
    const notice = (): void => wake();
    const unsubscribe = this.simulation.subscribe((event) => {
      if (event.type !== "log" || !awaited.remaining.has(event.entry.trigger_id)) return;
      changed.add(event.entry.trigger_id);
      wake();
    });
    const timer = startTimer(timeoutSeconds, () => {
      isLate = true;
      wake();
    });
    signal?.addEventListener("abort", notice);
    try {
      for (;;) {
        signal?.throwIfAborted();
        for (const id of changed) awaited.see(id, this.simulation.triggerStatus(id));
        changed.clear();
        if (awaited.remaining.size === 0) return;
        if (isLate) throw awaited.tooLate(timeoutSeconds);
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
    } finally {
      clearTimeout(timer);
      unsubscribe();
      signal?.removeEventListener("abort", notice);
    }
  }

  listTools(role: string): ToolListing[] {
    return this.simulation.listTools(role);
  }

  callTool(tool: string, args: JsonObject, options: CallOptions): Promise<ToolResult> {
    return this.simulation.callTool(tool, args, options);
  }

  hasNotifications(role: string): boolean {
    return this.simulation.hasNotifications(role);
  }

  takeNotifications(role: string): NotificationItem[] {
    return this.hasNotifications(role) ? this.simulation.takeNotifications({ to: role }).items : [];
  }

  readClock(): ClockReading | null {
    const { simulation } = this;
    const { now, t0, timeZone, rate } = simulation;
    if (now === null || t0 === null) return null;
    const still = rate === 0 && simulation.isSettled ? { nextEventAt: simulation.nextEventAt } : undefined;
    return { now, t0, timeZone, still };
  }

  settle(limit: TimeLimit): Rest | Promise<Rest> {
    const { simulation } = this;
    if (simulation.isSettled) return this.rest();
    // Held still, a running clock cannot keep bringing more work.
    const isMoving = simulation.now !== null && simulation.rate !== 0;
    return this.within(limit, (options) => (isMoving ? simulation.runFor(0, options) : simulation.settled(options)));
  }

  async move(move: Move): Promise<Rest> {
    const { simulation } = this;
    const { to, force, onward } = move;
    try {
      if (force) simulation.advance(to);
      else return await this.within(move, (options) => this.run(to, onward, options));
    } catch (error) {
      // A running clock may have got there by itself.
      if (!(error instanceof InputError && error.code === "invalid" && (simulation.now ?? to) > to)) throw error;
    }
    return this.settle(move);
  }

  takeActivity(): Activity | null {
    return this.activity.take();
  }

  close(): void {
    this.unsubscribe();
    this.protocol.close();
  }

  private run(to: number, onward: Move["onward"], { signal }: RunOptions): Promise<void> {
    const { simulation } = this;
    if (!onward) return simulation.runUntil(to, { signal });
    const { until, roles } = onward;
    const stopWhen = (): boolean => roles.some((role) => simulation.hasNotifications(role));
    return simulation.runUntil(Number.isFinite(until) ? until : undefined, { signal, stopWhen });
  }

  /** The limit holds for each instant, so a run that is getting on may take longer. */
  private async within(
    { timeoutSeconds, signal }: TimeLimit,
    run: (options: RunOptions) => Promise<void>,
  ): Promise<Rest> {
    signal?.throwIfAborted();
    const { simulation } = this;
    if (this.stop.signal.aborted) this.stop = new AbortController();
    const { stop } = this;
    const abort = (): void => stop.abort(signal?.reason);
    const running = run({ signal: stop.signal });
    // A run that met only synchronous tools is over already, and a timer would cost more than it did.
    if (!simulation.isRunning && simulation.isSettled) return running.then(() => this.rest());
    let lastSeen = simulation.now;
    const timer = startTimer(timeoutSeconds, () => {
      if (simulation.now === lastSeen) stop.abort();
      else timer?.refresh();
      lastSeen = simulation.now;
    });
    signal?.addEventListener("abort", abort);
    try {
      await running;
      return this.rest();
    } catch (error) {
      if (!stop.signal.aborted || signal?.aborted) throw error;
      return stalled(this.rest(), simulation.state().triggers);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    }
  }

  private rest(): Rest {
    return { clock: this.readClock(), nextEventAt: this.simulation.nextEventAt, timedOut: null };
  }
}
