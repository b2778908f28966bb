import { z } from "zod";
import type { JsonObject } from "../kernel/index.js";
import type { ToolListing, ToolResult } from "../runtime/index.js";
import { InputError, MILLISECOND, messageOf, parseDuration, quote } from "../time/index.js";
import type { Scene } from "./scene.js";
import { Stopwatch } from "./timer.js";
import type { ToolSource } from "./turn-tools.js";
import type { ThinkTime } from "./types.js";

/** `measured`, or a duration. */
export const thinkTimeSchema: z.ZodType<ThinkTime, string> = z.string().transform((text, context) => {
  try {
    return text === "measured" ? text : parseDuration(text);
  } catch (error) {
    context.issues.push({ code: "custom", input: text, message: `${messageOf(error)} (or write "measured")` });
    return z.NEVER;
  }
});

export function checkThinkTime(thinkTime: ThinkTime): void {
  if (thinkTime === "measured" || typeof thinkTime === "function") return;
  if (Number.isSafeInteger(thinkTime) && thinkTime >= 0) return;
  throw new InputError(`thinkTime must be a whole number of microseconds or "measured", got ${quote(thinkTime)}`);
}

/** Runs the world for as long as the agent thinks, or to the end. */
export async function think(scene: Scene, micros: number): Promise<void> {
  if (micros <= 0 || scene.isOutOfTime) return;
  const view = await scene.settle();
  if (view.clock === null || !scene.canMove(view)) return;
  scene.emit({ type: "think", micros });
  const doneAt = view.clock.now + micros;
  const end = scene.endFrom(view.clock.t0);
  await scene.wait({ until: Math.min(doneAt, end) }, view);
  scene.isOutOfTime = doneAt > end;
}

/** The tools of a measured turn. Its real time is charged as it goes, so each call lands as late as it was made. */
export class MeasuredTools implements ToolSource {
  private readonly scene: Scene;
  private readonly source: ToolSource;
  private readonly charges = new Stopwatch();
  private chargedUpToMs: number;
  private charging: Promise<void> = Promise.resolve();
  private outstanding = 0;

  constructor(scene: Scene, source: ToolSource) {
    this.scene = scene;
    this.source = source;
    this.chargedUpToMs = this.ownTimeMs;
  }

  get waitedMs(): number {
    return (this.source.waitedMs ?? 0) + this.charges.elapsedMs;
  }

  list(): ToolListing[] {
    return this.source.list();
  }

  async callTool(tool: string, args: JsonObject): Promise<ToolResult> {
    // The clock cannot move under a call, so calls that overlap share an instant.
    if (this.outstanding++ === 0) this.charging = this.charge();
    try {
      await this.charging;
      if (this.scene.isOutOfTime) return { isError: true, value: "the scenario has ended", failure: "refused" };
      return await this.source.callTool(tool, args);
    } finally {
      this.outstanding--;
    }
  }

  /** A wait that is queued behind a charge can be stopped only once it has begun. */
  stopWaiting(): void {
    const stop = (): void => this.source.stopWaiting?.();
    this.charging.then(stop, stop);
  }

  /** Charges the real time since the last charge. */
  charge(): Promise<void> {
    const sinceMs = this.chargedUpToMs;
    this.chargedUpToMs = this.ownTimeMs;
    return this.charges.time(() => think(this.scene, Math.round((this.chargedUpToMs - sinceMs) * MILLISECOND)));
  }

  /** A real clock that stands still while the agent waits for the simulated one. */
  private get ownTimeMs(): number {
    return performance.now() - this.waitedMs;
  }
}
