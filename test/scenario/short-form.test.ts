import { InputError } from "tickless";
import { loadScenario, runScenario } from "tickless/scenario";
import { expect, test } from "vitest";
import { logOf, mailAt, mailTools, run, sendingAgent, wakes, week } from "./worlds.js";

const sends = (keys = {}) => ({
  id: "sends",
  after: "thursday",
  call: { tool: "send" },
  within: "PT1H",
  allow_repeats: true,
  ...keys,
});

test("the agent gets its prompt and one wake for each event, and the world stops at the end", async () => {
  const result = await run(week());
  expect(wakes(result)).toEqual(["02T08:00", "03T08:00", "05T08:00"]);
  expect(result.endReason).toBe("no_pending_events");
  expect(result.entries.find(({ type }) => type === "end").at).toBe(Date.parse("2026-03-06T08:00:00Z") * 1000);
});

test("a delayed action lands with a wake of its own, though nothing follows it", async () => {
  const delayed = {
    ...mailAt("late", "2026-03-03T09:00:00Z"),
    actions: [{ type: "tool", tool: "deliver", delay: "PT2H" }],
  };
  const result = await run(week({ triggers: [delayed] }));
  expect(logOf(result, "action_ok")[0].virtual_time).toBe("2026-03-03T11:00:00Z");
  expect(wakes(result).at(-1)).toBe("03T11:00");
});

test("an agent that runs out of turns is still graded on the events that it never saw", async () => {
  const result = await run(week({ max_turns: 1, expect: [sends()] }));
  expect(result).toMatchObject({ endReason: "max_turns", passed: false, verdicts: [{ verdict: "missed" }] });
});

test("with no end, the world runs on to its last event before grading", async () => {
  const result = await run(week({ end: undefined, max_turns: 1, expect: [sends()] }));
  expect(result.verdicts).toMatchObject([{ verdict: "missed", opened_at: "2026-03-05T08:00:00Z" }]);
});

test("with no end, a recurrence runs on for 30 days and no longer", async () => {
  const daily = { id: "thursday", when: { type: "time", every: "P1D" }, actions: [] };
  const result = await run(week({ end: undefined, max_turns: 1, triggers: [daily], expect: [sends()] }));
  expect(logOf(result, "fired")).toHaveLength(30);
});

test("a start with no offset is local to the time zone", async () => {
  expect(wakes(await run(week({ start: "2026-03-02 09:00", time_zone: "America/New_York" })))[0]).toBe("02T14:00");
});

test("think time is charged for each turn", async () => {
  const { messages } = await run(week({ think_time: "PT5M" }));
  expect(messages[1].env_clock[0].virtual_time).toBe("2026-03-02T08:05:00Z");
});

test("under wake: notification only a notification, a check or a timed message wakes the agent", async () => {
  const loud = { ...mailAt("loud", "P3D"), actions: [{ type: "notify", channel: "Mail", text: "New mail." }] };
  const agent =
    () =>
    async ({ number, callTool }) => {
      if (number === 1) await callTool("schedule_check", { note: "Look.", at: "PT3H" });
      return "OK.";
    };
  const person_messages = [{ at: "P2D", text: "Any news?" }];
  const triggers = [mailAt("quiet", "P1D"), loud];
  const result = await run(week({ agent, triggers, wake: "notification", scheduled_checks: true, person_messages }));
  expect(wakes(result)).toEqual(["02T08:00", "02T11:00", "04T08:00", "05T08:00"]);
});

test("an executor works in its own role and hours", async () => {
  const ask = {
    id: "ask",
    when: { type: "time", at: "PT0S" },
    actions: [{ type: "nl", executor: "bob", instruction: "Send it." }],
  };
  const executors = { bob: { agent: sendingAgent, hours: { start: "09:00", end: "17:00" } } };
  const { entries } = await run(week({ triggers: [ask], executors }));
  expect(entries.filter(({ type }) => type === "call")).toMatchObject([
    { role: "bob", at: Date.parse("2026-03-02T09:00:00Z") * 1000 },
  ]);
});

test("a running clock starts after set-up and is stopped before grading", async () => {
  const { entries } = await run(week({ rate: 60 }));
  const rates = entries
    .filter(({ write }) => write?.startsWith("set_"))
    .map(({ state }) => state.virtual_seconds_per_real_second);
  expect(rates).toEqual([0, 60, 0]);
});

test("holds and the verifier read the stopped world, hidden tools included", async () => {
  const verifier = async ({ record, world, callTool }) => ({
    "saw-the-record": record.some(({ type }) => type === "message"),
    "is-friday": world.now === Date.parse("2026-03-06T08:00:00Z") * 1000,
    "third-mail": (await callTool("deliver")).value.id === 3,
    "never-true": false,
  });
  const holds = { id: "has-mail", holds: { tool: "read", predicate: { regex: "thursday" } } };
  const { verdicts, score } = await run(week({ verifier, expect: [holds] }));
  expect(verdicts.map(({ verdict }) => verdict)).toEqual(["kept", "kept", "kept", "kept", "broken"]);
  expect(score).toBe(0.8);
});

test("a verifier that throws breaks the run and keeps its turns", async () => {
  const verifier = () => Promise.reject(new Error("no database"));
  const result = await run(week({ verifier }));
  expect(result).toMatchObject({ endReason: "grading_failed", passed: false, score: 0 });
  expect(result.error.message).toContain("no database");
  expect(result.messages).toHaveLength(6);
});

test("an abort does not wait for a verifier that hangs", async () => {
  const controller = new AbortController();
  const verifier = () => new Promise(() => controller.abort());
  expect(await run(week({ verifier }), {}, { signal: controller.signal })).toMatchObject({ endReason: "interrupted" });
});

test("an agent that throws ends the run by name, with its turns kept and no pass", async () => {
  const agent =
    () =>
    ({ number }) =>
      number === 2 ? Promise.reject(new Error("out of credit")) : "OK.";
  const result = await run(week({ agent, expect: [{ id: "quiet", never: { tool: "send" } }] }));
  expect(result).toMatchObject({ endReason: "agent_failed", passed: false, verdicts: [{ verdict: "kept" }] });
  expect(result.messages).toHaveLength(3);
});

test("an abort ends the run at once, with no verdicts", async () => {
  const controller = new AbortController();
  const agent =
    () =>
    ({ number }) =>
      number === 2 ? new Promise(() => controller.abort()) : "OK.";
  const result = await run(week({ agent, expect: [sends()] }), {}, { signal: controller.signal });
  expect(result).toMatchObject({ endReason: "interrupted", passed: false, verdicts: [] });
  expect(result.entries.at(-1)).toMatchObject({ type: "end", reason: "interrupted" });
});

test("one loaded scenario runs many times at once, and a seed fixes its record", async () => {
  const noise = { ...mailAt("noise"), when: { type: "time", every: { dist: "exp", mean: "PT9H" } } };
  const scenario = await loadScenario(week({ triggers: [noise] }));
  const [first, other, again] = await Promise.all([1, 2, 1].map((seed) => runScenario(scenario, { seed })));
  expect(again.entries).toEqual(first.entries);
  expect(wakes(other)).not.toEqual(wakes(first));
});

test("a scenario module varies with the seed, and may give a Date", async () => {
  const scenario = await loadScenario(({ seed }) =>
    week({ start: new Date(Date.UTC(2026, 2, 10 + seed)), triggers: [] }),
  );
  expect(wakes(await runScenario(scenario, { seed: 5 }))).toEqual(["15T00:00"]);
  expect(wakes(await runScenario(scenario))).toEqual(["10T00:00"]);
});

test("a caller's agent takes the place of one that was never loaded", async () => {
  const result = await run(week({ agent: "./missing.js" }), { supplied: "agent" }, { agent: sendingAgent });
  expect(result.messages[1].parts).toEqual([{ kind: "text", text: "Sent." }]);
});

test("the record's header leaves out how servers and agents are reached", async () => {
  const user = { a2a_url: "http://ann:hunter2@127.0.0.1:1" };
  const { entries } = await run(week({ user }), { supplied: "all" }, { agent: sendingAgent });
  expect(JSON.stringify(entries)).not.toContain("hunter2");
  expect(entries[0].scenario.prompt).toBe("Go.");
});

test.each([
  ["a misspelt key", { trigers: [] }, /trigers/],
  ["a start with no offset", { start: "2026-03-02T08:00:00" }, /start: .*has no offset/],
  ["an end before the start", { end: "2026-01-01T00:00:00Z" }, /before the start/],
  ["no prompt", { prompt: undefined }, /needs prompt/],
  ["no agent", { agent: undefined }, /nothing plays the agent/],
  ["no tools", { tools: undefined }, /"tuesday".*has no tools/],
  ["a tool that the world lacks", { tools: () => ({ read: mailTools().read }) }, /"tuesday".*no tool "deliver"/],
  ["a tools module that throws", { tools: () => JSON.parse("{") }, /tools module/],
  ["a bad duration", { triggers: [mailAt("t", "P1M")] }, /"t".*when\.at.*P1M/],
  [
    "an anchor that is never registered",
    { triggers: [{ id: "t", when: { type: "time", after: "x", offset: "PT1H" }, actions: [] }] },
    /"t".*when\.after.*"x"/,
  ],
  [
    "an action with no executor",
    { triggers: [{ ...mailAt("t", "P1D"), actions: [{ type: "nl", instruction: "Do." }] }] },
    /names no executor/,
  ],
  ["an expectation on an unknown trigger", { expect: [sends({ after: "friday" })] }, /friday/],
  ["an expectation on an unknown tool", { expect: [sends({ call: { tool: "snd" } })] }, /snd/],
  ["a withdrawn key", { between_turns: "advance" }, /between_turns.*next-env-event/],
])("a scenario with %s is refused before anything is recorded", async (_, keys, message) => {
  const recorder = () => expect.unreachable();
  const error = await run(week(keys), {}, { recorder }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});
