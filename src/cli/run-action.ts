import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type RecordEntry, Recorder, type RecorderOptions } from "../record/index.js";
import { renderTimeline, TIMELINE_FILE } from "../report/index.js";
import { spanInWords } from "../report/words.js";
import { type LoadOptions, loadScenario, type RunResult, runScenario } from "../scenario/index.js";
import { writeOrigin } from "../scenario/replay-origin.js";
import { storableOptions } from "../scenario/secrets.js";
import { MILLISECOND, messageOf } from "../time/index.js";
import { EXIT } from "./exit-codes.js";
import { interruption, onCrash } from "./host.js";
import { shortTime } from "./local-time.js";
import { MemoryWatch } from "./memory-watch.js";
import { ProgressLine } from "./progress.js";
import { newRunFolder } from "./run-folder.js";
import { Story } from "./story.js";
import { count, note, paint, print, printError, printJson, safe, warn } from "./terminal.js";
import { verdictTable } from "./verdicts.js";

export interface RunFlags extends LoadOptions {
  out?: string;
  json?: boolean;
}

/** Tells the story as the record is written. */
class TellingRecorder extends Recorder {
  listen: ((entry: RecordEntry) => void) | undefined;

  override add(entry: RecordEntry): void {
    super.add(entry);
    this.listen?.(entry);
  }
}

export async function run(file: string, { out, json, ...options }: RunFlags): Promise<void> {
  const scenario = await loadScenario(file, options);
  for (const warning of scenario.warnings) warn(warning);

  const story = new Story();
  const progress = new ProgressLine();
  const stop = new AbortController();
  const memory = new MemoryWatch(stop);
  let folder = "";
  const recorder = (header: RecorderOptions): Recorder => {
    folder = out ?? newRunFolder(file);
    const telling = new TellingRecorder({ ...header, folder });
    writeOrigin(folder, file, storableOptions(options));
    if (!json) print(`${paint("bold", safe(file))}, seed ${scenario.seed}`);
    telling.listen = (entry) => {
      if (!json && !story.isFull) progress.clear();
      if (!json) story.tell(entry);
      memory.noteEntry();
      progress.note(entry.at, entry.type === "message" && entry.role === "user");
    };
    return telling;
  };

  const startedMs = performance.now();
  const signal = interruption(stop);
  onCrash((error) => stop.abort(error));
  const result = await runScenario(scenario, { recorder, signal, warn, captureTriggerState: true });
  progress.clear();
  if (json) printJson({ end_reason: result.endReason, messages: result.messages, verdicts: result.verdicts });
  else printOutcome(result, story, performance.now() - startedMs);

  if (result.error) printError(`the run ended as ${result.endReason}: ${result.error.message}`);
  process.exitCode = result.error ? EXIT.broken : result.passed ? EXIT.fine : EXIT.unmet;
  if (result.endReason !== "record_failed" && !memory.isFull) writeFiles(folder, result);
}

function printOutcome(result: RunResult, story: Story, realMs: number): void {
  if (story.untold > 0) print(paint("dim", `\n… and ${count(story.untold, "more line")}, which the report shows.`));
  const turns = result.conversations.reduce((total, conversation) => total + conversation.turns, 0);
  const start = result.entries.find(({ at }) => at !== null)?.at ?? null;
  const end = result.entries.at(-1)?.at ?? null;
  const real = realMs < 1000 ? `${Math.ceil(realMs)} ms` : spanInWords(realMs * MILLISECOND);
  const simulated = start === null || end === null ? "" : ` and ${spanInWords(end - start)} of simulated time`;
  const when = end === null ? "" : ` on ${shortTime(end, story.zone)} ${story.zone}`;
  print(`\nEnded${when} (${safe(result.endReason)}): ${count(turns, "turn")}${simulated} in ${real}.`);
  if (result.verdicts.length > 0) print(`\n${verdictTable(result, story.zone)}`);
}

function writeFiles(folder: string, result: RunResult): void {
  const report = join(folder, TIMELINE_FILE);
  const isGraded = result.entries.at(-1)?.type === "score";
  try {
    writeFileSync(join(folder, "metadata.json"), `${JSON.stringify(result.metadata, null, 2)}\n`, { flag: "wx" });
    writeFileSync(report, renderTimeline(result.entries, { grade: isGraded ? result : null }), { flag: "wx" });
  } catch (error) {
    throw new Error(`cannot finish ${folder}: ${messageOf(error)}. The record that is there still opens`);
  }
  note(`Report: ${report}`);
}
