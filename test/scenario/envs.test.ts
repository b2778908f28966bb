import { join } from "node:path";
import { Simulation } from "tickless";
import { serveControlPort } from "tickless/http";
import { loadScenario } from "tickless/scenario";
import { expect, onTestFinished, test } from "vitest";
import { folderWith, ROOT } from "../support/cli.js";
import {
  clockStep,
  mailAt,
  mailTools,
  promptStep,
  run,
  sendingAgent,
  task,
  triggersStep,
  wakes,
  week,
} from "./worlds.js";

async function gateway() {
  const simulation = new Simulation({ tools: mailTools });
  const { url, close } = await serveControlPort(simulation);
  onTestFinished(close);
  return { url, simulation };
}

const expectations = [
  { id: "sends", after: "thursday", call: { tool: "send" }, within: "PT1H", allow_repeats: true },
  { id: "has-mail", holds: { tool: "read", predicate: { regex: "thursday" } } },
  { id: "hidden", holds: { tool: "deliver", extract: "id", predicate: { equals: 3 } } },
];

test.each([1, 9])("a run of up to %i turns behind a gateway is graded as one in process is", async (max_turns) => {
  const { url, simulation } = await gateway();
  const scenario = week({ agent: sendingAgent, expect: expectations, max_turns });
  const [local, remote] = [await run(scenario), await run(scenario, { gateway: url })];
  expect(remote.verdicts).toEqual(local.verdicts);
  expect(remote.verdicts.map(({ verdict }) => verdict)).toEqual([
    max_turns === 1 ? "missed" : "on_time",
    "kept",
    "kept",
  ]);
  expect(remote.messages).toEqual(local.messages);
  expect(simulation.clockState()).toMatchObject({ t0: "2026-03-02T08:00:00Z", virtual_time: "2026-03-06T08:00:00Z" });
});

test("an env behind a gateway shares a timeline with one in process", async () => {
  const { url } = await gateway();
  const chat = { env_id: "chat" };
  const steps = [
    clockStep(),
    clockStep({ id: "clock-2", ...chat }),
    triggersStep([mailAt("tuesday", "P1D")]),
    triggersStep([mailAt("thursday", "P3D")], { id: "triggers-2", ...chat }),
    promptStep(),
  ];
  expect(wakes(await run(task(steps, { envs: { chat: { gateway: url } } })))).toEqual([
    "02T08:00",
    "03T08:00",
    "05T08:00",
  ]);
});

test("a trigger that names a tool which the gateway lacks is refused before any write", async () => {
  const { url, simulation } = await gateway();
  const typo = { ...mailAt("typo", "P1D"), actions: [{ type: "tool", tool: "delivr" }] };
  await expect(run(week({ triggers: [typo] }), { gateway: url })).rejects.toThrow(/"typo".*"delivr"/);
  expect(simulation.clockState()).toEqual({ armed: false });
});

test("an MCP server's tools stand beside a module's", async () => {
  const server = join(ROOT, "node_modules/@modelcontextprotocol/server-memory/dist/index.js");
  const mcp = `MEMORY_FILE_PATH="${join(folderWith(), "memory.json")}" "${process.execPath}" "${server}"`;
  const entities = [{ name: "Pick-up", entityType: "event", observations: [] }];
  const note = { ...mailAt("note", "P2D"), actions: [{ type: "tool", tool: "create_entities", args: { entities } }] };
  const holds = { id: "noted", holds: { tool: "read_graph", predicate: { regex: "Pick-up" } } };
  const result = await run(week({ triggers: [mailAt("mail", "P1D"), note], expect: [holds] }), { mcp });
  expect(result.verdicts).toMatchObject([{ verdict: "kept" }]);
});

test("paths in a file count from it, those in flags from the working directory, and all are listed", async () => {
  const module = "export default () => ({});";
  const cwd = folderWith({
    "a/scenario.json": { steps: "task.json", tools: "tools.js", agent: "unused.js", verifier: "verifier.js" },
    "a/task.json": [promptStep({ post_turn_hooks: ["mine"] })],
    ...Object.fromEntries(["a/tools.js", "a/verifier.js", "agent.js", "hook.js"].map((name) => [name, module])),
    "expect.yaml": "expect: []",
  });
  const flags = { cwd, agent: "agent.js", hook: "mine=hook.js", expect: "expect.yaml", role: "nobody=x" };
  const { files, warnings } = await loadScenario("a/scenario.json", flags);
  const names = ["a/scenario.json", "a/task.json", "a/tools.js", "a/verifier.js", "agent.js", "expect.yaml", "hook.js"];
  expect(files.toSorted()).toEqual(names.map((name) => join(cwd, name)));
  expect(warnings).toEqual(['--role "nobody" matches nothing in the scenario']);
});
