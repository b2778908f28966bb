import { getOrAdd } from "../grade/maps.js";
import type { Seeds } from "./seeds.js";
import { meanEstimate, percentile, rateEstimate } from "./statistics.js";
import type { AgentSummary, Comparison, ExpectationSummary, SweepResult } from "./types.js";

const WORST_KEPT = 5;

interface ExpectationTally {
  verdicts: ExpectationSummary["verdicts"];
  lateSeconds: number[];
}

function expectationSummary([id, { verdicts, lateSeconds }]: [string, ExpectationTally]): ExpectationSummary {
  const sorted = Float64Array.from(lateSeconds).sort();
  const at = (percent: number): number => percentile(sorted, percent);
  return {
    id,
    verdicts,
    late_by_seconds: sorted.length > 0 ? { p50: at(50), p90: at(90), p99: at(99), max: at(100) } : null,
  };
}

function worstFirst(a: SweepResult, b: SweepResult): number {
  return Number(b.error !== undefined) - Number(a.error !== undefined) || a.score - b.score || a.seed - b.seed;
}

/** What one agent's results add up to. It keeps a number for each run and for each late reaction, and no more. */
export class Tally {
  readonly agent: string;
  runs = 0;
  private readonly seeds: Seeds;
  /** By the seed's index, and NaN until it has run. */
  private readonly scores: Float64Array;
  private readonly expectations = new Map<string, ExpectationTally>();
  private worst: SweepResult[] = [];
  private passed = 0;
  private errors = 0;

  constructor(agent: string, seeds: Seeds) {
    this.agent = agent;
    this.seeds = seeds;
    this.scores = new Float64Array(seeds.values.length).fill(Number.NaN);
  }

  awaits(seedIndex: number): boolean {
    return seedIndex >= 0 && Number.isNaN(this.scores[seedIndex]);
  }

  /** A seed that is not this sweep's, or that is counted already, is passed over. */
  add(result: SweepResult): void {
    const index = this.seeds.indexOf(result.seed);
    if (!this.awaits(index)) return;
    this.scores[index] = result.score;
    this.runs++;
    if (result.error !== undefined) this.errors++;
    if (result.passed) this.passed++;
    else this.worst = [...this.worst, result].sort(worstFirst).slice(0, WORST_KEPT);
    for (const { id, verdict, off_by_seconds } of result.verdicts) {
      const tally = getOrAdd(this.expectations, id, (): ExpectationTally => ({ verdicts: {}, lateSeconds: [] }));
      tally.verdicts[verdict] = (tally.verdicts[verdict] ?? 0) + 1;
      if (verdict === "late") tally.lateSeconds.push(off_by_seconds ?? 0);
    }
  }

  summary(commandFor: (seed: number) => string): AgentSummary {
    const { agent, runs, passed, errors } = this;
    return {
      agent,
      runs,
      passed,
      errors,
      pass_rate: rateEstimate(passed, runs),
      score: meanEstimate(this.scores.filter(Number.isFinite), 0),
      expectations: [...this.expectations].map(expectationSummary),
      worst: this.worst.map(({ seed, score, error }) => ({ seed, score, error, command: commandFor(seed) })),
    };
  }

  /** Null if the two have no seed in common. */
  against(other: Tally): Comparison | null {
    const differences = (measure: (score: number) => number): Float64Array =>
      this.scores.map((score, at) => measure(score) - measure(other.scores[at] as number)).filter(Number.isFinite);
    const scores = differences((score) => score);
    if (scores.length === 0) return null;
    return {
      agent: this.agent,
      against: other.agent,
      seeds: scores.length,
      score: meanEstimate(scores, -1),
      // A run passes at a score of 1.
      pass_rate: meanEstimate(differences(Math.floor), -1),
      better: scores.filter((difference) => difference > 0).length,
      worse: scores.filter((difference) => difference < 0).length,
    };
  }
}
