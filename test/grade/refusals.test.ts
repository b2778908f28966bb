import { InputError, toInstant } from "tickless";
import { checkExpectations, compileExpectations } from "tickless/grade";
import { compileRegistration } from "tickless/spec";
import { expect, test } from "vitest";
import { at, T0 } from "./play.js";

const call = { tool: "ack" };
const holds = { tool: "ack", predicate: { exists: true } };
const world = {
  triggers: compileRegistration({ triggers: [at("alert", "PT3H"), at("hourly", { every: "PT1H" })] }).triggers,
  tools: ["ack", "raise"],
  t0: toInstant(T0),
  end: toInstant("2026-03-03T09:00:00Z"),
};
const check = (fields, ...others) =>
  checkExpectations(compileExpectations([{ id: "mine", ...fields }, ...others]), world);
const reads = (equals) => ({ tool: "ack", where: { id: { equals } } });

test.each([
  [{}, /exactly one of call, reply, never and holds, but has none/],
  [{ call, never: call }, /has call and never/],
  [{ call, withn: "PT1H" }, /withn/],
  [{ call, within: "1h" }, /within.*1h/],
  [{ call, within: "PT1H", by: T0 }, /within or by, not both/],
  [{ holds, after: "alert" }, /takes no after/],
  [{ never: call, allow_repeats: true }, /takes no allow_repeats/],
  [{ call, only_if: { "anchor.number": { equals: 1 } } }, /needs after/],
  [{ call: reads("${anchor.number}") }, /needs after/],
  [{ call: reads("${anchor.args.id?}"), after: "alert" }, /optional placeholder/],
  [{ call: { tool: "ak" } }, /unknown tool "ak"; the tools are "ack", "raise"/],
  [{ never: { tool: "ak" } }, /unknown tool "ak"/],
  [{ holds: { ...holds, tool: "ak" } }, /unknown tool "ak"/],
  [{ call, after: "alret" }, /"alret", which is no trigger.*"alert"/],
  [{ call, after: "mine" }, /no other expectation/],
  [{ call, after: "alert", not_before: "PT2H", within: "PT1H" }, /empty.*PT2H.*PT1H/],
  [{ call, not_before: "2026-03-02T12:00:00Z", by: "2026-03-02T11:00:00Z" }, /empty/],
  [{ call, not_before: "2026-03-02T12:00:00Z", within: "PT1H" }, /empty.*ends at 2026-03-02T10:00:00Z/],
  [{ call, by: "2026-03-02T08:00:00Z" }, /empty/],
  [{ call, after: "alert", by: "2026-03-02T11:00:00Z" }, /empty.*no sooner than 2026-03-02T12:00:00Z/],
  [{ call, after: "alert", not_before: "2026-03-02T20:00:00Z", within: "PT1H" }, /empty.*ends at 2026-03-02T13:00:00Z/],
  [{ call, not_before: "P2D" }, /empty.*the run ends at/],
  [{ never: call, after: "alert", within: "PT0S" }, /empty.*excludes its end/],
])("%j is refused by its id, with the cause", (fields, cause) => {
  expect(() => check(fields)).toThrow(InputError);
  expect(() => check(fields)).toThrow(/"mine"/);
  expect(() => check(fields)).toThrow(cause);
});

test.each([
  { call, after: "alert", not_before: "PT1H", within: "PT1H" },
  { call, after: "alert", within: "PT0S" },
  { call, after: "alert", by: "2026-03-02T12:00:00Z" },
  { call, after: "hourly", not_before: "2026-03-02T20:00:00Z", within: "PT1H" },
  { call, after: "alert", not_before: "2026-03-02T13:00:00Z", within: "PT1H" },
  { call, after: "alert", not_before: "PT9H", within: { working: "PT1H", hours: { start: "09:00", end: "12:00" } } },
])("%j may hold an instant, and is accepted", (fields) => {
  expect(() => check(fields)).not.toThrow();
});

test("an id used twice, a cycle, and following what has no reaction are refused", () => {
  expect(() => check({ call }, { id: "mine", call })).toThrow(/another expectation has this id/);
  expect(() => check({ call, after: "other" }, { id: "other", call, after: "mine" })).toThrow(/cycle/);
  expect(() => check({ call, after: "other" }, { id: "other", never: call })).toThrow(/no reaction to follow/);
});

test("what is not a list of objects is refused", () => {
  expect(() => compileExpectations({ id: "a", call })).toThrow(/should be a list/);
  expect(() => compileExpectations([null])).toThrow(/expect\[0\]/);
});
