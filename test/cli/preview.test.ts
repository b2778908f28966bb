import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, outcomeOf, ROOT, startTickless, tickless } from "../support/cli.js";

const INBOX_WEEK = join(ROOT, "docs/examples/inbox-week/scenario.yaml");
const ticking = (end) => ({
  "ticks.json": {
    start: "2026-03-02T08:00:00Z",
    end,
    triggers: [{ id: "tick", when: { type: "time", every: "PT1S" }, actions: [] }],
  },
});

test("preview tells what the world will do, and draws it when asked", async () => {
  const cwd = folderWith();
  const { code, stdout } = await tickless(cwd, "preview", INBOX_WEEK, "--html");
  expect(code).toBe(0);
  expect(stdout).toMatch(/14:00:00 +late-fee +deliver_email/);
  expect(stdout).toMatch(/school-reply +a call to send_email/);
  expect(stdout).toContain("cannot be missed");
  expect(readFileSync(join(cwd, "report.html"), "utf8")).toContain("late-fee");
});

test("with --json it prints the whole firing log, also past what the state keeps", async () => {
  const { code, stdout } = await tickless(
    folderWith(ticking("P1D")),
    "preview",
    "ticks.json",
    "--json",
    "--until",
    "PT2H",
  );
  const log = stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(code).toBe(0);
  expect(log.every(({ seq }, index) => seq === index + 1)).toBe(true);
  expect(log.at(-1)).toMatchObject({ kind: "fired", fire_count: 7200, virtual_time: "2026-03-02T10:00:00Z" });
});

test("a reader that stops early ends a long preview without an error", async () => {
  const child = startTickless(folderWith(ticking("P999D")), "preview", "ticks.json", "--json");
  const outcome = outcomeOf(child);
  await once(child.stdout, "data");
  child.stdout.destroy();
  expect(await outcome).toMatchObject({ code: 0, stderr: "" });
});

test("a scenario module is given the seed, and warnings go to standard error", async () => {
  const module = `export default ({ seed }) => ({
    start: "2026-03-02T08:00:00Z",
    triggers: [{ id: "far", when: { type: "time", at: "P" + seed + "D" }, actions: [] }],
  });`;
  const { stdout, stderr } = await tickless(
    folderWith({ "world.js": module }),
    "preview",
    "world.js",
    "--seed",
    "40",
    "--json",
  );
  expect(JSON.parse(stdout)).toMatchObject({ kind: "added", trigger_id: "far" });
  expect(stderr).toMatch(/^warning: trigger "far" cannot fire.*2026-04-11/);
});
