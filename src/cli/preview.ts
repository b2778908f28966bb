import type { Command } from "commander";
import { addScenarioFlags, parseSeed } from "./flags.js";
import { exitWhenFlushed, hostUserCode, keepPaceWithReader } from "./host.js";
import type { PreviewFlags } from "./preview-action.js";

export function definePreview(program: Command): void {
  const command = program
    .command("preview")
    .description("check a scenario, and show what its world will do with no agent")
    .argument("<file>", "a scenario: YAML, JSON or a module")
    .option("--until <time>", "an instant, or a duration from the start (default: the scenario's end, or 30 days)")
    .option("--seed <n>", "replaces the scenario's seed", parseSeed)
    .option("--html [path]", "also draw the timeline, in this file or folder (default: report.html)")
    .option("--json", "print the whole firing log, one entry a line");
  addScenarioFlags(command).action(async (file: string, flags: PreviewFlags) => {
    hostUserCode();
    keepPaceWithReader();
    const { preview } = await import("./preview-action.js");
    await preview(file, flags).finally(exitWhenFlushed);
  });
}
