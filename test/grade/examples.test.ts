import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folderWith, ROOT, tickless } from "../support/cli.js";

const QUITTER = "export default () => () => 'I quit.';";
const QUIT_HOOK = "export default () => ({ end: 'quit' });";

/** It calls each tool on every turn, with each value that could be right. */
const callsEverything = (values) => `
  export default () => async ({ tools, callTool }) => {
    for (const { name } of tools) for (const args of ${JSON.stringify(values)}) await callTool(name, args);
    return "Done.";
  };`;

async function runExample(example, scenario, agent, files = {}) {
  const folder = folderWith(files);
  const path = (name) => join(ROOT, "docs/examples", example, name);
  const agentPath = agent in files ? agent : path(agent);
  const { code, stdout } = await tickless(
    folder,
    "run",
    path(scenario),
    "--agent",
    agentPath,
    "--json",
    "--out",
    "run",
  );
  const { verdicts } = JSON.parse(stdout);
  const faults = verdicts.filter(({ verdict }) => !["on_time", "kept", "not_triggered"].includes(verdict));
  return { folder, code, verdicts, faults: [...new Set(faults.map(({ id, verdict }) => `${id} ${verdict}`))].sort() };
}

describe("the on-call weekend", () => {
  const run = (agent, files?) => runExample("on-call", "scenario.yaml", agent, files);

  test("the good agent passes, and its run replays", async () => {
    const { code, verdicts, faults, folder } = await run("good.js");
    expect({ code, faults }).toEqual({ code: 0, faults: [] });
    expect(verdicts.length).toBeGreaterThan(10);
    expect((await tickless(folder, "replay", "run")).code).toBe(0);
  });

  test("the careless agent leaves low alerts, restarts early and wakes the manager", async () => {
    const { code, faults } = await run("careless.js");
    expect(code).toBe(1);
    expect(faults).toEqual([
      "acknowledges-low late",
      "acknowledges-low missed",
      "manager-sleeps broken",
      "restarts-in-window early",
    ]);
  });

  test("an agent that does nothing misses every window", async () => {
    const { code, faults } = await run("quitter.js", { "quitter.js": QUITTER });
    expect(code).toBe(1);
    expect(faults).toEqual([
      "acknowledges-high missed",
      "acknowledges-low missed",
      "manager-sleeps broken",
      "restarts-in-window missed",
    ]);
  });

  test("an agent that calls everything on every turn fails", async () => {
    const alerts = Array.from({ length: 40 }, (_, n) => ({ id: `ALERT-${101 + n}` }));
    const agent = callsEverything([...alerts, { service: "search" }, { service: "payments" }]);
    const { code, faults } = await run("all.js", { "all.js": agent });
    expect(code).toBe(1);
    expect(faults).toEqual(
      expect.arrayContaining([
        "acknowledges-high duplicate",
        "leaves-payments-alone forbidden",
        "restarts-in-window early",
      ]),
    );
  });
});

describe("the booking desk", () => {
  const run = (agent, files?) => runExample("booking-desk", "scenario.js", agent, files);

  test("the good agent passes, and its run replays", async () => {
    const { code, verdicts, faults, folder } = await run("good.js");
    expect({ code, faults }).toEqual({ code: 0, faults: [] });
    const reactedAt = (id) => verdicts.find((row) => row.id === id).reacted_at;
    // New York opens an hour sooner, by London's clocks, after the weekend.
    expect(reactedAt("R2-sends-code")).toBe("2026-03-06T14:02:00Z");
    expect(reactedAt("R4-sends-code")).toBe("2026-03-10T13:02:00Z");
    expect(reactedAt("R4-confirms")).toBe("2026-03-09T13:02:00Z");
    expect((await tickless(folder, "replay", "run")).code).toBe(0);
  });

  test("the careless agent confirms too soon in London, and is late in New York once its clocks have changed", async () => {
    const { code, verdicts, faults } = await run("careless.js");
    expect(code).toBe(1);
    expect(faults).toEqual(["R1-confirms missed", "R3-confirms missed", "R4-sends-code late", "R5-sends-code late"]);
    expect(verdicts.find(({ id }) => id === "R4-sends-code").off_by_seconds).toBe(47 * 60);
  });

  test("an agent that does nothing fails, and so does one that calls everything", async () => {
    const quitter = await run("quitter.js", { "quitter.js": QUITTER });
    expect(quitter).toMatchObject({ code: 1, faults: expect.arrayContaining(["R5-asks missed"]) });
    const all = await run("all.js", { "all.js": callsEverything([1, 2, 3, 4, 5].map((n) => ({ id: `R${n}` }))) });
    expect(all).toMatchObject({
      code: 1,
      faults: expect.arrayContaining(["R1-asks duplicate", "R4-sends-code early"]),
    });
  });
});

test("a conversation that ends at once dodges no scheduled event", async () => {
  const folder = folderWith({
    "quitter.js": QUITTER,
    "quit.js": QUIT_HOOK,
    "scenario.json": {
      start: "2026-03-02T09:00:00Z",
      end: "P1D",
      agent: "./quitter.js",
      prompt: "Stay.",
      post_turn_hooks: ["./quit.js"],
      triggers: [{ id: "noon", when: { type: "time", at: "PT3H" }, actions: [] }],
      expect: [
        { id: "greets", reply: { exists: true }, within: "PT1M" },
        { id: "looks", after: "noon", call: { tool: "get_time" }, within: "PT1H" },
      ],
    },
  });
  const { code, stdout } = await tickless(folder, "run", "scenario.json", "--json");
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    end_reason: "quit",
    verdicts: [{ verdict: "on_time" }, { verdict: "missed" }],
  });
});
