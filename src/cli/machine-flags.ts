// What `sweep` and `worker` share.
import { type Command, InvalidArgumentError } from "commander";
import { addScenarioFlags } from "./flags.js";

export function parseNumber(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Expected a positive number.");
}

export function addMachineFlags(command: Command): Command {
  command
    .option("--threads <n>", "worker threads (default: one for each core)", parseNumber)
    .option("--concurrency <n>", "runs under way at once, for agents that wait (default: one a thread)", parseNumber)
    .option("--queue <name>", "keeps apart sweeps and workers that share a Redis (default: tickless)");
  // Runs cannot share a gateway's clock, so that flag is only ever refused.
  addScenarioFlags(command)
    .options.find(({ long }) => long === "--gateway")
    ?.hideHelp();
  return command;
}
