import type { Arbitrary } from "fast-check";
import type { Json, JsonObject } from "../kernel/index.js";
import { fc, merged, object, sometimes, weighted } from "./fast-check.js";
import { daily, distribution, duration, hours, interval, moment, ownSeed, workingSpan } from "./time-arbitraries.js";

export type Call = { tool: string; args: JsonObject };

export interface TriggerOptions {
  /** `a` if left out. */
  id?: string;
  /** The ids that it may follow with `after`. */
  anchors?: string[];
  /** Calls to the world's tools, which its conditions and actions are made from. By default, to `sampleTools`. */
  calls?: Arbitrary<Call>;
}

export const sampleCalls: Arbitrary<Call> = object({
  tool: fc.constantFrom("note", "note", "note", "put", "put", "get", "picky"),
  args: object({ n: fc.constantFrom(1, 2, 3) }),
});

export const role: Arbitrary<string> = weighted([7, fc.constant("default")], [1, fc.constant("other")]);

const roles = sometimes(fc.constantFrom<string[]>(["other"], ["default", "other"]), 6);
const oneOf = (...values: Json[]): Arbitrary<Json> => fc.constantFrom(...values);
const PLACEHOLDERS = ["${fire.number}"];

/** A valid trigger of any form. Its `nl` actions go to the executors `desk` and `anytime`. */
export function triggerArbitrary(options: TriggerOptions = {}): Arbitrary<JsonObject> {
  const { id = "a", anchors = [], calls = sampleCalls } = options;
  const form = (when: Arbitrary<JsonObject>, placeholders = PLACEHOLDERS): Arbitrary<JsonObject> =>
    object({ id, when, actions: fc.array(action(calls, placeholders), { maxLength: 3 }) });
  const time = (...parts: Arbitrary<JsonObject>[]): Arbitrary<JsonObject> => merged(object({ type: "time" }), ...parts);
  const unless = object({ unless: sometimes(filter(calls), 2) });
  const onCall = merged(object({ type: "action" }), filter(calls), object({ repeat: sometimes(oneOf(true), 2) }));

  const forms: [number, Arbitrary<JsonObject>][] = [
    [3, form(time(object({ at: moment }), unless))],
    [6, form(time(object({ at: sometimes(moment, 2) }), recurrence))],
    [5, form(onCall, [...PLACEHOLDERS, "${args.n}", "${result.id}", "${result.id?}"])],
    [1, object({ id, when: onCall, actions: fc.tuple(toolAction(calls, PLACEHOLDERS)), barrier: BARRIER })],
    [2, form(object({ type: "state", check: check(calls), roles }))],
  ];
  if (anchors.length > 0) {
    const after = object({ after: oneOf(...anchors), offset: weighted<Json>([6, duration], [1, workingSpan]) });
    forms.push(
      [5, form(time(after, unless))],
      [2, form(time(after, recurrence))],
      [5, form(time(after, each(calls)), [...PLACEHOLDERS, "${anchor.number}", "${anchor.args.n?}"])],
    );
  }
  return weighted(...forms);
}

const BARRIER = object({ at: "provoking_call" });

const recurrence = merged(
  weighted(
    [5, object({ every: interval, hours: sometimes(hours, 5) })],
    [3, object({ every: distribution, seed: ownSeed, hours: sometimes(hours, 5) })],
    [1, object({ every: daily })],
  ),
  object({ until: sometimes(moment, 4), count: sometimes(fc.integer({ min: 1, max: 5 })) }),
);

function each(calls: Arbitrary<Call>): Arbitrary<JsonObject> {
  const anchored = oneOf({ n: { equals: "${anchor.number}" } }, { n: { equals: "${anchor.args.n}" } });
  return object({
    each: oneOf(true),
    only_if: sometimes(oneOf({ "anchor.number": { regex: "[13579]$" } }, { "anchor.args.n": { exists: true } }), 4),
    unless: sometimes(fc.oneof(filter(calls), object({ tool: calls.map(({ tool }) => tool), where: anchored })), 2),
  });
}

/** Matches a call's tool, and sometimes its first argument. */
function filter(calls: Arbitrary<Call>): Arbitrary<JsonObject> {
  const match = fc.tuple(calls, sometimes(oneOf("args", "result"))).map(([{ tool, args }, side]): JsonObject => {
    const [first] = Object.entries(args);
    return side && first ? { tool, where: { [`${side}.${first[0]}`]: { equals: first[1] } } } : { tool };
  });
  return merged(match, object({ roles }));
}

function check(calls: Arbitrary<Call>): Arbitrary<JsonObject> {
  return merged(calls, object({ predicate: oneOf({ regex: "[12]" }, { regex: "[23]" }, { exists: true }) }));
}

function toolAction(calls: Arbitrary<Call>, placeholders: string[]): Arbitrary<JsonObject> {
  return fc
    .tuple(calls, object({ echo: sometimes(oneOf(...placeholders)) }))
    .map(([{ tool, args }, echo]) => ({ type: "tool", tool, args: { ...args, ...echo } }));
}

function action(calls: Arbitrary<Call>, placeholders: string[]): Arbitrary<JsonObject> {
  const verify = object({ verify: sometimes(check(calls), 6) });
  const tools = calls.map(({ tool }) => [tool]);
  const kind = weighted(
    [8, merged(toolAction(calls, placeholders), verify)],
    [3, merged(object({ type: "nl", instruction: "Reply.", executor: oneOf("desk", "desk", "anytime") }), verify)],
    [2, object({ type: "notify", channel: "Mail", text: oneOf("News", ...PLACEHOLDERS), to: role })],
    [1, object({ type: "permission", action: oneOf("enable", "disable"), role, tools })],
  );
  const delay = weighted<Json>([6, interval], [2, merged(distribution, object({ seed: ownSeed }))], [1, workingSpan]);
  return merged(kind, object({ delay: sometimes(delay) }));
}
