import { linkSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, tickless } from "../support/cli.js";

const TOOLS = `export default ({ random }) => {
  const draw = random("ids");
  let acks = 0;
  return { raise: { run: () => ({ id: draw() }) }, ack: { run: () => ++acks }, acks: { readOnly: true, run: () => ({ acks }) } };
};`;

const FILES = {
  "project/tools.js": TOOLS,
  "project/agent.js": `export default () => async ({ number, callTool }) => {
    if (number > 1) await callTool("ack");
    return "\\u001b[2J</script>";
  };`,
  "project/scenario.json": {
    start: "2026-03-02T09:00:00Z",
    end: "PT3H",
    agent: "./agent.js",
    prompt: "Go.",
    triggers: [
      { id: "alert", when: { type: "time", every: "PT1H", count: 2 }, actions: [{ type: "tool", tool: "raise" }] },
    ],
    expect: [{ id: "acks", after: "alert", call: { tool: "ack" }, within: "PT1M" }],
  },
};

const run = (cwd, out) => tickless(cwd, "run", "scenario.json", "--tools", "tools.js", "--seed", "3", "--out", out);

async function storedRun(files = {}) {
  const root = folderWith({ ...FILES, ...files });
  expect((await run(join(root, "project"), "run")).code).toBe(0);
  const record = join(root, "project/run/record.jsonl");
  return { root, record, text: readFileSync(record, "utf8") };
}

test("two frozen runs give the same bytes, wherever the scenario and the record are", async () => {
  const { text } = await storedRun();
  const elsewhere = folderWith(FILES);
  await run(join(elsewhere, "project"), "../deeper/down");
  expect(readFileSync(join(elsewhere, "deeper/down/record.jsonl"), "utf8")).toBe(text);
});

test("a run replays from another folder with its flags and without its agent, also after the project has moved", async () => {
  const { root } = await storedRun();
  rmSync(join(root, "project/agent.js"));
  expect(await tickless(root, "replay", "project/run")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/matches/),
  });
  renameSync(join(root, "project"), join(root, "moved"));
  expect((await tickless(root, "replay", "moved/run")).code).toBe(0);
});

test("a replay of a changed world exits with 1 and shows both entries, with escapes as text", async () => {
  const { root } = await storedRun();
  writeFileSync(join(root, "project/tools.js"), TOOLS.replace("++acks", '"\\u009b2J"'));
  const { code, stdout } = await tickless(root, "replay", "project/run");
  expect(code).toBe(1);
  expect(stdout).toMatch(/differs at line \d+.*\n.*"type":"result".*"value":1.*\n.*"value":"\\u009b2J"/);
  const { difference } = JSON.parse((await tickless(root, "replay", "project/run", "--json")).stdout);
  expect(difference).toMatchObject({
    recorded: { value: 1, at: "2026-03-02T10:00:00Z" },
    replayed: { value: "\u009b2J" },
  });
});

test("report grades a stored run against new expectations, with no scenario, and changes no record", async () => {
  const { root, record, text } = await storedRun({
    "patient.yaml": "- { id: waits, after: alert, call: { tool: ack }, not_before: PT5M, within: PT10M }",
  });
  rmSync(join(root, "project/scenario.json"));
  const { code, stdout } = await tickless(root, "report", "project/run", "--expect", "patient.yaml", "--json");
  expect(code).toBe(1);
  const early = { id: "waits", verdict: "early", off_by_seconds: -300 };
  expect(JSON.parse(stdout)).toMatchObject({ score: 0, verdicts: [early, early] });
  expect(readFileSync(join(root, "project/run/report.html"), "utf8")).toContain("waits");
  expect(readFileSync(record, "utf8")).toBe(text);
  expect(await tickless(root, "report", "project/run")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/acks +on_time/),
  });
});

test("report reads a new holds from the replayed world, unless the replay differs", async () => {
  const counts = (equals) => ({ id: `has-${equals}`, holds: { tool: "acks", extract: "acks", predicate: { equals } } });
  const { root } = await storedRun({ "holds.json": { expect: [counts(2), counts(5)] } });
  const report = () => tickless(root, "report", "project/run", "--expect", "holds.json", "--json");
  expect(JSON.parse((await report()).stdout).verdicts).toMatchObject([{ verdict: "kept" }, { verdict: "broken" }]);
  writeFileSync(join(root, "project/tools.js"), TOOLS.replace("acks = 0", "acks = 3"));
  expect(await report()).toMatchObject({ code: 2, stderr: expect.stringMatching(/replay differs at line/) });
});

test("report refuses an unknown trigger or tool, and both commands refuse a newer format", async () => {
  const { root, record, text } = await storedRun({
    "trigger.json": [{ id: "a", after: "alret", call: { tool: "ack" } }],
    "tool.json": [{ id: "a", call: { tool: "akc" } }],
  });
  const refused = (cause) => ({ code: 2, stderr: expect.stringMatching(cause) });
  expect(await tickless(root, "report", "project/run", "--expect", "trigger.json")).toMatchObject(refused(/"alret"/));
  expect(await tickless(root, "report", "project/run", "--expect", "tool.json")).toMatchObject(refused(/"akc"/));
  writeFileSync(record, text.replace('"format_version":1', '"format_version":2'));
  for (const command of ["report", "replay"]) {
    expect(await tickless(root, command, "project/run")).toMatchObject(refused(/format version 2/));
  }
});

test("a run that was killed can be reported and replayed, and does not pass", async () => {
  const agent =
    "export default () => ({ number, callTool }) => (number < 3 ? callTool('ack').then(String) : process.kill(process.pid, 'SIGKILL'));";
  const cwd = join(folderWith({ ...FILES, "project/agent.js": agent }), "project");
  expect((await run(cwd, "run")).code).toBe(null);
  const { stdout, stderr } = await tickless(cwd, "report", "run", "--json");
  expect(JSON.parse(stdout)).toMatchObject({ passed: false, verdicts: [{ verdict: "on_time" }, { verdict: "open" }] });
  expect(stderr).toMatch(/cut short/);
  expect((await tickless(cwd, "replay", "run")).code).toBe(0);
});

test("a replay of a run on a running clock says why it differs", async () => {
  const { root } = await storedRun({ "project/scenario.json": { ...FILES["project/scenario.json"], rate: 1 } });
  expect(await tickless(root, "replay", "project/run")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/clock was running/),
  });
});

test("report replaces the page whole, and names a page that it cannot write", async () => {
  const { root } = await storedRun();
  // A second name for the old file shows whether it was cut open and written over.
  linkSync(join(root, "project/run/report.html"), join(root, "old.html"));
  writeFileSync(join(root, "old.html"), "old");
  expect((await tickless(root, "report", "project/run")).code).toBe(0);
  expect(readFileSync(join(root, "old.html"), "utf8")).toBe("old");
  expect(readFileSync(join(root, "project/run/report.html"), "utf8")).toContain("acks");
  expect(await tickless(root, "report", "project/run", "--html", "no/such.html")).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/cannot write no\/such.html.*--html/),
  });
});
