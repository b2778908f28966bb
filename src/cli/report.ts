import { writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Command } from "commander";
import type { HeaderEntry } from "../record/index.js";
import { replaceFile } from "../record/replace-file.js";
import { messageOf } from "../time/errors.js";
import { EXIT } from "./exit-codes.js";
import { exitWhenFlushed, hostUserCode } from "./host.js";
import { note, print, printJson, warn } from "./terminal.js";

interface ReportFlags {
  expect?: string;
  scenario?: string;
  html?: string;
  json?: boolean;
}

export function defineReport(program: Command): void {
  program
    .command("report")
    .description("grade a stored run and draw its timeline, leaving its record as it is")
    .argument("<dir>", "the run's folder")
    .option("--expect <file>", "a file of expectations, in place of the run's own")
    .option("--scenario <file>", "for a new holds: the scenario, if it is not where the run found it")
    .option("--html <file>", "where to write the page (default: report.html in the run's folder)")
    .option("--json", "print the verdicts as JSON")
    .action((folder: string, flags: ReportFlags) => report(folder, flags).finally(exitWhenFlushed));
}

async function report(folder: string, { expect, scenario, html, json }: ReportFlags): Promise<void> {
  const [{ gradeStored }, { recordPath }, { renderTimeline, TIMELINE_FILE, timeZoneOf }, { verdictTable }] =
    await Promise.all([
      import("../scenario/replay-grade.js"),
      import("../record/index.js"),
      import("../report/index.js"),
      import("./verdicts.js"),
    ]);
  const { loadExpectations } = await import("../scenario/expectations-file.js");
  hostUserCode();
  const expectations = expect === undefined ? undefined : await loadExpectations(expect);
  const { entries, ...grade } = await gradeStored(folder, expectations, { scenario, warn });
  const end = entries.find((entry) => entry.type === "end");
  if (!end) warn("the run was cut short, so its verdicts stop at its last entry and earn no score");
  else if (end.error !== undefined) warn(`the run broke, so it does not pass: ${end.error}`);

  const { verdicts, score, passed } = grade;
  if (json) printJson({ end_reason: end?.reason ?? null, verdicts, score, passed });
  else print(verdictTable(grade, timeZoneOf(entries)));

  const page = html ?? join(dirname(recordPath(folder)), TIMELINE_FILE);
  const title = expect && `${(entries[0] as HeaderEntry).name ?? "Run"}, graded by ${basename(expect)}`;
  const text = renderTimeline(entries, { grade, title, expect: expectations?.source });
  try {
    // What `--html` names may be a pipe or a link, which must not be replaced.
    (html === undefined ? replaceFile : writeFileSync)(page, text);
  } catch (error) {
    throw new Error(`cannot write ${page}: ${messageOf(error)}. Name another place with --html`);
  }
  note(`Timeline: ${page}`);
  process.exitCode = passed ? EXIT.fine : EXIT.unmet;
}
