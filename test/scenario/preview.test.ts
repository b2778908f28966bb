import { previewScenario } from "tickless/scenario";
import { expect, test } from "vitest";
import { clockStep, logOf, mailAt, promptStep, START, triggersStep, week } from "./worlds.js";

const daily = { id: "daily", when: { type: "time", every: "P1D" }, actions: [] };
const after = (id, anchor) => ({ id, when: { type: "time", after: anchor, offset: "PT1H" }, actions: [] });
const fires = async (scenario, options = {}) => (await previewScenario(scenario, options)).triggers[0].fires;

test("the end is until, else the file's or its hook's, else 30 days", async () => {
  expect(await fires({ start: START, triggers: [daily] })).toBe(30);
  expect(await fires({ start: START, end: "P5D", triggers: [daily] })).toBe(5);
  expect(await fires({ start: START, end: "P5D", triggers: [daily] }, { until: "2026-03-10T08:00:00Z" })).toBe(8);
  expect(await fires([clockStep(), triggersStep([daily]), promptStep()])).toBe(4);
});

test("no tool runs, no agent is loaded, and a running clock is taken as frozen", async () => {
  const tools = () => ({ deliver: { run: () => expect.unreachable() } });
  const preview = await previewScenario(week({ tools, agent: "./missing.js", rate: 3600 }));
  expect(logOf(preview, "action_ok").map(({ virtual_time }) => virtual_time)).toEqual([
    "2026-03-03T08:00:00Z",
    "2026-03-05T08:00:00Z",
  ]);
  expect(preview.warnings).toEqual([]);
});

test("executors are stand-ins that keep their hours", async () => {
  const ask = { ...mailAt("ask", "PT0S"), actions: [{ type: "nl", executor: "bob", instruction: "Do." }] };
  const preview = await previewScenario([
    clockStep(),
    triggersStep([ask], { executor_hours: { bob: { start: "9:00", end: "17:00" } } }),
  ]);
  expect(logOf(preview, "action_ok")[0].virtual_time).toBe("2026-03-02T09:00:00Z");
});

test("it warns of an executor that the scenario's own list lacks", async () => {
  const ask = { ...mailAt("ask", "PT0S"), actions: [{ type: "nl", executor: "bbo", instruction: "Do." }] };
  const { warnings } = await previewScenario({ start: START, triggers: [ask], executors: { bob: {} } });
  expect(warnings).toEqual([expect.stringContaining('"bbo" is not one of')]);
});

test("it lists the triggers that wait for a call, and warns of those that cannot fire", async () => {
  const triggers = [
    after("second", "first"),
    after("first", "sent"),
    { id: "sent", when: { type: "action", tool: "send" }, actions: [] },
    mailAt("too-late", "P9D"),
    after("stranded", "too-late"),
    { id: "never", when: { type: "time", every: "P2D", until: "P1D" }, actions: [] },
    { ...mailAt("slow", "P1D"), actions: [{ type: "tool", tool: "deliver", delay: "P7D" }] },
    { ...mailAt(undefined, "2026-01-01T00:00:00Z"), actions: [] },
  ];
  const preview = await previewScenario(week({ triggers }));
  expect(preview.triggers.flatMap(({ waitsFor }) => waitsFor ?? [])).toEqual([
    "a fire of first",
    "a fire of sent",
    "a call to send",
  ]);
  expect(preview.warnings).toEqual([
    'trigger "too-late" cannot fire before the end: its first mark is 2026-03-11T08:00:00Z',
    'trigger "stranded" cannot fire: it follows "too-late", which does not fire in time',
    'trigger "never" cannot fire: it has no mark before its until',
    'trigger "slow" cannot finish before the end: it waits until 2026-03-10T08:00:00Z',
    'trigger "trg_1" is set for 2026-01-01T00:00:00Z, before the start, so it fires late',
  ]);
});

test("with no clock it only checks", async () => {
  const preview = await previewScenario([triggersStep([daily])]);
  expect(preview).toMatchObject({ span: null, warnings: [expect.stringMatching(/"daily".*no clock/)] });
  await expect(previewScenario([triggersStep([mailAt("bad", "soon")])])).rejects.toThrow(/"bad".*soon/);
});

test("it names an unknown step, an unknown key and a missing module, and goes on", async () => {
  const steps = [
    clockStep({ depend_on: [] }),
    triggersStep([daily]),
    promptStep({ post_turn_hooks: ["mine"] }),
    { id: "j", type: "rubric" },
  ];
  const { warnings, triggers } = await previewScenario({ steps, tools: "./missing.js" });
  expect(warnings.join("\n")).toMatch(/missing\.js.*\n.*"rubric".*\n.*"depend_on".*\n.*"mine"/);
  expect(triggers[0].fires).toBe(30);
});

test("it refuses a tool that the tools module lacks", async () => {
  await expect(previewScenario(week({ tools: () => ({}) }))).rejects.toThrow(/"tuesday".*"deliver"/);
});

test("it remarks on windows that cannot be missed or met", async () => {
  const expectation = { id: "sends", after: "tuesday", call: { tool: "send" }, within: "PT2H" };
  const remarks = async (keys) => (await previewScenario(week({ expect: [expectation], ...keys }))).remarks;
  expect(await remarks({})).toEqual([expect.stringContaining("cannot be missed")]);
  expect(await remarks({ think_time: "PT1M" })).toEqual([]);
  expect(await remarks({ wake: "notification" })).toEqual([expect.stringContaining("cannot be met")]);
  expect(await remarks({ wake: "notification", scheduled_checks: true })).toEqual([]);
});
