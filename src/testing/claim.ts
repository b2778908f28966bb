import type { Arbitrary } from "fast-check";
import { z } from "zod";
import type { AgentFactory, Awaitable } from "../agent/index.js";
import type { FireFacts } from "../kernel/index.js";
import {
  type LoadOptions,
  loadScenario,
  type RunResult,
  runScenario,
  type Scenario,
  type ScenarioInput,
} from "../scenario/index.js";
import { durationSchema, parseWith } from "../spec/index.js";
import { formatDuration, InputError, MINUTE, messageOf, SECOND } from "../time/index.js";
import { fc, weighted } from "./fast-check.js";

/** Holds of a finished run unless it returns false or throws. */
export type Claim = (run: RunResult) => Awaitable<unknown>;

/** One run of a scenario. */
export interface Case {
  seed: number;
  /** How long the agent takes over each turn. The list repeats, and an empty one leaves the scenario's own timing. */
  thinkTimes: string[];
}

export interface CaseOptions {
  /** Takes the place of the scenario's agent. */
  agent?: AgentFactory;
  /** For a scenario that is not loaded yet: what the command line's flags would say. */
  load?: LoadOptions;
}

export interface ClaimOptions extends CaseOptions {
  /** How many cases to try: 100 by default. */
  runs?: number;
  /** The longest that a turn may take: `PT1H` by default. */
  maxThinkTime?: string;
  /** Chooses the cases. It is 0 by default, so a test gives the same answer each time. */
  searchSeed?: number;
}

/** The smallest case found for which a claim does not hold. Its `cause` is what the claim threw, or what broke the run. */
export class ClaimError extends Error {
  override readonly name: string = "ClaimError";
  readonly counterexample: Case;
  readonly run: RunResult;

  constructor(message: string, counterexample: Case, run: RunResult, cause: unknown) {
    super(message, { cause });
    this.counterexample = counterexample;
    this.run = run;
  }
}

const searchSchema = z.strictObject({
  runs: z.int().positive().default(100),
  maxThinkTime: durationSchema.prefault("PT1H"),
  searchSeed: z.int().default(0),
});

const caseSchema = z.strictObject({ seed: z.int(), thinkTimes: z.array(durationSchema).default([]) });

function isLoaded(scenario: ScenarioInput): scenario is Scenario {
  return typeof (scenario as Partial<Scenario> | undefined)?.planFor === "function";
}

async function loaded(scenario: ScenarioInput, { agent, load }: CaseOptions): Promise<Scenario> {
  return isLoaded(scenario) ? scenario : loadScenario(scenario, { ...(agent && { supplied: "agent" }), ...load });
}

/** Runs one case, such as a `ClaimError`'s counterexample. */
export async function runCase(scenario: ScenarioInput, given: Case, options: CaseOptions = {}): Promise<RunResult> {
  const { seed, thinkTimes } = parseWith(caseSchema, given, "the case");
  const thinkTime = (turn: number): number => thinkTimes[(turn - 1) % thinkTimes.length] as number;
  return runScenario(await loaded(scenario, options), {
    seed,
    agent: options.agent,
    standIns: () => (thinkTimes.length > 0 ? { thinkTime } : {}),
  });
}

function caseArbitrary(maxThinkMicros: number): Arbitrary<Case> {
  const multiplesOf = (unit: number): Arbitrary<string> =>
    fc.nat(Math.floor(maxThinkMicros / unit)).map((count) => formatDuration(count * unit));
  // Whole minutes make a turn end at the very instant of a mark, where order is most often got wrong.
  const thinkTimes = fc.array(weighted([2, multiplesOf(MINUTE)], [1, multiplesOf(SECOND)]), { maxLength: 8 });
  return fc.tuple(thinkTimes, fc.nat()).map(([times, seed]) => ({ seed, thinkTimes: times }));
}

/** Tries a claim over many seeds and agent timings. Rejects with a `ClaimError` if it fails, or if a run breaks. */
export async function checkClaim(scenario: ScenarioInput, claim: Claim, options: ClaimOptions = {}): Promise<void> {
  const { agent, load, ...search } = options;
  const { runs, maxThinkTime, searchSeed } = parseWith(searchSchema, search, "checkClaim's options");
  if (typeof claim !== "function") throw new InputError("checkClaim's second argument must be a function of a run");
  const compiled = await loaded(scenario, options);

  const property = fc.asyncProperty(caseArbitrary(maxThinkTime), async (given) => {
    const run = await runCase(compiled, given, { agent });
    try {
      if (run.error) throw run.error;
      if ((await claim(run)) === false) throw new Error("the claim returned false");
    } catch (cause) {
      // A claim that is itself mistyped says nothing about the case.
      if (cause instanceof InputError && cause !== run.error) throw cause;
      const path = typeof scenario === "string" ? JSON.stringify(scenario) : "scenario";
      const again = `runCase(${path}, ${JSON.stringify(given)}${agent || load ? ", options" : ""})`;
      const what = run.error ? `The run broke (${run.endReason})` : "The claim does not hold";
      throw new ClaimError(`${what}: ${messageOf(cause)}\nRun it again with: await ${again}`, given, run, cause);
    }
  });
  const { failed, errorInstance } = await fc.check(property, { numRuns: runs, seed: searchSeed });
  if (failed) throw errorInstance;
}

/** A trigger's successful fire. `index` is its place in the record, which orders two things at one instant. */
export type Fire = FireFacts & { at: number | null; index: number };

/** A trigger's successful fires, in order. An id that the run never registered is refused, so a typo proves nothing. */
export function firesOf({ entries }: Pick<RunResult, "entries">, triggerId: string): Fire[] {
  const own = entries.flatMap((entry, index) =>
    entry.type === "log" && entry.entry.trigger_id === triggerId ? [{ ...entry, index }] : [],
  );
  if (own.length === 0) throw new InputError(`the run has no trigger with the id ${JSON.stringify(triggerId)}`);
  return own.flatMap(({ fire, at, index }) => (fire ? [{ ...fire, at, index }] : []));
}
