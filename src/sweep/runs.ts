// What passes between a sweep and whatever does its runs.
import type { ScenarioOptions, SweepOptions, SweepResult } from "./types.js";

export const RECORDS = ["failed", "all", "none"] as const;

/** The longest that a timer can wait. */
export const MAX_TIMEOUT_SECONDS = 2_147_483;

/** All that a thread needs in order to load the scenario. */
export interface Setup {
  /** Counts from `options.cwd`, as every path does. */
  file: string;
  options: ScenarioOptions & { cwd: string };
  /** Those that are swept. With none, the scenario's own is the only one. */
  agents: string[];
  records: NonNullable<SweepOptions["records"]>;
  timeoutSeconds: number;
}

export interface Run {
  /** An index into the setup's agents. */
  agent: number;
  seed: number;
}

export interface Outcome extends Run {
  result: Omit<SweepResult, "seed" | "agent" | "record">;
  /** The text of `record.jsonl`, if it is to be kept. */
  record?: string;
}

export interface Workload {
  /** The same each time the sweep is resumed. */
  id: string;
  runs: Iterator<Run>;
  /** When it returns, the outcomes are on disk. */
  deliver(outcomes: Outcome[]): void;
  signal: AbortSignal;
}

/** Does every run and delivers its outcome once. It rejects as soon as the signal aborts. */
export type Backend = (workload: Workload) => Promise<void>;

export function brokenOutcome({ agent, seed }: Run, reason: string, error: string): Outcome {
  return { agent, seed, result: { score: 0, passed: false, end_reason: reason, error, verdicts: [] } };
}
