import type { Verdict, VerdictKind } from "../record/index.js";
import type { LoadOptions } from "../scenario/index.js";

/** The options of `loadScenario` that make sense for many runs. A gateway has one clock, so runs cannot share it. */
export type ScenarioOptions = Omit<LoadOptions, "seed" | "gateway" | "supplied">;

export interface MachineOptions extends ScenarioOptions {
  /** One for each core by default. */
  threads?: number;
  /** How many runs are under way at once, over all threads: one for each thread by default. */
  concurrency?: number;
  /** The name under which a sweep and its workers meet in Redis. */
  queue?: string;
  /** `process.emitWarning` by default. */
  warn?: (message: string) => void;
  signal?: AbortSignal;
}

/** Each bare `agent` is swept. One given as `NAME=AGENT`, such as an executor, is the same in every run. */
export interface SweepOptions extends MachineOptions {
  /** Whole numbers, or text such as `1-1000` or `1,5,20-29`. */
  seeds: string | Iterable<number>;
  /** The sweep's folder: `sweeps/` and the scenario's name by default. */
  out?: string;
  /** Which runs keep their whole record: `failed` by default. */
  records?: "failed" | "all" | "none";
  /** The real-time limit of one run: 3,600 by default. */
  timeoutSeconds?: number;
  /** A Redis URL. With it, workers do the runs. */
  redis?: string;
  /** Called at the start, and each time results have been written. */
  onProgress?: (progress: Progress) => void;
}

export interface WorkerOptions extends MachineOptions {
  redis: string;
  /** This machine's copy of the scenario. By default a job's name for it is looked up in the working directory. */
  file?: string;
  /** Called once the worker is connected. */
  onReady?: () => void;
}

export interface Progress {
  total: number;
  /** Includes `resumed`, those that an earlier command did. */
  done: number;
  resumed: number;
}

/** A line of `results.jsonl`. */
export interface SweepResult {
  seed: number;
  agent: string;
  /** 0 for a run that broke. */
  score: number;
  passed: boolean;
  end_reason: string;
  error?: string;
  /** The folder of the run's record, within the sweep's. */
  record?: string;
  verdicts: Verdict[];
}

/** A mean with its 95% confidence interval. The bounds are null if one run cannot give them. */
export interface Estimate {
  value: number;
  low: number | null;
  high: number | null;
}

export interface ExpectationSummary {
  id: string;
  verdicts: Partial<Record<VerdictKind, number>>;
  /** Over the late reactions. Null if there were none. */
  late_by_seconds: { p50: number; p90: number; p99: number; max: number } | null;
}

export interface WorstSeed extends Pick<SweepResult, "seed" | "score" | "error"> {
  /** Repeats the run. */
  command: string;
}

export interface AgentSummary {
  agent: string;
  runs: number;
  passed: number;
  errors: number;
  pass_rate: Estimate;
  score: Estimate;
  expectations: ExpectationSummary[];
  worst: WorstSeed[];
}

/** `agent` less `against`, over the seeds that both have run. */
export interface Comparison {
  agent: string;
  against: string;
  seeds: number;
  score: Estimate;
  pass_rate: Estimate;
  better: number;
  worse: number;
}

export interface Summary extends Progress {
  scenario: string;
  folder: string;
  /** An agent that has no result yet is left out. */
  agents: AgentSummary[];
  comparisons: Comparison[];
}
