import type { Command } from "commander";
import type { WorkerOptions } from "../sweep/index.js";
import { exitWhenFlushed, interruption } from "./host.js";
import { addMachineFlags } from "./machine-flags.js";
import { note, warn } from "./terminal.js";

export function defineWorker(program: Command): void {
  const command = program
    .command("worker")
    .description("do the runs of `sweep --redis`, from this machine's copy of the scenario")
    .argument("[file]", "the copy (default: the sweep's file, looked up in the working directory)")
    .requiredOption("--redis <url>", "the Redis that the sweep uses")
    .option("--agent <agent...>", "each of the sweep's agents that is not a module in this folder");
  addMachineFlags(command).action(async (file: string | undefined, flags: WorkerOptions) => {
    const { work } = await import("../sweep/worker.js");
    const onReady = (): void => note("The worker is ready for jobs.");
    await work({ ...flags, file, warn, onReady, signal: interruption() }).finally(exitWhenFlushed);
  });
}
