import { join, relative } from "node:path";
import { countInWords } from "../report/words.js";
import { FILES } from "../sweep/folder.js";
import { runsInWords, type SummaryCell, summaryTables } from "../sweep/summary-tables.js";
import { sweep } from "../sweep/sweep.js";
import type { Summary, SweepOptions } from "../sweep/types.js";
import { EXIT } from "./exit-codes.js";
import { interruption } from "./host.js";
import { ProgressBar } from "./progress-bar.js";
import { clip, note, paint, print, printJson, safe, table, warn } from "./terminal.js";

export type SweepFlags = SweepOptions & { timeout?: number; json?: boolean };

const CELL_LENGTH = 160;

function cellText(cell: SummaryCell): string {
  if (typeof cell === "string") return clip(cell, CELL_LENGTH);
  if ("command" in cell) return cell.command;
  if ("rate" in cell) return cell.text;
  return Object.entries(cell.verdicts)
    .sort(([, a], [, b]) => b - a)
    .map(([kind, total]) => `${countInWords(total)} ${kind}`)
    .join(", ");
}

function printSummary(summary: Summary): void {
  print(safe(`${summary.scenario}: ${runsInWords(summary)}`));
  for (const { title, heading, rows } of summaryTables(summary)) {
    const cells = rows.map((row) => row.map(cellText));
    print(`\n${paint("bold", safe(title))}\n${table(heading, cells)}`);
  }
}

function exitCodeOf({ agents, done, total }: Summary): number {
  if (done < total || agents.some(({ errors }) => errors > 0)) return EXIT.broken;
  return agents.every(({ passed, runs }) => passed === runs) ? EXIT.fine : EXIT.unmet;
}

export async function runSweep(file: string, { timeout, json, ...flags }: SweepFlags): Promise<void> {
  const bar = new ProgressBar();
  const summary = await sweep(file, {
    ...flags,
    timeoutSeconds: timeout,
    signal: interruption(),
    onProgress: (progress) => bar.update(progress),
    warn: (message) => {
      bar.clear();
      warn(message);
    },
  }).finally(() => bar.clear());
  if (json) printJson(summary);
  else printSummary(summary);
  if (summary.done < summary.total) warn("the sweep was stopped. The same command resumes it");
  note(`\nSummary: ${join(flags.out ?? relative(".", summary.folder), FILES.page)}`);
  process.exitCode = exitCodeOf(summary);
}
