import { z } from "zod";
import type { JsonObject } from "../kernel/index.js";
import type { ToolListing, ToolResult } from "../runtime/index.js";
import { momentSchema, parseWith } from "../spec/index.js";
import { formatInstant, InputError, type Moment, resolveMoment } from "../time/index.js";
import { takeNotifications } from "./notifications.js";
import { textOf } from "./parts.js";
import type { Scene } from "./scene.js";
import { Stopwatch } from "./timer.js";

export const WAIT_LISTING: ToolListing = {
  name: "wait",
  description: "Wait until a notification arrives or your own time limit passes. Gives the time and what arrived.",
  parameters: {
    type: "object",
    properties: {
      until: {
        type: "string",
        description: "Stop waiting then: a duration from now such as PT2H, or an ISO 8601 time with an offset.",
      },
    },
    additionalProperties: false,
  },
  readOnly: true,
  server: "gateway",
};

const argsSchema = z.strictObject({ until: momentSchema.nullish() });
const TURN_OVER = new InputError("this turn is over");

/** Lets an agent that does everything in one turn run the world forward. */
export class WaitTool {
  private readonly scene: Scene;
  /** When the user's next timed message is due, given t0. */
  private readonly nextMessageAt: (t0: number) => number;
  private readonly waits = new Stopwatch();
  private isStopped = false;

  constructor(scene: Scene, nextMessageAt: (t0: number) => number) {
    this.scene = scene;
    this.nextMessageAt = nextMessageAt;
  }

  get waitedMs(): number {
    return this.waits.elapsedMs;
  }

  async call(args: JsonObject): Promise<ToolResult> {
    if (this.waits.isRunning) return { isError: true, value: "you are already waiting" };
    this.isStopped = false;
    try {
      const { until } = parseWith(argsSchema, args, "wait");
      this.scene.emit({ type: "wait", args: { ...args } });
      return { isError: false, value: await this.waits.time(() => this.wait(until)) };
    } catch (error) {
      if (error instanceof InputError) return { isError: true, value: error.message };
      throw error;
    }
  }

  stop(): void {
    this.isStopped = true;
    this.scene.timeline.withdraw(this.scene.seat, TURN_OVER);
  }

  private async wait(until: Moment | null | undefined): Promise<JsonObject> {
    const { scene } = this;
    const before = await scene.settle();
    if (this.isStopped) throw TURN_OVER;
    if (before.clock === null || !scene.canMove(before)) throw new InputError("there is no clock to wait on");
    const { now, t0 } = before.clock;
    const limit = until ? resolveMoment(until, now) : Number.POSITIVE_INFINITY;
    if (limit < now) throw new InputError(`until is in the past: it is now ${formatInstant(now)}`);
    const end = scene.endFrom(t0);
    const messageAt = this.nextMessageAt(t0);

    const { cause, view } = await scene.wait({ until: Math.min(limit, end, messageAt), role: scene.role }, before);
    const reached = view.clock?.now ?? now;
    const arrived = await takeNotifications(scene.timeline.envs, scene.role);
    let wokenBy = "time_limit";
    if (cause === "notification") wokenBy = "notification";
    else if (reached >= messageAt) wokenBy = "user_message_after_your_reply";
    else if (cause === "idle" || reached >= end) wokenBy = "end";
    return {
      current_time: formatInstant(reached),
      woken_by: wokenBy,
      notifications: arrived.map((part) => textOf([part])),
    };
  }
}
