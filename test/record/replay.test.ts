import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Recorder, readRecord } from "tickless/record";
import { loadScenario, replay, runScenario } from "tickless/scenario";
import { expect, test } from "vitest";
import { folderWith } from "../support/cli.js";

const SLEEP = "const sleep = (ms = Math.random() * 6) => new Promise((resolve) => setTimeout(resolve, ms));";

const TOOLS = `${SLEEP}
  export default () => {
    let count = 0;
    return {
      note: { run: () => ++count },
      twice: { run: async (args, { callTool }) => [await callTool("note"), await callTool("note")] },
      quick: { run: async () => ++count },
      slow: { run: async () => { await sleep(15); return "done"; } },
    };
  };`;

/** No two runs of it are alike, as with a model. */
const ERRATIC = `${SLEEP}
  export default () => async ({ callTool }) => {
    await sleep();
    await callTool("note", { luck: Math.random() });
    await sleep();
    await Promise.all([callTool("twice"), callTool("unknown")]);
    return "Luck: " + Math.random();
  };`;

/** It never sleeps, so it races with everything else that goes through a promise. */
const RACING = `export default () => async ({ callTool }) => {
    await callTool("note");
    for (let step = 0; step < 4; step++) await (Math.random() < 0.5 ? callTool("quick") : null);
    return "Done.";
  };`;

const INSTANT = `export default () => async ({ callTool }) => { await callTool("note"); await callTool("note"); return "Done."; };`;

const start = "2026-03-02T09:00:00Z";
const hourly = (id, ...actions) => ({ id, when: { type: "time", every: "PT1H" }, actions });
const note = { type: "tool", tool: "note" };
const base = {
  start,
  end: "PT4H",
  tools: "./tools.js",
  agent: "./agent.js",
  prompt: "Go.",
  triggers: [hourly("tick", note)],
};

/** Records a run, and then takes away the agent's module. */
async function recordRun(scenario, files = {}, signal?) {
  const root = folderWith({ "tools.js": TOOLS, "agent.js": ERRATIC, "scenario.json": scenario, ...files });
  const [file, folder] = [join(root, "scenario.json"), join(root, "run")];
  const recorder = (header) => new Recorder({ ...header, folder });
  const result = await runScenario(await loadScenario(file), { recorder, signal });
  rmSync(join(root, "agent.js"));
  const again = (options = {}) => replay(folder, { scenario: file, stallSeconds: 30, ...options });
  return {
    ...result,
    file,
    folder,
    again,
    count: (type) => result.entries.filter((entry) => entry.type === type).length,
  };
}

async function expectToReplay(scenario, files = {}) {
  const run = await recordRun(scenario, files);
  expect(await run.again()).toEqual({ difference: null, matched: run.entries.length, isWhole: true });
  return run;
}

test("an erratic agent's run replays without it", async () => {
  const { count } = await expectToReplay({ ...base, expect: [{ id: "a", after: "tick", call: { tool: "twice" } }] });
  expect([count("message"), count("verdict")]).toEqual([10, 4]);
});

test.each(["PT10M", "measured"])("so does one with think_time %s", async (think_time) => {
  expect((await expectToReplay({ ...base, think_time })).count("think")).toBeGreaterThan(3);
});

test("so do calls that overlap, that a barrier holds, and that set off slow work", async () => {
  const slow = { type: "tool", tool: "slow" };
  const triggers = [
    hourly("tick"),
    {
      id: "held",
      when: { type: "action", tool: "twice", repeat: true },
      barrier: { at: "provoking_call" },
      actions: [slow],
    },
    { id: "loose", when: { type: "action", tool: "get_time", repeat: true }, actions: [slow, note] },
  ];
  const agent = `export default () => async ({ callTool }) => {
    await Promise.all([callTool("slow"), callTool("note")]);
    await callTool("twice");
    await callTool("get_time");
    return "Done.";
  };`;
  await expectToReplay({ ...base, triggers }, { "agent.js": agent });
});

test("so does an agent that lives in one turn with the wait tool", async () => {
  const agent = `export default () => async ({ callTool }) => {
    while ((await callTool("wait", { until: "PT" + (20 + Math.floor(Math.random() * 30)) + "M" })).value.woken_by !== "end") {
      await callTool("note");
    }
    return "Done.";
  };`;
  const triggers = [hourly("tick", { type: "notify", channel: "Bell", text: "Ding" })];
  const { count } = await expectToReplay(
    { ...base, triggers, wait_tool: true, wake: "notification" },
    { "agent.js": agent },
  );
  expect(count("wait")).toBeGreaterThan(4);
});

test.each([
  ["erratic", ERRATIC],
  ["instant", INSTANT],
  ["racing", RACING],
  ["failing", "export default () => () => { throw new Error('No.'); };"],
])("so do %s executors that overlap", async (_, executor) => {
  const asks = (name) => hourly(name, { type: "nl", executor: name, instruction: "Work." }, note);
  const executors = { ann: "./executor.js", bob: "./executor.js" };
  const triggers = [asks("ann"), asks("bob"), hourly("tick", { type: "tool", tool: "quick" })];
  const { count } = await expectToReplay({ ...base, executors, triggers }, { "executor.js": executor });
  expect(count("executor_result")).toBeGreaterThan(1);
});

test.each([
  ["erratic", ERRATIC, {}],
  ["instant", INSTANT, {}],
  ["racing", RACING, {}],
  ["thinking", ERRATIC, { think_time: "PT5M" }],
])("so do two %s agents at once, on two envs with the same tools", async (_, agent, more) => {
  const setUp = ["east", "west"].flatMap((env_id) => [
    { id: `${env_id}-clock`, type: "sync_env_clock", env_id, virtual_time: start, virtual_seconds_per_real_second: 0 },
    { id: `${env_id}-triggers`, type: "register_env_triggers", env_id, triggers: [hourly("tick", note)] },
  ]);
  const talks = ["one", "two"].map((id) => ({
    id,
    type: "prompt_agent",
    depends_on: ["west-triggers"],
    agent_name: id,
    prompt: "Go.",
    max_conversation_turns: 20,
    post_turn_hooks: [{ file_artifact_id: "next-env-event", params: { end_time: "PT4H" } }],
  }));
  const agents = { one: { module: "./agent.js" }, two: { module: "./west.js", role: "other" } };
  const scenario = { steps: [...setUp, ...talks], envs: { east: "./tools.js", west: "./tools.js" }, agents, ...more };
  const { entries } = await expectToReplay(scenario, {
    "agent.js": agent,
    "west.js": agent.replace('"note"', '"west__note"'),
  });
  expect(entries).toContainEqual(expect.objectContaining({ type: "call", env: "west", role: "other" }));
});

const WAITER = `${SLEEP}
  export default ({ name }) => async ({ callTool }) => {
    for (let step = 0; step < 3; step++) {
      await callTool("wait", { until: name === "one" ? "PT50M" : "PT20M" });
      await sleep();
      await callTool("note");
    }
    return "Done.";
  };`;

test.each([
  ["wait", WAITER, {}],
  ["wait and think", WAITER, { think_time: "PT7M" }],
  ["are measured", WAITER, { think_time: "measured" }],
])("so do two agents in one role that %s", async (_, agent, more) => {
  const clock = { id: "clock", type: "sync_env_clock", env_id: "env", virtual_time: start };
  const talk = (id) => ({ id, type: "prompt_agent", depends_on: ["clock"], agent_name: id, prompt: "Go." });
  const steps = [{ ...clock, virtual_seconds_per_real_second: 0 }, talk("one"), talk("two")];
  const scenario = { steps, tools: "./tools.js", agent: "./agent.js", wait_tool: true, ...more };
  expect((await expectToReplay(scenario, { "agent.js": agent })).count("call")).toBe(6);
});

test.each([
  ["user_done", "({ number }) => ({ message: 'Luck: ' + Math.random(), done: number === 3 })"],
  ["user_failed", "() => { throw new Error('No.'); }"],
])("so does a simulated user, ending in %s", async (reason, user) => {
  const files = { "user.js": `export default () => ${user};`, "ask.js": "export default (turn) => turn.askUser();" };
  const { endReason } = await expectToReplay({ ...base, user: "./user.js", post_turn_hooks: ["./ask.js"] }, files);
  expect(endReason).toBe(reason);
});

test.each([
  ["agent_failed", "throw new Error('No.')"],
  ["agent_invalid_reply", "return 7"],
  ["agent_timeout", "await new Promise(() => {})"],
])("so does a run that ended in %s", async (reason, fault) => {
  const agent = `export default () => async ({ number, callTool }) => { await callTool("note"); if (number === 2) ${fault}; return "Fine."; };`;
  const { endReason } = await expectToReplay({ ...base, timeout_seconds: 1 }, { "agent.js": agent });
  expect(endReason).toBe(reason);
});

test("a changed scenario is reported at the first entry that differs", async () => {
  const { file, entries, again } = await recordRun(base);
  writeFileSync(file, JSON.stringify({ ...base, triggers: [hourly("tick", { ...note, args: { changed: true } })] }));
  const line = entries.findIndex(({ type }) => type === "action_call") + 1;
  expect((await again()).difference).toMatchObject({
    line,
    recorded: entries[line - 1],
    replayed: { args: { changed: true } },
  });
});

test("a world that no longer makes an entry that a turn waits for does not hang", async () => {
  const reacts = (tool) => [
    { id: "echo", when: { type: "action", tool }, barrier: { at: "provoking_call" }, actions: [note] },
  ];
  const { file, again } = await recordRun({ ...base, triggers: reacts("note") }, { "agent.js": INSTANT });
  writeFileSync(file, JSON.stringify({ ...base, triggers: reacts("slow") }));
  const { difference } = await again({ stallSeconds: 0.05 });
  expect(difference).toMatchObject({ recorded: { entry: { kind: "detected" } }, replayed: { type: "call" } });
});

test("a tool that is only slow is not taken for a stall", async () => {
  const held = { type: "action", tool: "slow" };
  const triggers = [
    { id: "held", when: held, barrier: { at: "provoking_call" }, actions: [{ type: "tool", tool: "slow" }] },
  ];
  const agent = INSTANT.replace('"note"', '"slow"');
  const { again } = await recordRun({ ...base, triggers }, { "agent.js": agent });
  expect((await again({ stallSeconds: 0.005 })).difference).toBe(null);
});

test("a record that was cut at any line replays as far as it goes", async () => {
  const { folder, again } = await recordRun({ ...base, end: "PT1H" }, { "agent.js": INSTANT });
  const file = join(folder, "record.jsonl");
  const lines = readFileSync(file, "utf8").trimEnd().split("\n");
  for (let length = 1; length < lines.length; length++) {
    writeFileSync(file, `${lines.slice(0, length).join("\n")}\n{"type":"mess`);
    expect(await again()).toEqual({ difference: null, matched: length, isWhole: false });
  }
});

test("an interrupted run replays up to the interruption", async () => {
  const files = { "agent.js": "export default () => ({ number }) => (number < 3 ? 'Fine.' : new Promise(() => {}));" };
  const { folder, endReason, again } = await recordRun(base, files, AbortSignal.timeout(1000));
  expect(endReason).toBe("interrupted");
  expect(await again()).toMatchObject({ difference: null, isWhole: false });
  expect([...readRecord(folder)].at(-1)).toMatchObject({ type: "end", reason: "interrupted" });
});

const verdictsOf = ({ verdicts }) => verdicts.map(({ verdict }) => verdict);

/** An event at this time, with a call, a reply and a state that tell whether the agent reacted to it. */
const lastEvent = (at, within) => ({
  ...base,
  triggers: [{ id: "last", when: { type: "time", at }, actions: [{ type: "tool", tool: "slow" }] }],
  expect: [
    { id: "call", after: "last", call: { tool: "note" }, within },
    { id: "reply", after: "last", reply: { equals: "Noted." }, within },
    { id: "untouched", holds: { tool: "note", predicate: { equals: "1" } } },
  ],
});

test.each([
  ["PT3H55M", "PT15M", ["open", "open", "kept"]],
  ["PT3H55M", "PT1M", ["missed", "missed", "kept"]],
  ["PT3H40M0.000001S", "PT20M", ["open", "open", "kept"]],
  ["PT3H40M", "PT20M", ["on_time", "on_time", "broken"]],
])(
  "20 minutes of thinking from %s of 4 hours, with %s to react, gives %j and replays",
  async (at, within, verdicts) => {
    const agent = `export default () => ({ number, callTool }) => number === 1 ? "Ready." : callTool("note").then(() => "Noted.");`;
    const run = await expectToReplay({ ...lastEvent(at, within), think_time: "PT20M" }, { "agent.js": agent });
    expect(verdictsOf(run)).toEqual(verdicts);
  },
);

test("a measured turn that runs past the end has its call refused and its reply kept ungraded, and replays", async () => {
  const agent = `${SLEEP}
    export default () => async ({ number, callTool }) => {
      if (number === 1) return "Ready.";
      await sleep(5);
      return (await callTool("note")).failure === "refused" ? "Noted." : "The call went through.";
    };`;
  const scenario = { ...lastEvent("PT3H59M59.999S", "PT1M"), think_time: "measured" };
  const run = await expectToReplay(scenario, { "agent.js": agent });
  expect([run.endReason, ...verdictsOf(run)]).toEqual(["end_time", "open", "open", "kept"]);
  expect(run.entries.findLast(({ type }) => type === "message")).toMatchObject({
    parts: [{ text: "Noted." }],
    unsent: true,
  });
});

test("two agents that think past the end side by side are both stopped there, and replay", async () => {
  const clock = { id: "clock", type: "sync_env_clock", env_id: "env", virtual_time: start };
  const talk = (id) => ({ id, type: "prompt_agent", depends_on: ["clock"], agent_name: id, prompt: "Go." });
  const steps = [{ ...clock, virtual_seconds_per_real_second: 0 }, talk("one"), talk("two")];
  const run = await expectToReplay({
    steps,
    tools: "./tools.js",
    agent: "./agent.js",
    end: "PT5M",
    think_time: "PT7M",
  });
  expect([run.count("call"), ...run.conversations.map(({ endReason }) => endReason)]).toEqual([
    0,
    "end_time",
    "end_time",
  ]);
});
