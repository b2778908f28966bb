import { InputError } from "tickless";
import { expect, test, vi } from "vitest";
import {
  clockStep,
  idleAgent,
  logOf,
  mailAt,
  promptStep,
  run,
  START,
  sendingAgent,
  task,
  triggersStep,
  wakes,
} from "./worlds.js";

const deploy = (id, env_id = "mail") => ({ id, type: "deploy_env", env_id });
const rateStep = (id, rate, keys = {}) => ({
  id,
  type: "set_env_clock_rate",
  env_id: "mail",
  virtual_seconds_per_real_second: rate,
  ...keys,
});
const onSend = (keys = {}) => ({
  id: "thanks",
  when: { type: "action", tool: "send" },
  actions: [{ type: "tool", tool: "deliver", ...keys }],
});
const oneTurn = (keys = {}) => promptStep({ max_conversation_turns: 1, post_turn_hooks: null, ...keys });
const textsOf = ({ messages }) => messages.map(({ parts }) => parts[0].text);

test("each step writes its metadata", async () => {
  const script = [
    { id: "bye", when: { type: "env_trigger", env_id: "mail", trigger_id: "tuesday" }, actions: [{ type: "end" }] },
  ];
  const steps = [
    deploy("env"),
    clockStep(),
    triggersStep([mailAt("now", "PT0S"), mailAt("tuesday", "P1D")], { await_fired: ["now"] }),
    { id: "script", type: "register_agent_triggers", agent_name: "human_agent", triggers: script },
    { id: "checks", type: "configure_scheduled_checks", env_id: "mail", roles: ["default"], min_interval: "PT5M" },
    promptStep({ context_id: "week" }),
    rateStep("stop", 0),
  ];
  const { metadata, endReason, messages } = await run(task(steps), {}, { captureTriggerState: true });
  expect(endReason).toBe("agent_trigger_done");
  expect(messages[0].env_clock).toEqual([{ env_id: "mail", env_step_id: "env", virtual_time: START }]);
  expect(metadata).toMatchObject({
    clock_configurations: [
      { step_id: "clock", env_id: "mail", virtual_time: START, virtual_seconds_per_real_second: 0, skipped: [] },
      { step_id: "stop", env_id: "mail", virtual_time: "2026-03-03T08:00:00Z", virtual_seconds_per_real_second: 0 },
    ],
    env_trigger_registrations: [
      { step_id: "triggers", added: ["now", "tuesday"], executor_agent_name: null, awaited: ["now"] },
    ],
    agent_trigger_registrations: [{ step_id: "script", agent_name: "human_agent", added: ["bye"] }],
    scheduled_check_configurations: [{ step_id: "checks", roles: ["default"], max_active: 10, min_interval: "PT5M" }],
    a2a_conversations: { prompt: "week" },
    env_trigger_state: { mail: { statuses: { now: "fired", tuesday: "fired" } } },
  });
});

test("a clock held frozen through set-up starts at its armed time", async () => {
  const steps = [clockStep(), triggersStep([]), rateStep("start", 3600), oneTurn(), rateStep("stop", 0)];
  const [, start, stop] = (await run(task(steps))).metadata.clock_configurations;
  expect(start.virtual_time).toBe(START);
  expect(Date.parse(stop.virtual_time)).toBeGreaterThan(Date.parse(START));
});

test("two envs share one timeline", async () => {
  const steps = [
    clockStep(),
    clockStep({ id: "clock-2", env_id: "chat" }),
    triggersStep([mailAt("tuesday", "P1D")]),
    triggersStep([mailAt("thursday", "P3D")], { id: "triggers-2", env_id: "chat" }),
    promptStep(),
  ];
  const holds = { id: "has-mail", holds: { tool: "read", predicate: { regex: "tuesday" } } };
  const result = await run(task(steps, { expect: [holds] }));
  expect(wakes(result)).toEqual(["02T08:00", "03T08:00", "05T08:00"]);
  expect(result.messages.at(-1).env_clock.map(({ virtual_time }) => virtual_time)).toEqual(
    Array(2).fill("2026-03-05T08:00:00Z"),
  );
  expect(result.passed).toBe(true);
});

test("steps whose depends_on is met run side by side, each agent in its role", async () => {
  let arrived = 0;
  let bothArrived = () => {};
  const meeting = new Promise<void>((resolve) => {
    bothArrived = resolve;
  });
  const agent =
    ({ role }) =>
    async ({ callTool }) => {
      if (++arrived === 2) bothArrived();
      await meeting;
      await callTool("send");
      return role;
    };
  const desk = (name) => oneTurn({ id: name, agent_name: name, depends_on: ["triggers"] });
  const steps = [
    clockStep(),
    triggersStep([onSend()], { watch_roles: ["crew", "ops"] }),
    desk("a"),
    desk("b"),
    rateStep("stop", 0),
  ];
  const result = await run(task(steps, { agent, agents: { a: { role: "crew" } } }), { role: "b=ops" });
  expect(textsOf(result).sort()).toEqual(["Go.", "Go.", "crew", "ops"]);
  expect(result.entries.findLastIndex(({ write }) => write === "set_rate")).toBeGreaterThan(
    result.entries.findLastIndex(({ type }) => type === "conversation_end"),
  );
});

test("the clock does not move until a conversation that starts later has joined", async () => {
  const steps = [
    clockStep(),
    promptStep({ id: "a", agent_name: "a", depends_on: ["clock"] }),
    triggersStep([mailAt("tuesday", "P1D")], { depends_on: ["clock"] }),
    promptStep({ id: "b", agent_name: "b", depends_on: ["triggers"] }),
  ];
  const { conversations } = await run(task(steps));
  expect(conversations.map(wakes)).toEqual(Array(2).fill(["02T08:00", "03T08:00"]));
});

test("the clock does not move between the end of one conversation and the steps that follow it", async () => {
  const steps = [
    clockStep(),
    promptStep({ id: "a", agent_name: "a", depends_on: ["clock"] }),
    oneTurn({ id: "b", agent_name: "b", depends_on: ["clock"] }),
    triggersStep([mailAt("tuesday", "P1D")], { depends_on: ["b"] }),
  ];
  const slow = () => () => new Promise((resolve) => setImmediate(resolve, "Done."));
  const { conversations } = await run(task(steps, { agents: { b: { agent: slow } } }));
  expect(wakes(conversations.find(({ stepId }) => stepId === "a"))).toEqual(["02T08:00", "03T08:00"]);
});

test("env_step_id picks one of two deployments of an env", async () => {
  const steps = [deploy("one"), deploy("two"), clockStep(), rateStep("start", 60, { env_step_id: "two" })];
  const { entries } = await run(task(steps));
  expect(entries.filter(({ state }) => state?.virtual_seconds_per_real_second === 60)).toMatchObject([
    { env: "mail (two)" },
  ]);
});

test("a named executor and the unnamed one each get their instruction", async () => {
  const heard = [];
  const agent =
    ({ role }) =>
    ({ message }) =>
      String(heard.push(`${role}: ${message}`));
  const actions = [
    { type: "nl", executor: "bob", instruction: "First." },
    { type: "nl", instruction: "Second." },
  ];
  const keys = { executor_agent_name: "ann", executor_hours: { bob: { start: "10:00", end: "12:00" } } };
  const steps = [clockStep(), triggersStep([{ ...mailAt("ask", "PT0S"), actions }], keys), promptStep()];
  const result = await run(task(steps, { agents: { bob: { agent, role: "b" }, ann: { agent, role: "a" } } }));
  expect(heard).toEqual(["b: First.", "a: Second."]);
  expect(logOf(result, "fired")[0].virtual_time).toBe("2026-03-02T10:00:00Z");
});

test("a simulated user answers until it is done", async () => {
  const user =
    () =>
    ({ number }) =>
      JSON.stringify({ message: "More.", done: number === 2 });
  const steps = [promptStep({ post_turn_hooks: null, user_agent_name: "sam" })];
  const result = await run(task(steps, { agents: { sam: { agent: user } } }));
  expect(textsOf(result)).toEqual(["Go.", "Nothing to do.", "More.", "Nothing to do."]);
  expect(result.endReason).toBe("user_done");
});

test("a hook's name may be mapped to a module, and a prompt's <key> is filled in", async () => {
  const hook = (_turn, { reason }) => ({ end: reason });
  const post_turn_hooks = [{ file_artifact_id: "desk-hook", params: { reason: "shift_over" } }];
  const scenario = task([promptStep({ prompt: "Help <who> in <b>.", post_turn_hooks })], {
    hooks: { "desk-hook": hook },
  });
  const result = await run(scenario, { set: "who=Zoë" });
  expect([textsOf(result)[0], result.endReason]).toEqual(["Help Zoë in <b>.", "shift_over"]);
});

test("a failed step stops those after it, unless fail_task_on_error is false", async () => {
  const agents = { broken: { agent: () => () => Promise.reject(new Error("boom")) } };
  const steps = (keys) => [oneTurn({ id: "first", agent_name: "broken", ...keys }), oneTurn()];
  const strict = await run(task(steps({}), { agents }));
  expect(strict).toMatchObject({ endReason: "agent_failed", conversations: [{ stepId: "first" }] });

  const warn = vi.fn();
  const tolerant = await run(task(steps({ fail_task_on_error: false }), { agents }), {}, { warn });
  expect(tolerant).toMatchObject({ endReason: "max_turns", error: undefined });
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/"first".*boom/)]]);
});

test("await_fired fails its step at the time limit, before the agent is prompted", async () => {
  const steps = [
    clockStep(),
    triggersStep([mailAt("later", "P1D")], { await_fired: ["later"], await_timeout_seconds: 0.01 }),
    promptStep(),
  ];
  expect(await run(task(steps))).toMatchObject({ endReason: "step_failed", messages: [], passed: false });
});

test("a step of an unknown type is left out only when asked", async () => {
  const scenario = task([{ id: "agent", type: "deploy_agent" }, oneTurn(), { id: "judge", type: "rubric" }]);
  await expect(run(scenario)).rejects.toThrow(/"judge".*--skip-step rubric/);
  expect((await run(scenario, { skipStep: ["rubric"] })).messages).toHaveLength(2);
});

test("__proto__ serves as the id of a step, an env, an agent and a trigger", async () => {
  const name = "__proto__";
  const steps = [
    clockStep({ env_id: name }),
    triggersStep([mailAt(name, "P1D")], { env_id: name }),
    promptStep({ id: name, agent_name: name, context_id: "c" }),
  ];
  const result = await run(task(steps, { agents: { [name]: { agent: sendingAgent } } }));
  expect(textsOf(result).at(-1)).toBe("Sent.");
  expect(Object.entries(result.metadata.a2a_conversations)).toEqual([[name, "c"]]);
  expect(logOf(result, "fired")[0].trigger_id).toBe(name);
});

const askBob = triggersStep([{ ...onSend(), actions: [{ type: "nl", executor: "bob", instruction: "Do." }] }]);
const hookWith = (params) => ({ id: "second", post_turn_hooks: [{ file_artifact_id: "next-env-event", params }] });
const waitsFor = {
  id: "w",
  when: { type: "env_trigger", env_id: "mail", trigger_id: "ghost" },
  actions: [{ type: "end" }],
};

test.each([
  ["between_turns", [promptStep({ id: "second", between_turns: "x" })], /"second".*between_turns.*post_turn_hooks/],
  ["record_env_clock", [promptStep({ id: "second", record_env_clock: true })], /record_env_clock.*env_clock/],
  ["a bad hook parameter", [promptStep(hookWith({ end_time: "Friday" }))], /"second".*end_time.*Friday/],
  ["an unknown hook", [promptStep({ id: "second", post_turn_hooks: ["nope"] })], /"nope"/],
  [
    "both prompt and parts",
    [oneTurn({ id: "second", parts: [{ kind: "text", text: "Hi" }] })],
    /exactly one of prompt and parts/,
  ],
  [
    "several turns and no user",
    [promptStep({ id: "second", post_turn_hooks: [] })],
    /nothing plays the user "human_agent"/,
  ],
  ["a negative rate", [clockStep(), rateStep("r", -1)], /"r".*virtual_seconds_per_real_second.*-1/],
  ["a rate for an unarmed clock", [rateStep("r", 1)], /"r".*status 400/],
  ["an ambiguous env", [deploy("one"), deploy("two"), clockStep(), rateStep("r", 1)], /"r".*ambiguous.*env_step_id/],
  ["an env that is not deployed", [deploy("one", "chat"), clockStep()], /"clock".*"mail"/],
  [
    "a time in a skipped hour",
    [clockStep({ virtual_time: "2026-03-08T02:30:00", timezone: "America/New_York" })],
    /never happens/,
  ],
  ["an id used twice", [clockStep(), clockStep()], /two steps have the id "clock"/],
  ["an unknown dependency", [clockStep({ depends_on: ["x"] })], /depends_on names "x"/],
  ["a cycle", [clockStep({ depends_on: ["triggers"] }), triggersStep([])], /cycle/],
  ["await_fired on another step's trigger", [triggersStep([], { await_fired: ["x"] })], /await_fired names "x"/],
  [
    "one trigger id with two specs",
    [triggersStep([onSend()]), triggersStep([onSend({ as: "x" })], { id: "again" })],
    /"again".*"thanks"/,
  ],
  [
    "triggers that hear none of its agents",
    [triggersStep([onSend()], { watch_roles: ["solver"] })],
    /hear none of the agents.*solver/,
  ],
  ["an executor with no role", [askBob], /--role bob=ROLE/],
  [
    "an agent trigger on an unregistered trigger",
    [clockStep(), { id: "s", type: "register_agent_triggers", agent_name: "u", triggers: [waitsFor] }],
    /"ghost"/,
  ],
])("a task with %s is refused before the turn that comes ahead of it", async (_, steps, message) => {
  const agent = vi.fn(idleAgent);
  const scenario = task([oneTurn(), ...steps], { agent, agents: { bob: { agent } } });
  const error = await run(scenario).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
  expect(agent).not.toHaveBeenCalled();
});
