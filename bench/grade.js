// Grading: large records of several shapes, a small one, and the record's file.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compileExpectations, grade } from "../dist/grade/index.js";
import { Recorder, readRecord } from "../dist/record/index.js";
import { Simulation } from "../dist/runtime/index.js";
import { median, printTable } from "./support/measure.js";

const ENTRIES_FOR_EACH_WINDOW = 10;

/** A real run: an alert each minute, and an agent that looks around and acknowledges the alert before. */
async function record(windows) {
  const recorder = new Recorder();
  const tools = { raise: { run: (args) => args }, look: { run: () => "ok" }, ack: { run: () => "ok" } };
  const sim = new Simulation({ tools, listeners: [recorder.listener()] });
  sim.setTime("2026-03-02T09:00:00Z");
  const actions = [{ type: "tool", tool: "raise", args: { id: "A-${fire.number}" } }];
  sim.register({ triggers: [{ id: "alert", when: { type: "time", every: "PT1M" }, actions }] });
  for (let number = 1; number <= windows; number++) {
    await sim.runFor("PT1M");
    await sim.callTool("ack", { id: `A-${number - 1}`, team: "ops" });
    while (recorder.entries.length < number * ENTRIES_FOR_EACH_WINDOW) await sim.callTool("look");
  }
  recorder.add({ type: "end", at: sim.now, reason: "end_time" });
  return recorder.entries;
}

const any = { tool: "ack" };
const own = { tool: "ack", where: { team: { equals: "ops" }, id: { equals: "${anchor.results[0].id}" } } };
const hours = { start: "09:00", end: "17:00", time_zone: "America/New_York" };
const afterAlert = (fields) => () => [{ id: "acks", after: "alert", ...fields }];

const SHAPES = {
  "each alert paired by its id": afterAlert({ call: own, within: "PT15M" }),
  "all overlapping, no upper bound": afterAlert({ call: any }),
  "all overlapping, many early": afterAlert({ call: any, not_before: "P2D", within: "P100D" }),
  "within working hours": afterAlert({ call: own, within: { working: "PT4H", hours } }),
  "never, all overlapping": afterAlert({ never: any, not_before: "P2D" }),
  "an expectation for each window": (windows) =>
    Array.from({ length: windows }, (_, n) => ({
      id: `e${n}`,
      call: { tool: "ack", where: { id: { equals: `A-${n}` } } },
    })),
};

function milliseconds(work, rounds = 3) {
  const times = Array.from({ length: rounds }, () => {
    const start = performance.now();
    work();
    return performance.now() - start;
  });
  return median(times);
}

const [small, large] = [await record(10_000), await record(100_000)];

const rows = Object.entries(SHAPES).map(([shape, expect]) => {
  const time = (entries, windows) => {
    const expectations = compileExpectations(expect(windows));
    return milliseconds(() => grade(entries, expectations));
  };
  const [smallMs, largeMs] = [time(small, 10_000), time(large, 100_000)];
  return {
    shape,
    "10,000 windows (ms)": smallMs.toFixed(0),
    "100,000 (ms)": largeMs.toFixed(0),
    ratio: (largeMs / smallMs).toFixed(1),
  };
});
printTable(`Grading ${small.length} and ${large.length} entries in memory`, rows);

const paired = compileExpectations(SHAPES["each alert paired by its id"]());
const episode = await record(10);
const root = mkdtempSync(join(tmpdir(), "tickless-bench-"));
const writeMs = milliseconds(() => {
  const recorder = new Recorder({ folder: root });
  for (const entry of large.slice(1)) recorder.add(entry);
  recorder.close();
}, 1);
const readMs = milliseconds(() => grade(readRecord(root), paired), 1);
rmSync(root, { recursive: true });
const episodeMs = milliseconds(() => {
  for (let round = 0; round < 10_000; round++) grade(episode, paired);
});
printTable("A record's file, and a small record", [
  { work: `write ${large.length} entries`, time: `${writeMs.toFixed(0)} ms` },
  { work: "read and grade them", time: `${readMs.toFixed(0)} ms` },
  { work: `grade ${episode.length} entries with 10 windows`, time: `${(episodeMs / 10).toFixed(1)} µs` },
]);
