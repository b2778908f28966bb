import type { Arbitrary } from "fast-check";
import type { JsonObject } from "../kernel/index.js";
import { fc, merged, object, sometimes, weighted } from "./fast-check.js";
import { SCRIPT_START, type Script, type Step } from "./script.js";
import { duration, hours, instant, interval, moment } from "./time-arbitraries.js";
import { type Call, role, sampleCalls, triggerArbitrary } from "./trigger-arbitrary.js";

export interface ScriptOptions {
  /** Calls to the world's tools. By default, to `sampleTools`. */
  calls?: Arbitrary<Call>;
  /** Triggers to register in place of generated ones. */
  triggers?: JsonObject[];
  /** Not counting the set-up. 30 by default. */
  maxSteps?: number;
}

const IDS = ["a", "b", "c", "d", "e", "f"];

/** A run's seed, a set-up, and then any inputs in any order. Some of them will be refused. */
export function scriptArbitrary(options: ScriptOptions = {}): Arbitrary<Script> {
  const { calls = sampleCalls, triggers, maxSteps = 30 } = options;
  const ids = triggers?.flatMap(({ id }) => (typeof id === "string" ? [id] : [])) ?? IDS;
  const register = (batch: Arbitrary<JsonObject[]>): Arbitrary<Step> => object({ op: "register", triggers: batch });
  // A late trigger may follow any other, and so may close a cycle.
  const late = triggers ?? fc.oneof(...[...IDS, "g", "h"].map((id) => triggerArbitrary({ id, anchors: IDS, calls })));

  const setUp = fc.shuffledSubarray([0, 1, 2], { minLength: 3 });
  const first = register(triggers ? fc.constant(triggers) : batchOf(calls));
  const step = weighted<Step>(
    [12, callerStep(calls)],
    [18, clockStep],
    [3, register(Array.isArray(late) ? fc.constant(late) : fc.tuple(late))],
    [2, object({ op: "remove", ids: fc.subarray(ids, { maxLength: Math.min(2, ids.length) }) })],
    [4, notificationStep],
    [1, weighted([4, first], [1, object({ op: "clear_triggers" })])],
  );
  const steps = fc.array(step, { maxLength: maxSteps, size: "max" });

  return fc.tuple(fc.nat(1000), hours, first, setUp, steps).map(([seed, deskHours, registration, order, rest]) => {
    const opening: Step[] = [
      { op: "set_time", to: SCRIPT_START, rate: 0 },
      { op: "configure_notifications", roles: ["default"] },
      registration,
    ];
    const executors = { desk: { role: "desk", hours: deskHours }, anytime: { role: "anytime" } };
    const all = [...order.map((index) => opening[index] as Step), ...rest];
    return { seed, steps: all.map((one) => (one.op === "register" ? { ...one, executors } : one)) };
  });
}

/** Each trigger follows only earlier ids, so there is no cycle, and the batch is registered in either order. */
function batchOf(calls: Arbitrary<Call>): Arbitrary<JsonObject[]> {
  const slots = IDS.map((id, index) =>
    fc.option(triggerArbitrary({ id, anchors: IDS.slice(0, index), calls }), { freq: 6 }),
  );
  return fc.tuple(fc.tuple(...slots), fc.boolean()).map(([batch, reversed]) => {
    const present = batch.filter((trigger) => trigger !== null);
    return reversed ? present.reverse() : present;
  });
}

const rate = fc.constantFrom(0, 0, 1, 2, 0.5);
const target = weighted([6, duration], [3, fc.constant("next")], [1, instant]);

const clockStep = weighted<Step>(
  [7, object({ op: "run_until", to: target })],
  [6, object({ op: "advance", to: target })],
  [3, object({ op: "set_time", to: weighted([3, moment], [1, fc.constant("PT0S")]), rate })],
  [2, object({ op: "tick", by: duration })],
  [1, object({ op: "set_rate", rate })],
  [1, object({ op: "clear_clock" })],
);

function callerStep(calls: Arbitrary<Call>): Arbitrary<Step> {
  return merged(object({ op: weighted([5, fc.constant("call")], [1, fc.constant("observe")]), role }), calls);
}

const checkCall = (tool: string, args: Arbitrary<JsonObject>): Arbitrary<Step> =>
  object({ op: "call", role, tool, args });

const notificationStep = weighted<Step>(
  [4, object({ op: "take_notifications", role })],
  [3, checkCall("schedule_check", object({ note: "Look.", at: moment }))],
  [3, checkCall("schedule_check", object({ note: "Look.", every: interval, until: sometimes(moment) }))],
  [1, checkCall("cancel_scheduled_check", object({ check_id: fc.constantFrom("check-1", "check-2") }))],
  [1, object({ op: "configure_notifications", roles: fc.subarray(["default", "other"]) })],
);
