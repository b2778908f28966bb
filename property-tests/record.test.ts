import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { InputError } from "tickless";
import { compileExpectations, grade } from "tickless/grade";
import { readRecord } from "tickless/record";
import { expect, test } from "vitest";
import { folderWith, ROOT } from "../test/support/cli.js";

const LINES = readFileSync(join(ROOT, "test/fixtures/stored/record-v1.jsonl"), "utf8").trimEnd().split("\n");

/** Follows the choices down into a value, and puts junk where they end. */
function spoil(value, [choice, ...choices], junk) {
  if (choice === undefined || typeof value !== "object" || value === null) return junk;
  const keys = Object.keys(value);
  const key = keys[choice % keys.length];
  return key === undefined ? junk : Object.assign(value, { [key]: spoil(value[key], choices, junk) });
}

test("a record with any one value damaged is graded or refused, and never crashes the grader", () => {
  const file = join(folderWith(), "record.jsonl");
  const junk = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom(undefined, null, "", "9999-01-01T00:00:00Z", 1e308),
  );
  const outcomes = new Set();
  const damage = fc.property(
    fc.nat(LINES.length - 1),
    fc.array(fc.nat(), { maxLength: 3 }),
    junk,
    (line, choices, value) => {
      writeFileSync(
        file,
        `${LINES.with(line, JSON.stringify(spoil(JSON.parse(LINES[line]), choices, value))).join("\n")}\n`,
      );
      try {
        const entries = [...readRecord(file)];
        expect(grade(entries, compileExpectations(entries[0].expect)).score).toBeLessThanOrEqual(1);
        outcomes.add("graded");
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        outcomes.add("refused");
      }
    },
  );
  fc.assert(damage, { seed: 5, numRuns: 500 });
  expect(outcomes.size).toBe(2);
});
