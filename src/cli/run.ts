import type { Command } from "commander";
import { addScenarioFlags, collect, parseSeed } from "./flags.js";
import { exitWhenFlushed, hostUserCode } from "./host.js";
import type { RunFlags } from "./run-action.js";

export function defineRun(program: Command): void {
  const command = program
    .command("run")
    .description("run an agent through a scenario, record the run and grade it")
    .argument("<file>", "a scenario: YAML, JSON or a module")
    .option("--agent <[name=]agent>", "a module, an A2A URL, cmd:COMMAND or openai:MODEL", collect)
    .option("--seed <n>", "replaces the scenario's seed", parseSeed)
    .option("--out <dir>", "a new folder for the record and the report (default: one under runs/)")
    .option("--json", "print the end reason, the messages and the verdicts as JSON");
  addScenarioFlags(command).action(async (file: string, flags: RunFlags) => {
    hostUserCode();
    const { run } = await import("./run-action.js");
    await run(file, flags).finally(exitWhenFlushed);
  });
}
