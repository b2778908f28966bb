import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { gradeStored } from "tickless/scenario";
import { expect, test } from "vitest";
import { renderTimeline } from "../../src/report/index.js";
import { folderWith, ROOT } from "../../test/support/cli.js";
import { runs } from "../settings.js";
import { damage, damaged, orRefused, REFUSED } from "./damage.js";

const stored = readFileSync(join(ROOT, "test/fixtures/stored/record-v1.jsonl"), "utf8");
const LINES = stored
  .trimEnd()
  .split("\n")
  .map((line) => JSON.parse(line));

test("a damaged record is refused, or else is graded and drawn", async () => {
  const file = join(folderWith(), "record.jsonl");
  const refusals = new Set();
  const property = fc.asyncProperty(damage, async (change) => {
    const lines = damaged(LINES, change).map((line) => JSON.stringify(line));
    writeFileSync(file, `${lines.join("\n")}\n`);
    const grade = await orRefused(() => gradeStored(file));
    refusals.add(grade === REFUSED);
    if (grade !== REFUSED) await orRefused(() => renderTimeline(grade.entries, { grade }));
  });
  await fc.assert(property, runs(200));
  expect(refusals.size).toBe(2);
});
