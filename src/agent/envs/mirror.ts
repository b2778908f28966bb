import { type ClockState, isJsonObject, type JsonObject } from "../../kernel/index.js";
import type { JournalEntry } from "../../protocol/index.js";
import type { CallOptions, ClockEvent, Listener, ToolResult } from "../../runtime/index.js";
import { parseInstant } from "../../time/index.js";
import { ActivityLog } from "./activity.js";
import type { ClockReading } from "./env.js";

/** What is known of a gateway from its answers. It tells a listener what a simulation would have, less wall times. */
export class Mirror {
  readonly activity = new ActivityLog();
  readonly listener: Listener | undefined;
  state: ClockState = { armed: false };
  clock: ClockReading | null = null;
  /** Of the last log entry seen. */
  seq = 0;
  /** Grows with each log entry that queued a notification, and with each gap in the log. */
  posts = 0;
  private calls = 0;

  constructor(listener: Listener | undefined) {
    this.listener = listener;
  }

  get isRunning(): boolean {
    return this.state.armed && this.state.virtual_seconds_per_real_second > 0;
  }

  private get now(): number | null {
    return this.clock?.now ?? null;
  }

  seeClock(answer: ClockState): ClockReading | null {
    if (!answer.armed) {
      this.state = { armed: false };
      this.clock = null;
      return null;
    }
    const { t0, virtual_seconds_per_real_second, virtual_time, time_zone } = answer;
    this.state = { armed: true, t0, virtual_seconds_per_real_second, virtual_time, ...(time_zone && { time_zone }) };
    this.clock = { now: parseInstant(virtual_time), t0: parseInstant(t0), timeZone: time_zone ?? null };
    return this.clock;
  }

  seeWrite(write: ClockEvent["write"], answer: ClockState): void {
    this.seeClock(answer);
    this.listener?.({ type: "clock", at: this.now, write, state: this.state });
  }

  /** `seqBefore` is what `seq` was when the entries were asked for. A log that ends before it has been cleared. */
  seeLog(entries: readonly JournalEntry[], lastSeq: number, seqBefore: number): void {
    if (lastSeq < seqBefore && this.seq === seqBefore) this.seq = 0;
    for (const logged of entries) {
      if (logged.seq <= this.seq) continue;
      const isPost = isJsonObject(logged.detail) && "notify" in logged.detail;
      if (isPost || logged.seq > this.seq + 1) this.posts++;
      this.seq = logged.seq;
      this.activity.note(logged);
      if (!this.listener) continue;
      const { ts: _wallTime, fire, ...entry } = logged;
      const at = entry.virtual_time ? parseInstant(entry.virtual_time) : null;
      this.listener({ type: "log", at, entry, ...(fire && { fire }) });
    }
  }

  seeCall(tool: string, args: JsonObject, { role = "default", source, hookArtifactId }: CallOptions): number {
    const tag = { ...(source && { source }), ...(hookArtifactId && { hook_artifact_id: hookArtifactId }) };
    this.listener?.({
      type: "call",
      at: this.now,
      call: ++this.calls,
      role,
      tool,
      args: structuredClone(args),
      ...tag,
    });
    return this.calls;
  }

  seeResult(call: number, { isError, value, failure }: ToolResult): void {
    const outcome = { is_error: isError, value: structuredClone(value), ...(failure && { failure }) };
    this.listener?.({ type: "result", at: this.now, call, ...outcome });
  }
}
