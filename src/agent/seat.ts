import type { JsonObject } from "../kernel/index.js";
import type { Timeline, View } from "./timeline.js";

export interface Wait {
  /** Infinity for no limit. */
  until: number;
  /** A notification for this role ends the wait. */
  role?: string;
  /** Any event ends the wait. */
  onEvent?: boolean;
  /** The real time that the envs get to settle at each instant. */
  timeoutSeconds: number;
}

export interface Wake {
  /** `idle`: the clocks cannot move, or have nowhere to go. */
  cause: "event" | "notification" | "limit" | "idle";
  view: View;
}

type Topic = "due" | "failed" | "timed_out";

/** One party's place on a timeline, with what has happened since it last asked. */
export class Seat {
  readonly timeline: Timeline;
  /** Somebody has left since this party last began to settle, and may have changed the world after it looked. */
  isStale = false;
  /** Trigger ids by env. */
  private news: Partial<Record<Topic, Map<string, Set<string>>>> = {};

  constructor(timeline: Timeline) {
    this.timeline = timeline;
  }

  get heardDue(): boolean {
    return this.news.due !== undefined;
  }

  get heardTrouble(): boolean {
    return this.news.failed !== undefined || this.news.timed_out !== undefined;
  }

  hear(topic: Topic, envId: string, ids: Set<string> | string[]): void {
    // A time limit is news even when no trigger can be named.
    if (ids instanceof Set && ids.size === 0) return;
    this.news[topic] ??= new Map();
    const known = this.news[topic].get(envId);
    if (known) for (const id of ids) known.add(id);
    else this.news[topic].set(envId, new Set(ids));
  }

  /** A turn starts, so the agent can now see whatever has come due. */
  forgetDue(): void {
    this.timeline.gather();
    this.news.due = undefined;
  }

  takeNews(): Record<Topic, JsonObject> {
    const { due, failed, timed_out } = this.news;
    this.news = {};
    return { due: byEnv(due), failed: byEnv(failed), timed_out: byEnv(timed_out) };
  }
}

function byEnv(news: Map<string, Set<string>> | undefined): JsonObject {
  return news ? Object.fromEntries([...news].map(([envId, ids]) => [envId, [...ids]])) : {};
}
