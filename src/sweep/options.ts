import { availableParallelism } from "node:os";
import { basename, dirname, extname, join, resolve } from "node:path";
import { InputError, quote } from "../time/errors.js";
import { listOf, splitAssignment } from "./naming.js";
import { MAX_TIMEOUT_SECONDS, RECORDS, type Setup } from "./runs.js";
import type { MachineOptions, SweepOptions } from "./types.js";

const MAX_THREADS = 256;
const MAX_CONCURRENCY = 10_000;
const DEFAULT_TIMEOUT_SECONDS = 3600;

export const NO_GATEWAY = "each run of a sweep needs a world of its own, so no env may be a gateway";

export interface Capacity {
  threads: number;
  concurrency: number;
}

function checkCount(name: string, value: number, most: number): void {
  if (Number.isInteger(value) && value >= 1 && value <= most) return;
  throw new InputError(`${name}: expected a whole number from 1 to ${most}, not ${quote(value)}`);
}

export function capacityOf(options: MachineOptions): Capacity {
  const { threads = Math.min(availableParallelism(), MAX_THREADS), concurrency = threads } = options;
  checkCount("threads", threads, MAX_THREADS);
  checkCount("concurrency", concurrency, MAX_CONCURRENCY);
  return { threads: Math.min(threads, concurrency), concurrency };
}

/** A thousand runs may each have the same thing to say, so each warning is given once. */
export function warnerOf({
  warn = (message) => process.emitWarning(message),
}: MachineOptions): (message: string) => void {
  const given = new Set<string>();
  return (message) => {
    if (!given.has(message)) warn(message);
    given.add(message);
  };
}

export function setupFrom(file: string, options: SweepOptions): Setup {
  const { records = "failed", timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = options;
  const { cwd = ".", tools, mcp, role, hook, set, expect, skipStep, thinkTime, waitTool } = options;
  const given = listOf(options.agent);
  if (![file, ...given].every((value) => typeof value === "string")) {
    throw new InputError(
      "each thread loads the scenario and the agents for itself, so a sweep takes them by their paths",
    );
  }
  if ("gateway" in options) throw new InputError(NO_GATEWAY);
  if (!RECORDS.includes(records)) throw new InputError(`records: expected failed, all or none, not ${quote(records)}`);
  if (!(timeoutSeconds > 0 && timeoutSeconds <= MAX_TIMEOUT_SECONDS)) {
    throw new InputError(
      `timeout: expected seconds, above 0 and at most ${MAX_TIMEOUT_SECONDS}, not ${quote(timeoutSeconds)}`,
    );
  }
  const agents = given.filter((value) => splitAssignment(value).name === null);
  const agent = given.filter((value) => !agents.includes(value));
  return {
    file,
    options: { cwd: resolve(cwd), agent, tools, mcp, role, hook, set, expect, skipStep, thinkTime, waitTool },
    agents,
    records,
    timeoutSeconds,
  };
}

/** The same for the same command, so that it resumes. A file called `scenario` goes by its folder's name. */
export function defaultFolder({ file, options }: Setup): string {
  const name = basename(file, extname(file));
  return join("sweeps", name === "scenario" ? basename(dirname(resolve(options.cwd, file))) : name);
}
