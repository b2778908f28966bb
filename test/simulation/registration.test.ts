import { InputError, Simulation } from "tickless";
import { compileRegistration } from "tickless/spec";
import { expect, test } from "vitest";
import { noting, onCall, world } from "../support/world.js";

const nest = (depth) => (depth === 0 ? 1 : [nest(depth - 1)]);
const circular = {};
circular.self = circular;

test.each([
  [
    noting("t", { every: "PT1H", untill: "P1D" }),
    /^trigger "t": when\.untill: unknown key, with the value "P1D"; expected one of .*until/,
  ],
  [noting("t", { every: 60 }), 'when.every: expected a duration such as "PT90M"'],
  [noting("t", { every: { dist: "exp", maen: "PT1H" } }), "when.every.maen: unknown key"],
  [
    noting("t", { every: { dist: "normal", mean: "PT1H" } }),
    'when.every.dist: expected "exp" or "uniform" or "lognormal", got "normal"',
  ],
  [
    noting("t", { every: { dist: "uniform", min: "PT2H", max: "PT1H" } }),
    'when.every.max: expected at least min, PT2H, got "PT1H"',
  ],
  [
    noting("t", { every: { daily: "9am" } }),
    'when.every.daily: expected a time of day from "00:00" to "23:59", got "9am"',
  ],
  [
    noting("t", { every: { daily: "09:00", days: ["mo"] } }),
    'when.every.days[0]: expected a day such as "mon" or "Monday", got "mo"',
  ],
  [noting("t", { every: { daily: "09:00", holidays: ["2026-02-30"] } }), "when.every.holidays[0]: expected a date"],
  [noting("t", { every: "PT1H", hours: { start: "09:00", end: "09:00" } }), "when.hours.end: it equals start"],
  [noting("t", { every: "PT1H", count: 0 }), "when.count: expected more than 0, got 0"],
  [noting("t", { at: "PT1H", count: 2 }), "when.count: expected only with `every`, got 2"],
  [noting("t", { type: "weather" }), 'when.type: expected "time" or "action" or "state", got "weather"'],
  [noting("t", { after: "t", offset: "PT0S" }), "when.after: it follows itself"],
  [
    noting("t", { at: "PT1H" }, { tool: "nots" }),
    'actions[0].tool: there is no tool "nots"; expected one of "fail", "note", "send"',
  ],
  [noting("t", { at: "PT1H" }, { delay: "soon" }), 'actions[0].delay: "soon" is not an ISO 8601 duration'],
  [
    noting("t", { at: "PT1H" }, { delay: { working: "PT1H" } }),
    "actions[0].delay.hours: expected an object, got nothing",
  ],
  [noting("t", { at: "PT1H" }, { args: { a: ["${args.x}"] } }), 'actions[0].args.a[0]: "${args.x}" reads a call'],
  [noting("t", { at: "PT1H" }, { args: { a: "${anchor.number}" } }), "needs `each: true`"],
  [noting("t", { at: "PT1H" }, { args: { a: "${fire.results[0].id}" } }), "has not run by then"],
  [noting("t", { at: "PT1H" }, { args: { a: nest(70) } }), "limit of 64 levels"],
  [noting("t", { at: "PT1H" }, { args: circular }), "circular"],
  [noting("t", { at: "PT1H" }, { args: { a: 1n } }), "BigInt"],
  [
    noting("t", onCall("send", { where: { to: { regex: "(?=a)" } } })),
    'when.where.to.regex: expected an RE2 pattern, got "(?=a)"',
  ],
  [
    noting("t", { type: "state", check: { steps: [{ tool: "send", predicat: {} }] } }),
    "when.check.steps[0].predicat: unknown key",
  ],
  [{ when: { type: "time", at: "PT1H" } }, "triggers[1]: actions: expected a list, got nothing"],
])("refusal %# names the cause, and registers nothing", (trigger, message) => {
  const { sim } = world();
  const before = sim.state();
  const register = () => sim.register({ triggers: [noting("fine", { at: "PT1H" }), trigger] });
  expect(register).toThrow(InputError);
  expect(register).toThrow(message);
  expect(sim.state()).toEqual(before);
});

test("a cycle is refused, also when a later batch closes it", () => {
  const link = (id, after) => noting(id, { after, offset: "PT1S" });
  const { sim } = world({ triggers: [link("a", "b"), link("b", "c")] });
  expect(sim.trigger("b").waiting_for).toBe("c");
  expect(() => sim.register({ triggers: [link("c", "a")] })).toThrow("follows itself");
});

test("the order of keys does not make a spec another", () => {
  const { sim, kinds } = world({ triggers: [{ id: "a", when: { type: "time", at: "PT1H" }, actions: [] }] });
  sim.register({ triggers: [{ actions: [], when: { at: "PT1H", type: "time" }, id: "a" }] });
  expect(kinds("a")).toEqual(["added"]);
});

test("generated ids come from a counter, and avoid those in use", () => {
  const unnamed = noting(undefined, { at: "PT1H" });
  expect(world().sim.register({ triggers: [unnamed, noting("trg_2", { at: "PT1H" }), unnamed] }).added).toEqual([
    "trg_1",
    "trg_2",
    "trg_3",
  ]);
});

test("a compiled registration serves many worlds, and later changes to its JSON do not reach them", async () => {
  const trigger = noting("a", { at: new Date("2026-03-02T10:00:00Z") }, { args: { n: 1 } });
  const registration = compileRegistration({ triggers: [trigger] });
  trigger.actions[0].args.n = 2;
  for (const { sim, noted } of [world(), world()]) {
    sim.register(registration);
    await sim.runUntil();
    expect(noted).toEqual([{ n: 1 }]);
  }
});

test("without tools any name may be used, and calls are observed", async () => {
  const sim = new Simulation();
  sim.register({
    triggers: [{ id: "a", when: onCall("theirs", { where: { "result.ok": { equals: true } } }), actions: [] }],
  });
  await sim.observe({ tool: "theirs", result: { ok: true }, isError: true });
  expect(sim.triggerStatus("a")).toBe("armed");
  await sim.observe({ role: "default", tool: "theirs", args: {}, result: '{"ok": true}' });
  expect(sim.triggerStatus("a")).toBe("fired");
});

test("a result that arrives after its trigger was removed is ignored, also by its successor", async () => {
  const answers = [];
  const slow = { run: () => new Promise((resolve) => answers.push(resolve)) };
  const triggers = [noting("a", { at: "PT0S" }, { tool: "slow" })];
  const { sim } = world({ tools: { slow }, triggers });
  await sim.callTool("send");
  sim.remove(["a"]);
  sim.register({ triggers });
  answers[0]();
  await sim.callTool("send");
  expect(sim.triggerStatus("a")).toBe("firing");
  answers[1]();
  await sim.settled();
  expect(sim.trigger("a").fire_count).toBe(1);
});

test("an executor at a URL may be registered with nothing to reach it, and its action then says what is missing", async () => {
  const { sim } = world({
    registration: { executors: { desk: { a2a_url: "http://127.0.0.1:1", role: "desk" } } },
    triggers: [
      { id: "a", when: { type: "time", at: "PT1H" }, actions: [{ type: "nl", executor: "desk", instruction: "Go." }] },
    ],
  });
  await sim.runUntil();
  expect(sim.logEntries().at(-1)).toMatchObject({ kind: "failed", detail: expect.stringContaining("remoteExecutor") });
});
