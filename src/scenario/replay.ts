import { dirname, resolve } from "node:path";
import { compileExpectations, type Expectations } from "../grade/index.js";
import { type HeaderEntry, type RecordEntry, readRecord, recordPath } from "../record/index.js";
import { InputError } from "../time/index.js";
import { loadScenario } from "./load.js";
import type { Plan } from "./plan.js";
import { executorFor, standInsFor } from "./replay-cast.js";
import { Comparison, type Difference } from "./replay-comparison.js";
import { Cues } from "./replay-cues.js";
import { readOrigin } from "./replay-origin.js";
import { Script } from "./replay-script.js";
import { inRecordedOrder } from "./replay-tools.js";
import { runScenario } from "./run.js";
import type { Scenario } from "./types.js";

export interface ReplayOptions {
  /** The scenario's file, if it is not where the run found it. */
  scenario?: string;
  /** How long a recorded call or reply waits for the entries before it: 5 by default. */
  stallSeconds?: number;
  warn?: (message: string) => void;
}

export interface Replay {
  /** Null if every entry is the same. */
  difference: Difference | null;
  /** How many entries were the same, with the header. */
  matched: number;
  /** False if the run was killed or interrupted. It is then replayed as far as it got. */
  isWhole: boolean;
}

interface Stored {
  scenario: Scenario;
  plan: Plan;
}

interface RerunOptions extends ReplayOptions {
  isWhole: boolean;
  /** What ends the run before its time. */
  until: "finished" | "differed";
}

/** Runs a stored run's scenario, as its files now stand, with the recorded turns of its agents, users and executors. */
export async function replay(folder: string, options: ReplayOptions = {}): Promise<Replay> {
  const entries = [...readRecord(folder)];
  const header = entries[0] as HeaderEntry;
  const interruption = entries.findIndex((entry) => "reason" in entry && entry.reason === "interrupted");
  const recorded = interruption < 0 ? entries : entries.slice(0, interruption);
  const isWhole = interruption < 0 && entries.some(isLast);
  const stored = await loadAgain(folder, header, compileExpectations(header.expect), options);
  const { difference, matched } = await rerun(stored, recorded, { ...options, isWhole, until: "finished" });
  if (difference && recorded.slice(0, difference.line).some(startsClock)) {
    options.warn?.("the run's clock was running, so its instants came from real time. Only a frozen run repeats");
  }
  return { difference, matched, isWhole };
}

function startsClock(entry: RecordEntry): boolean {
  return entry.type === "clock" && entry.state.armed && entry.state.virtual_seconds_per_real_second > 0;
}

/**
 * Rebuilds the stopped world of a stored run by replaying it, and reads the `holds` of other expectations from it.
 * Only a world of tools modules is rebuilt, since servers may act on things outside it.
 */
export async function readHoldsAgain(
  folder: string,
  entries: RecordEntry[],
  expectations: Expectations,
  options: ReplayOptions = {},
): Promise<RecordEntry[]> {
  const stored = await loadAgain(folder, entries[0] as HeaderEntry, expectations, options);
  if (stored.plan.envs.some(({ mcp, gateway }) => mcp || gateway)) {
    throw new InputError("a new holds needs the run's world, and one behind MCP servers or a gateway is not rebuilt");
  }
  const stop = entries.findIndex(({ type }) => type === "reading" || type === "end");
  const again = await rerun(stored, entries.slice(0, stop), { ...options, isWhole: false, until: "differed" });
  if (again.difference) {
    throw new InputError(
      `a new holds needs the run's world, but a replay differs at line ${again.difference.line} of the record`,
    );
  }
  return again.entries.filter((entry) => entry.type === "reading" && entry.check !== undefined);
}

/** A run that broke is not graded, so its end is its last entry. */
function isLast(entry: RecordEntry): boolean {
  return entry.type === "score" || (entry.type === "end" && entry.error !== undefined);
}

async function loadAgain(
  folder: string,
  { seed }: HeaderEntry,
  expectations: Expectations,
  options: ReplayOptions,
): Promise<Stored> {
  const origin = readOrigin(dirname(recordPath(folder)));
  const file = options.scenario ?? origin?.file;
  if (file === undefined) {
    throw new InputError(`${folder} does not say where its scenario is: name the file with --scenario`);
  }
  const loaded = await loadScenario(resolve(file), { ...origin?.overrides, expect: undefined, seed, supplied: "all" });
  return { scenario: loaded, plan: { ...(await loaded.planFor(seed)), expectations } };
}

async function rerun({ scenario, plan }: Stored, recorded: RecordEntry[], options: RerunOptions): Promise<Comparison> {
  const script = new Script(recorded);
  const cues = new Cues(recorded, options.stallSeconds);
  const comparison = new Comparison(recorded, options.isWhole, cues);
  // The steps know each env by its identity. The plan was loaded for this run alone.
  for (const env of plan.envs) env.tools &&= inRecordedOrder(env.tools, env.label, recorded, cues);
  try {
    await runScenario(
      { ...scenario, planFor: () => plan },
      {
        standIns: (conversation) => standInsFor(conversation, script, cues),
        executor: executorFor(script, cues),
        recorder: () => comparison,
        signal: comparison[options.until].signal,
        warn: options.warn,
      },
    );
  } finally {
    comparison.finish(null);
  }
  return comparison;
}
