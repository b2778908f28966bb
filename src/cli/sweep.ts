import type { Command } from "commander";
import { exitWhenFlushed } from "./host.js";
import { addMachineFlags, parseNumber } from "./machine-flags.js";
import type { SweepFlags } from "./sweep-action.js";

export function defineSweep(program: Command): void {
  const command = program
    .command("sweep")
    .description("run agents on many seeds and sum up their scores; the same command again resumes")
    .argument("<file>", "a scenario: YAML, JSON or a module")
    .requiredOption("--seeds <seeds>", "such as 1-1000, or 1,5,20-29")
    .option(
      "--agent <agent...>",
      "the agents to compare (default: the scenario's); NAME=AGENT is the same in every run",
    )
    .option("--out <dir>", "the sweep's folder (default: sweeps/ and the scenario's name)")
    .option("--records <which>", "the runs that keep their whole record: failed, all or none (default: failed)")
    .option("--timeout <seconds>", "the real-time limit of one run (default: 3600)", parseNumber)
    .option("--redis <url>", "have `tickless worker` processes do the runs")
    .option("--json", "print the summary as JSON");
  addMachineFlags(command).action(async (file: string, flags: SweepFlags) => {
    const { runSweep } = await import("./sweep-action.js");
    await runSweep(file, flags).finally(exitWhenFlushed);
  });
}
