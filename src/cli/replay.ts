import { type Command, InvalidArgumentError } from "commander";
import type { RecordEntry } from "../record/index.js";
import { EXIT } from "./exit-codes.js";
import { exitWhenFlushed, hostUserCode } from "./host.js";
import { count, paint, print, printJson, safe, warn } from "./terminal.js";

interface ReplayFlags {
  scenario?: string;
  stallSeconds?: number;
  json?: boolean;
}

export function defineReplay(program: Command): void {
  program
    .command("replay")
    .description("run a stored run again with its recorded turns, and show the first entry that differs")
    .argument("<dir>", "the run's folder")
    .option("--scenario <file>", "the scenario, if it is not where the run found it")
    .option(
      "--stall-seconds <seconds>",
      "how long a recorded turn waits for a missing entry (default: 5)",
      parseSeconds,
    )
    .option("--json", "print the result as JSON")
    .action((folder: string, flags: ReplayFlags) => replayRun(folder, flags).finally(exitWhenFlushed));
}

function parseSeconds(text: string): number {
  const seconds = Number(text);
  if (seconds > 0 && seconds <= 86_400) return seconds;
  throw new InvalidArgumentError("Expected a number of seconds, above 0 and at most 86400.");
}

async function replayRun(folder: string, { json, ...options }: ReplayFlags): Promise<void> {
  const [{ replay }, { formatEntry }] = await Promise.all([
    import("../scenario/replay.js"),
    import("../record/index.js"),
  ]);
  hostUserCode();
  const { difference, matched, isWhole } = await replay(folder, { ...options, warn });
  if (!isWhole) warn("the run was cut short, so it is replayed only as far as it got");
  const line = (entry: RecordEntry | null): string => (entry ? formatEntry(entry) : "null");

  if (json) {
    const shown = difference && {
      line: difference.line,
      recorded: JSON.parse(line(difference.recorded)),
      replayed: JSON.parse(line(difference.replayed)),
    };
    printJson({ matched, whole: isWhole, difference: shown });
  } else if (difference) {
    print(`${paint(["bold", "red"], "The replay differs")} at line ${difference.line} of the record.`);
    print(`  recorded: ${difference.recorded ? safe(line(difference.recorded)) : "(the record has ended)"}`);
    print(`  replayed: ${difference.replayed ? safe(line(difference.replayed)) : "(the replay has ended)"}`);
  } else {
    print(`${paint(["bold", "green"], "The replay matches")} the record: ${count(matched, "line")}.`);
  }
  process.exitCode = difference ? EXIT.unmet : EXIT.fine;
}
