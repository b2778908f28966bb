import { getOrAdd } from "../grade/maps.js";
import { isJsonObject, type Json, type JsonObject } from "../kernel/index.js";
import type { HeaderEntry } from "../record/index.js";
import { hoursSchema } from "../spec/index.js";
import type { Timeline } from "./timeline.js";

function objectsIn(value: Json | undefined): JsonObject[] {
  return (Array.isArray(value) ? value : [value]).filter(isJsonObject);
}

function field(value: Json | undefined, key: Json | undefined): Json | undefined {
  return isJsonObject(value) && typeof key === "string" ? value[key] : undefined;
}

/** The hours of whoever carries out an action. In the short form, the scenario is its own only step. */
function executorHours(scenario: Json | undefined, step: JsonObject, action: JsonObject): Json | undefined {
  const { type, executor = step.executor_agent_name } = action;
  if (type !== "nl") return undefined;
  if (executor === undefined) return field(step.executor, "hours");
  const member = field(step.executors ?? field(scenario, "agents"), executor);
  return field(step.executor_hours, executor) ?? field(member, "hours");
}

function hoursOfTrigger(scenario: Json | undefined, step: JsonObject, trigger: JsonObject): (Json | undefined)[] {
  const { when, actions } = trigger;
  return [
    field(when, "hours"),
    field(field(when, "offset"), "hours"),
    ...objectsIn(actions).flatMap((action) => [field(action.delay, "hours"), executorHours(scenario, step, action)]),
  ];
}

/** Finds the working hours that the scenario gives each trigger and expectation, and the spans when they are closed. */
export class ClosedHours {
  readonly spans: Timeline["closedHours"] = [];
  private readonly indexes = new Map<string, number>();
  private readonly triggers = new Map<Json | undefined, { env: Json | undefined; hours: number[] }[]>();
  private readonly expectations = new Map<Json | undefined, number[]>();
  private readonly start: number;
  private readonly end: number;

  constructor(header: HeaderEntry | undefined, start: number, end: number) {
    this.start = start;
    this.end = end;
    for (const step of objectsIn(field(header?.scenario, "steps") ?? header?.scenario)) {
      for (const trigger of objectsIn(step.triggers)) {
        const hours = this.indexesOf(hoursOfTrigger(header?.scenario, step, trigger));
        if (hours.length > 0) getOrAdd(this.triggers, trigger.id, () => []).push({ env: step.env_id, hours });
      }
    }
    for (const { id, within } of objectsIn(header?.expect)) {
      this.expectations.set(id, this.indexesOf([field(within, "hours")]));
    }
  }

  ofTrigger(env: string, id: string): number[] {
    return this.triggers.get(id)?.find((trigger) => (trigger.env ?? env) === env)?.hours ?? [];
  }

  ofExpectation(id: string): number[] {
    return this.expectations.get(id) ?? [];
  }

  private indexesOf(written: (Json | undefined)[]): number[] {
    const indexOf = (hours: JsonObject): number =>
      getOrAdd(this.indexes, JSON.stringify(hours), () => this.spans.push(this.closedSpans(hours)) - 1);
    return [...new Set(written.filter(isJsonObject).map(indexOf))];
  }

  private closedSpans(hours: JsonObject): [number, number][] {
    const calendar = hoursSchema.safeParse(hours).data;
    const spans: [number, number][] = [];
    for (let closes = this.start; calendar && closes < this.end; closes = calendar.nextClose(closes)) {
      const opens = Math.min(calendar.nextOpen(closes), this.end);
      if (opens > closes) spans.push([closes, opens]);
    }
    return spans;
  }
}
