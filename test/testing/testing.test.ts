import fc from "fast-check";
import { InputError } from "tickless";
import { ClaimError, checkClaim, checkInvariants, firesOf, runCase, scriptArbitrary } from "tickless/testing";
import { expect, test } from "vitest";

const FAULTY = "docs/examples/escalation/scenario.yaml";
const FIXED = "docs/examples/escalation/fixed.yaml";

function reminderComesFirst(run) {
  const [escalation] = firesOf(run, "escalation");
  return escalation === undefined || firesOf(run, "reminder")[0]?.index < escalation.index;
}

test("a false claim shrinks to one think time, which fails again when it is run", async () => {
  const failure = await checkClaim(FAULTY, reminderComesFirst).catch((error) => error);
  expect(failure).toBeInstanceOf(ClaimError);
  expect(failure.counterexample.thinkTimes).toHaveLength(1);
  expect(failure.message).toContain(`runCase("${FAULTY}", ${JSON.stringify(failure.counterexample)})`);
  expect((await runCase(FAULTY, failure.counterexample)).entries).toEqual(failure.run.entries);
  expect(reminderComesFirst(failure.run)).toBe(false);
});

test("a true claim is tried on as many cases as asked, with many seeds", async () => {
  const seeds = [];
  await checkClaim(FIXED, (run) => seeds.push(run.seed) && reminderComesFirst(run), { runs: 30 });
  expect(seeds).toHaveLength(30);
  expect(new Set(seeds).size).toBeGreaterThan(20);
});

test("a run that breaks fails any claim", async () => {
  const agent = () => () => Promise.reject(new Error("out of order"));
  await expect(checkClaim(FIXED, () => true, { agent })).rejects.toThrow(/The run broke.*out of order/);
});

test("a mistyped option or trigger id is refused, and not taken for a counterexample", async () => {
  await expect(checkClaim(FIXED, () => true, { run: 5 })).rejects.toThrow(InputError);
  await expect(checkClaim(FIXED, () => true, { runs: 0 })).rejects.toThrow(/runs/);
  await expect(checkClaim(FIXED, (run) => firesOf(run, "remider"))).rejects.toThrow(InputError);
});

let callsInAllWorlds = 0;
const leaky = () => ({ count: { run: () => ++callsInAllWorlds } });
const unsaved = () => {
  let calls = 0;
  return { count: { run: () => ++calls } };
};

test.each([
  ["shares state between runs", leaky, /sameSeedGivesSameLog/],
  ["does not save its state", unsaved, /aSnapshotKeepsTheFuture/],
])("the invariants name the fault of a world that %s", async (_, tools, name) => {
  const call = { op: "call", role: "default", tool: "count", args: {} };
  await expect(checkInvariants({ seed: 0, steps: [call, call] }, { tools })).rejects.toThrow(name);
});

test("scripts can be made for a user's own triggers", async () => {
  const triggers = [{ id: "mine", when: { type: "time", every: "PT1H" }, actions: [] }];
  for (const script of fc.sample(scriptArbitrary({ triggers, maxSteps: 8 }), { seed: 1, numRuns: 3 })) {
    expect(script.steps.find(({ op }) => op === "register").triggers).toEqual(triggers);
    await checkInvariants(script);
  }
});

test("a scenario may be written in code, and what is no scenario is refused", async () => {
  const triggers = [{ id: "ring", when: { type: "time", at: "PT1H" }, actions: [] }];
  const scenario = { start: "2026-03-02T09:00:00Z", end: "P1D", prompt: "Wait.", triggers };
  const options = { agent: () => () => "Done.", runs: 3 };
  await checkClaim(scenario, (run) => firesOf(run, "ring").length === 1, options);
  await expect(checkClaim(undefined, () => true)).rejects.toThrow(InputError);
});
