import { randomUUID } from "node:crypto";
import type { ConversationEntry } from "../record/index.js";
import { type Moment, parseEnd, quote, resolveMoment } from "../time/index.js";
import type { ClockReading } from "./envs/env.js";
import type { AgentFault } from "./faults.js";
import { StepMetadata } from "./metadata.js";
import type { Seat, Wait, Wake } from "./seat.js";
import { SETTLE_TIMEOUT_SECONDS, type Timeline, type View } from "./timeline.js";
import type { ConversationOptions } from "./types.js";

type Unplaced<Entry> = Entry extends unknown ? Omit<Entry, "at" | "conversation" | "turn"> : never;

/** What the parts of one conversation share: where it stands, its seat on the timeline, and its outputs. */
export class Scene {
  readonly options: ConversationOptions;
  readonly timeline: Timeline;
  readonly seat: Seat;
  readonly stepId: string;
  readonly role: string;
  readonly contextId: string;
  readonly metadata: StepMetadata;
  readonly settleSeconds: number;
  turn = 0;
  /** The latest reading of the clocks. */
  now: number | null = null;
  /** The latest reading of each env's clock, for as long as nobody else can have acted since. It saves a gateway a request. */
  readings: (ClockReading | null)[] | undefined;
  /** Set when the conversation is interrupted. Work that is still under way then stops at its next step. */
  interruption: AgentFault | undefined;
  /** The agent was still thinking at the end, so whatever it does from now on would come after it. */
  isOutOfTime = false;
  private readonly end: Moment | null;
  private hasWarned = false;

  constructor(options: ConversationOptions) {
    const clockHook = options.hooks?.find(({ clock }) => clock)?.clock;
    const needsEnd = options.thinkTime || options.waitTool;
    this.end = needsEnd && options.end !== undefined ? parseEnd(options.end) : (clockHook?.end ?? null);
    this.settleSeconds = clockHook?.settleSeconds ?? SETTLE_TIMEOUT_SECONDS;
    this.options = options;
    this.timeline = options.timeline;
    this.stepId = options.stepId ?? "conversation";
    this.role = options.role ?? "default";
    this.contextId = options.contextId ?? randomUUID();
    this.metadata = new StepMetadata(options.metadata ?? {}, this.stepId);
    this.seat = options.seat ?? this.timeline.join();
  }

  /** Where thinking and waiting stop. */
  endFrom(t0: number): number {
    return this.end ? resolveMoment(this.end, t0) : Number.POSITIVE_INFINITY;
  }

  emit(entry: Unplaced<ConversationEntry>): void {
    this.options.listener?.({ at: this.now, conversation: this.stepId, turn: this.turn, ...entry });
  }

  throwIfInterrupted(): void {
    if (this.interruption) throw this.interruption;
  }

  /** A view from the latest readings, if they hold good. They serve once. */
  takeStillView(): View | undefined {
    const { readings } = this;
    this.readings = undefined;
    return readings && this.timeline.stillView(this.seat, readings);
  }

  async settle(timeoutSeconds = this.settleSeconds): Promise<View> {
    this.seat.isStale = false;
    return this.see(await this.timeline.settle({ timeoutSeconds, signal: this.options.signal }));
  }

  async wait({ until, role, onEvent }: Omit<Wait, "timeoutSeconds">, from: View): Promise<Wake> {
    const wake = await this.timeline.wait(
      this.seat,
      { until, role, onEvent, timeoutSeconds: this.settleSeconds },
      from,
    );
    this.see(wake.view);
    return wake;
  }

  /** Warns, once, of a gateway whose clock cannot be moved. */
  canMove(view: View): boolean {
    const env = this.timeline.findLacking(view);
    if (!env) return true;
    if (!this.hasWarned) {
      const { warn = process.emitWarning } = this.options;
      warn(
        `the gateway of env ${quote(env.id)} (${env.instanceId}) has no ${env.lacks}, so no clock will jump: upgrade it`,
      );
    }
    this.hasWarned = true;
    return false;
  }

  private see(view: View): View {
    this.throwIfInterrupted();
    this.now = view.clock?.now ?? null;
    return view;
  }
}
