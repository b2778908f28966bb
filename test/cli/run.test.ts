import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { readRecord } from "tickless/record";
import { expect, onTestFinished, test, vi } from "vitest";
import { folderWith, outcomeOf, ROOT, startTickless, tickless } from "../support/cli.js";

const INBOX_WEEK = join(ROOT, "docs/examples/inbox-week/scenario.yaml");
const agentThat = (body) => ({ "agent.js": `export default () => async ({ number }) => { ${body} };` });
const runWith = (cwd, ...flags) => tickless(cwd, "run", INBOX_WEEK, "--agent", "agent.js", ...flags);

test("the inbox week passes, tells who did what and when, and leaves a record and a report", async () => {
  const cwd = folderWith();
  const { code, stdout } = await tickless(cwd, "run", INBOX_WEEK);
  expect(code).toBe(0);
  expect(stdout).toMatch(/Tue 3 Mar 2026\n(.*\n)*? +09:00:00 +pickup +deliver_email/);
  expect(stdout).toMatch(/11:00:00 +school-reply +deliver_email/);
  expect(stdout).toMatch(/late-fee +is cancelled by pay_invoice/);
  expect(stdout).toMatch(/confirms-pickup +on_time[\s\S]*Passed/);
  const [name] = readdirSync(join(cwd, "runs"));
  expect(readdirSync(join(cwd, "runs", name))).toEqual(["metadata.json", "origin.json", "record.jsonl", "report.html"]);
});

test("two runs with one seed give the same bytes, and neither overwrites a folder", async () => {
  const cwd = folderWith();
  const run = (out) => tickless(cwd, "run", INBOX_WEEK, "--seed", "7", "--json", "--out", out);
  const [first, second] = await Promise.all([run("a"), run("b/c")]);
  expect(Object.keys(JSON.parse(first.stdout))).toEqual(["end_reason", "messages", "verdicts"]);
  expect(second.stdout).toBe(first.stdout);
  expect(await run("a")).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("overwrites nothing") });
  expect(readFileSync(join(cwd, "a/record.jsonl"), "utf8")).toBe(readFileSync(join(cwd, "b/c/record.jsonl"), "utf8"));
});

test("an unmet expectation exits with 1, and what an agent logs or leaves open does no harm", async () => {
  const cwd = folderWith({
    ...agentThat('console.log("thinking"); setInterval(() => {}, 1000); return "No.";'),
    "expect.yaml": "- { id: pays, after: invoice, call: { tool: pay_invoice }, within: PT1H }",
  });
  const { code, stdout, stderr } = await runWith(cwd, "--expect", "expect.yaml", "--json");
  expect(code).toBe(1);
  expect(JSON.parse(stdout).verdicts).toMatchObject([{ id: "pays", verdict: "missed" }]);
  expect(stderr).toContain("thinking");
});

test("an agent that fails exits with 3, and its terminal escapes stay text", async () => {
  const escapes = String.raw`\u001b]0;title\u0007\u009b2J\u202e`;
  const cwd = folderWith(agentThat(`if (number === 2) throw new Error("${escapes}"); return "${escapes}";`));
  const [told, json] = await Promise.all([runWith(cwd), runWith(cwd, "--json")]);
  expect(told).toMatchObject({
    code: 3,
    stdout: expect.stringContaining(escapes),
    stderr: expect.stringContaining(escapes),
  });
  expect(told.stdout + told.stderr + json.stdout).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  expect(JSON.parse(json.stdout)).toMatchObject({ end_reason: "agent_failed", messages: { length: 3 } });
  expect(JSON.parse(json.stdout).messages[1].parts[0].text).toBe(JSON.parse(`"${escapes}"`));
});

test("Ctrl-C keeps every turn so far", async () => {
  const cwd = folderWith(agentThat('if (number < 3) return "OK."; console.log("stuck"); await new Promise(() => {});'));
  const child = startTickless(cwd, "run", INBOX_WEEK, "--agent", "agent.js", "--json", "--out", "out");
  const outcome = outcomeOf(child);
  await once(child.stderr, "data");
  child.kill("SIGINT");
  const { code, stdout } = await outcome;
  expect(code).toBe(3);
  expect(JSON.parse(stdout)).toMatchObject({ end_reason: "interrupted", messages: { length: 5 } });
  expect([...readRecord(join(cwd, "out"))].filter(({ type }) => type === "message")).toHaveLength(5);
  expect(existsSync(join(cwd, "out/report.html"))).toBe(true);
});

test("a run whose reader has gone still finishes its files", async () => {
  const cwd = folderWith();
  const child = startTickless(cwd, "run", INBOX_WEEK, "--out", "out");
  child.stdout.destroy();
  expect(await outcomeOf(child)).toMatchObject({ code: 0, stderr: `Report: ${join("out", "report.html")}\n` });
});

test("bad input gets one message and exit code 2, and leaves no folder", async () => {
  const trigger = { id: "tick", when: { type: "time", every: "P1M" }, actions: [] };
  const cwd = folderWith({ "bad.json": { start: "2026-03-02T08:00:00Z", prompt: "Go.", triggers: [trigger] } });
  const { code, stdout, stderr } = await tickless(cwd, "run", "bad.json");
  expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
  expect(stderr).toMatch(/^error: bad\.json: .*"tick".*when\.every.*P1M.*\n$/);
  expect((await tickless(cwd, "run", "bad.json", "--seed", "x")).code).toBe(2);
  expect(existsSync(join(cwd, "runs"))).toBe(false);
});

test("init writes a starter that passes, and overwrites nothing", async () => {
  const cwd = folderWith({ "package.json": { type: "commonjs" }, "taken/agent.mjs": "mine" });
  expect((await tickless(cwd, "init")).code).toBe(0);
  expect(await tickless(cwd, "run", "scenario.yaml")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Passed"),
  });
  const [, schema] = /\$schema=(.*)/.exec(readFileSync(join(cwd, "scenario.yaml"), "utf8"));
  expect(existsSync(join(cwd, schema))).toBe(true);

  expect(await tickless(cwd, "init", "taken")).toMatchObject({ code: 2, stderr: expect.stringContaining("agent.mjs") });
  expect(readdirSync(join(cwd, "taken"))).toEqual(["agent.mjs"]);
});

test.each([
  ["throws outside its turn", 'Promise.reject(new Error("stray")); await new Promise(() => {});', /stray/],
  ["sets off a hook that stalls", 'return "OK.";', /nothing is left to settle/],
])("an agent that %s ends the run, and every turn so far is kept", async (_, body, cause) => {
  const cwd = folderWith({
    ...agentThat(body),
    "hook.js": "export default () => new Promise(() => {});",
    "a.json": { start: "2026-03-02T08:00:00Z", prompt: "Go.", agent: "./agent.js", post_turn_hooks: ["./hook.js"] },
  });
  const { code, stdout, stderr } = await tickless(cwd, "run", "a.json", "--json", "--out", "out");
  expect([code, JSON.parse(stdout).end_reason, stderr]).toEqual([3, "interrupted", expect.stringMatching(cause)]);
  expect(existsSync(join(cwd, "out/report.html"))).toBe(true);
});

test.each([
  ["never finishes loading", "agent.js", 3, /nothing is left to settle/],
  ["has a path through a file", "agent.js/more.js", 2, /does not exist/],
])("a module that %s is named as the cause", async (_, agent, code, cause) => {
  const cwd = folderWith({ "agent.js": "await new Promise(() => {});" });
  const outcome = await tickless(cwd, "run", INBOX_WEEK, "--agent", agent);
  expect(outcome).toMatchObject({ code, stderr: expect.stringMatching(cause) });
});

test("a record that outgrows memory ends a run with the cause, while a preview stays flat", async () => {
  vi.stubEnv("NODE_OPTIONS", "--max-old-space-size=96");
  onTestFinished(() => void vi.unstubAllEnvs());
  const triggers = [{ id: "tick", when: { type: "time", every: "PT1S" }, actions: [] }];
  const scenario = { start: "2026-03-02T08:00:00Z", end: "P30D", wake: "notification", prompt: "Go.", triggers };
  const cwd = folderWith({
    ...agentThat('return "OK.";'),
    "a.json": { ...scenario, agent: "./agent.js", expect: [{ id: "answers", reply: { exists: true } }] },
  });
  const outgrown = { code: 3, stderr: expect.stringContaining("outgrown memory") };
  expect(await tickless(cwd, "run", "a.json", "--json")).toMatchObject(outgrown);
  expect(await tickless(cwd, "preview", "a.json", "--until", "P3D")).toMatchObject({ code: 0 });
}, 60_000);
