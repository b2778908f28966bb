import { textPart } from "../a2a/index.js";
import type { JsonObject } from "../kernel/index.js";
import { formatInstant, resolveMoment } from "../time/index.js";
import { type ClockHookParams, TIME_PLACEHOLDER } from "./clock-hook-params.js";
import type { Scene } from "./scene.js";
import type { View } from "./timeline.js";
import type { UserAnswer } from "./types.js";
import type { AnswerSlot } from "./user-side.js";

const NEVER = Number.POSITIVE_INFINITY;

/** The built-in hook in one conversation: it lets a turn land, jumps to what comes next, and wakes the agent. */
export class ClockHook {
  private readonly scene: Scene;
  private readonly id: string;
  private readonly params: ClockHookParams;
  /** The user's timed messages that are still to come, the latest first. They are placed once t0 is known. */
  private unsent: { at: number; text: string }[] | undefined;

  constructor(scene: Scene, id: string, params: ClockHookParams) {
    this.scene = scene;
    this.id = id;
    this.params = params;
  }

  nextMessageAt(t0: number): number {
    this.unsent ??= this.params.personMessages
      .map(({ at, text }) => ({ at: resolveMoment(at, t0), text }))
      .sort((one, other) => one.at - other.at)
      .reverse();
    return this.unsent.at(-1)?.at ?? NEVER;
  }

  /** `startedAt` is when the turn began. Gives null only on the last turn, when there was more to come. */
  async run(slot: AnswerSlot, startedAt: number | null, isLast: boolean): Promise<UserAnswer | null> {
    const { scene, params } = this;
    const before = scene.takeStillView() ?? (await scene.settle(params.settleSeconds));
    const scripted = await slot.askTriggers();
    if (scripted) return this.stay(scripted);
    if (before.clock === null) {
      const isNotified = await scene.timeline.hasNotifications(scene.role);
      return this.stay(isNotified ? { message: [] } : { end: "no_armed_env_clock" });
    }
    if (!scene.canMove(before)) return this.stay({ end: "unsupported_gateway" });

    const { now, t0 } = before.clock;
    const end = params.end ? resolveMoment(params.end, t0) : NEVER;
    // On a running clock something is always coming due, so a turn that began after the end earns no wake.
    if (startedAt !== null && startedAt > end) return this.stay({ end: this.endReason(before, t0) });
    const messageAt = this.nextMessageAt(t0);
    const onEvent = params.wake === "event";
    if (isLast && (await this.hasMoreToCome(before, Math.max(end, now), messageAt))) return this.stay(null);

    const { cause, view } = await scene.wait({ until: Math.min(end, messageAt), role: scene.role, onEvent }, before);
    const reached = view.clock?.now ?? now;
    const hasMessage = messageAt <= Math.min(reached, end);
    if (!hasMessage && (cause === "limit" || cause === "idle")) {
      const reason = this.endReason(view, t0);
      if (reached > now || scene.seat.heardTrouble) this.record(reason);
      return { end: reason };
    }
    this.record();
    scene.readings = view.rests.map(({ clock }) => clock);
    if (hasMessage) return { message: this.takeMessages(Math.min(reached, end)).map(textPart) };
    const nudge = params.nudge?.replaceAll(TIME_PLACEHOLDER, formatInstant(reached));
    return (await slot.askTriggers()) ?? { message: nudge === undefined ? [] : [textPart(nudge)] };
  }

  /** After the last turn no wake can follow, so the clock is not moved to an event that would call for one. */
  private async hasMoreToCome({ nextEventAt }: View, end: number, messageAt: number): Promise<boolean> {
    const next = Math.min(nextEventAt ?? NEVER, messageAt);
    if (next !== NEVER && next <= end) return true;
    if (this.params.wake === "event" && this.scene.seat.heardDue) return true;
    return this.scene.timeline.hasNotifications(this.scene.role);
  }

  private endReason({ nextEventAt }: View, t0: number): string {
    return nextEventAt === null && this.nextMessageAt(t0) === NEVER ? "no_pending_events" : "end_time";
  }

  private takeMessages(now: number): string[] {
    const { unsent = [] } = this;
    const due = unsent.splice(unsent.findLastIndex(({ at }) => at > now) + 1);
    return due.reverse().map(({ text }) => text);
  }

  /** Without a jump, only trouble is worth a record. */
  private stay(answer: UserAnswer | null): UserAnswer | null {
    if (this.scene.seat.heardTrouble) this.record(answer?.end);
    return answer;
  }

  private record(end?: string): void {
    const { scene } = this;
    const instant = scene.now === null ? null : formatInstant(scene.now);
    const { due, failed, timed_out } = scene.seat.takeNews();
    const detail: JsonObject = { virtual_time: instant, due, failed, timed_out };
    if (end !== undefined) detail.end = end;
    scene.metadata.append("post_turn_hooks", { hook: this.id, turn: scene.turn, ...detail });
    scene.emit({ type: "jump", detail });
  }
}
