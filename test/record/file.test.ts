import { spawnSync } from "node:child_process";
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { InputError, Simulation } from "tickless";
import { Recorder, readRecord } from "tickless/record";
import { afterEach, beforeEach, expect, test } from "vitest";

let folder = "";
let file = "";

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "tickless-record-"));
  file = join(folder, "record.jsonl");
});

afterEach(() => rmSync(folder, { recursive: true }));

async function recordRun(text = "héllo\n\u2028🙂") {
  const recorder = new Recorder({ folder, keep: true, seed: 7 });
  const sim = new Simulation({ tools: { echo: { run: (args) => args } }, listeners: [recorder.listener("mail")] });
  sim.setTime("2026-03-02T09:00:00Z");
  const actions = [{ type: "tool", tool: "echo", args: { text } }];
  sim.register({ triggers: [{ id: "tick", when: { type: "time", every: "PT1.000001S", count: 2 }, actions }] });
  await sim.runUntil("PT1H");
  await sim.callTool("echo", JSON.parse('{"__proto__": 1}'));
  recorder.close();
  return recorder.entries;
}

const rewrite = (change) => writeFileSync(file, change(readFileSync(file, "utf8")));

test("a record reads back as it was kept, and its file gives instants as text", async () => {
  const entries = await recordRun();
  expect([...readRecord(folder)]).toEqual(entries);
  expect(entries[0]).toMatchObject({ type: "header", format_version: 1, seed: 7, tzdata_version: process.versions.tz });
  expect(readFileSync(file, "utf8")).toContain('{"type":"log","at":"2026-03-02T09:00:01.000001Z","env":"mail"');
});

test("long lines of wide characters survive being read in chunks", async () => {
  const entries = await recordRun("é🙂".repeat(40_000));
  expect([...readRecord(file)]).toEqual(entries);
});

test("a record cut at any byte opens up to its last whole line", async () => {
  const entries = await recordRun();
  const bytes = readFileSync(file);
  for (let length = bytes.indexOf("\n") + 1; length < bytes.length; length += 13) {
    writeFileSync(file, bytes.subarray(0, length));
    // A line is whole once its last brace is there.
    const whole = bytes.subarray(0, length + 1).filter((byte) => byte === 10).length;
    expect([...readRecord(folder)]).toEqual(entries.slice(0, whole));
  }
});

test("a record that an editor has saved reads the same", async () => {
  const entries = await recordRun("plain");
  rewrite((text) => `\uFEFF${text.trimEnd().replaceAll("\n", "\r\n")}`);
  expect([...readRecord(folder)]).toEqual(entries);
});

test.each([
  ["a newer format", () => '{"format_version":2,"kind":"unheard of"}\n', /format version 2, which is newer/],
  ["a line that is not JSON", (text) => text.replace(/\n.{9}/, "\n"), /record\.jsonl, line 2: it is damaged/],
  ["a wrong field", (text) => text.replace('"call":1,', '"call":"one",'), /line \d+.*call should be a number/],
  ["a wrong instant", (text) => text.replace('"at":"2026-03-02', '"at":"2026-02-30'), /line 2.*2026-02-30/],
  ["no header", (text) => text.slice(text.indexOf("\n") + 1), /does not start with a header/],
  ["nothing", () => "", /no header/],
])("a record with %s is refused, with the cause", async (_, change, cause) => {
  await recordRun();
  rewrite(change);
  expect(() => [...readRecord(folder)]).toThrow(InputError);
  expect(() => [...readRecord(folder)]).toThrow(cause);
});

test("a folder with no record is refused by its path", () => {
  expect(() => [...readRecord(folder)]).toThrow(/cannot read the record .*record\.jsonl/);
});

test("a folder that holds anything is refused and left alone", () => {
  appendFileSync(file, "precious");
  expect(() => new Recorder({ folder })).toThrow(/not empty/);
  expect(readFileSync(file, "utf8")).toBe("precious");
});

const SIMULATE = `
  import { Simulation } from "tickless";
  import { Recorder } from "tickless/record";
  const recorder = new Recorder({ folder: process.env.FOLDER });
  let count = 0;
  const run = () => void (++count === Number(process.env.KILL_AT) && process.kill(process.pid, "SIGKILL"));
  const sim = new Simulation({ tools: { work: { run } }, listeners: [recorder.listener()] });
  sim.setTime("2026-03-02T09:00:00Z");
  sim.register({ triggers: [{ id: "tick", when: { type: "time", every: "PT1M" }, actions: [{ type: "tool", tool: "work" }] }] });
  await sim.runUntil("P1D").catch((error) => console.log(error.message));
`;

const simulate = (limit, env) =>
  spawnSync("sh", ["-c", `${limit} exec "$0" --input-type=module -e "$1"`, process.execPath, SIMULATE], {
    encoding: "utf8",
    env: { ...process.env, FOLDER: folder, ...env },
  });

const fires = () => [...readRecord(folder)].filter(({ entry }) => entry?.kind === "fired").length;

test("a kill in the middle of a tight loop loses no entry", () => {
  expect(simulate("", { KILL_AT: "30" }).signal).toBe("SIGKILL");
  expect(fires()).toBe(29);
});

test("a file that can grow no more ends the run with a clear error, and still opens", () => {
  expect(simulate("ulimit -f 32;").stdout).toMatch(/cannot write .*record\.jsonl: .*still opens/);
  expect(fires()).toBeGreaterThan(5);
});
