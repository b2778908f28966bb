import { readFileSync } from "node:fs";
import { join } from "node:path";
import { compileExpectations, grade, gradeEntries } from "tickless/grade";
import { formatEntry, readRecord } from "tickless/record";
import { expect, test } from "vitest";
import { ROOT } from "../support/cli.js";

// The careless agent's on-call weekend, as format 1 first wrote it. Never write it again: add another beside it.
const FILE = join(ROOT, "test/fixtures/stored/record-v1.jsonl");

test("a stored record of format 1 opens whole", () => {
  expect([...readRecord(FILE)].map(formatEntry)).toEqual(readFileSync(FILE, "utf8").trimEnd().split("\n"));
});

test("it gets the grade that it got when it was written", () => {
  const entries = [...readRecord(FILE)];
  const graded = grade(entries, compileExpectations(entries[0].expect));
  expect(gradeEntries(graded, entries.at(-1).at)).toEqual(
    entries.filter(({ type }) => type === "verdict" || type === "score"),
  );
  expect(graded.score).toBe(6 / 16);
});
