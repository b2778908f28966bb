import { previewRemarks, type Waking } from "../grade/index.js";
import { type RecordEntry, Recorder } from "../record/index.js";
import { Simulation } from "../runtime/index.js";
import { formatInstant, InputError, MAX_INSTANT, messageOf, parseEnd, resolveMoment } from "../time/index.js";
import { defaultEnd, endOf } from "./ends.js";
import { loadFor } from "./load.js";
import type { EnvPlan, Plan, Stage } from "./plan.js";
import { FireTally, type TriggerPreview } from "./preview-triggers.js";
import { withPlace } from "./refusals.js";
import { closeStage, dryStage, type KnownTools, rehearse, rehearseStep } from "./rehearsal.js";
import { headerOf } from "./run.js";
import type { ScenarioInput } from "./source.js";
import type { LoadOptions } from "./types.js";
import { ownToolNames } from "./world.js";

/** A preview that returns no entries remarks on this many, and the rest of their last instant, in flat memory. */
const ENTRIES_FOR_REMARKS = 100_000;

export interface PreviewOptions extends LoadOptions {
  /** An instant, or a duration from the start. By default it is the scenario's end, or else 30 days. */
  until?: string;
  /** Gets each entry of the dry run as it comes, once nothing can be refused any more. */
  listener?: (entry: RecordEntry, envCount: number) => void;
  /** Whether to return the entries. True by default. */
  keep?: boolean;
  signal?: AbortSignal;
}

export interface Preview {
  name: string | undefined;
  seed: number;
  /** Null if no clock is armed. */
  span: { start: number; end: number; timeZone: string | null } | null;
  triggers: TriggerPreview[];
  warnings: string[];
  /** On expectations that cannot be missed, or cannot be met. */
  remarks: string[];
  /** The record of the dry run. */
  entries: RecordEntry[];
}

/** Checks a scenario and runs its world with no agent, on frozen clocks, with every action succeeding unperformed. */
export async function previewScenario(input: ScenarioInput, options: PreviewOptions = {}): Promise<Preview> {
  const { scenario, plan } = await loadFor(input, { ...options, isPreview: true });
  const { seed } = scenario;
  const warnings = [...plan.warnings];
  const known = knownTools(plan, seed, warnings);
  await withPlace(plan.place, () => rehearse(plan, known));
  const clock = plan.envs.find((env) => env.clock)?.clock ?? null;
  const until = await withPlace("--until", () => readUntil(options.until, clock?.t0));

  const recorder = new Recorder(headerOf(plan, seed));
  const keptForRemarks = plan.expectations.byId.size > 0 ? ENTRIES_FOR_REMARKS : 0;
  const keptEntries = options.keep === false ? keptForRemarks : Infinity;
  let cutAt: number | null = null;
  const stage = dryStage(plan, known, seed);
  const tallies = [...stage.envs].map(([env, { simulation }]) => {
    const tally = new FireTally(env, simulation as Simulation);
    simulation?.subscribe((event) => {
      const entry = { env: env.label, ...event };
      tally.count(event);
      if (recorder.entries.length < keptEntries || event.at === recorder.entries.at(-1)?.at) recorder.add(entry);
      else cutAt ??= recorder.entries.at(-1)?.at ?? null;
      options.listener?.(entry, plan.envs.length);
    });
    return tally;
  });
  try {
    const end = await play(plan, stage, until, warnings, options.signal);
    recorder.add({ type: "end", at: cutAt ?? end, reason: "preview" });
    const triggers = tallies.flatMap((tally) => tally.summarize(warnings));
    const span = clock && end !== null ? { start: clock.t0, end, timeZone: clock.timeZone } : null;
    const remarks = span ? previewRemarks(recorder.entries, plan.expectations, wakingOf(plan, span.start)) : [];
    if (cutAt !== null && remarks.length > 0) remarks.push(`these notes cover the time up to ${formatInstant(cutAt)}.`);
    const entries = options.keep === false ? [] : recorder.entries;
    return { name: plan.name, seed, span, triggers, warnings, remarks, entries };
  } finally {
    closeStage(stage);
  }
}

/** A preview starts no server, so it knows an env's tools only if a module has them all. */
function knownTools({ envs }: Plan, seed: number, warnings: string[]): KnownTools {
  const known = new Map<EnvPlan, string[]>();
  for (const env of envs) {
    if (!env.tools || env.mcp) continue;
    try {
      known.set(env, ownToolNames(new Simulation({ tools: env.tools, seed })));
    } catch (error) {
      warnings.push(`the tools module failed: ${messageOf(error)}`);
    }
  }
  return known;
}

function readUntil(text: string | undefined, t0: number | undefined): number | null {
  const moment = text === undefined ? null : parseEnd(text);
  if (moment === null || t0 === undefined) return null;
  const until = resolveMoment(moment, t0);
  if (until >= t0) return until > MAX_INSTANT ? Infinity : until;
  throw new InputError(`${text} is before the start, ${formatInstant(t0)}`);
}

/** Gives the instant at which the world stopped. */
async function play(
  plan: Plan,
  stage: Stage,
  until: number | null,
  warnings: string[],
  signal: AbortSignal | undefined,
): Promise<number | null> {
  const { timeline } = stage;
  const runTo = async (endFrom: (t0: number) => number): Promise<void> => {
    const { clock } = await timeline.settle({ signal });
    if (clock && endFrom(clock.t0) > clock.now) await timeline.runTo(endFrom(clock.t0), { signal });
  };
  for (const step of plan.steps) {
    const fault = await rehearseStep(step, stage);
    if (fault) warnings.push(messageOf(fault));
    // The steps that follow a conversation meet the world as it will have left it.
    const end = step.dependents.length > 0 ? step.prompt?.end : null;
    if (end) await runTo((t0) => Math.min(endOf({ ends: [end] }, t0) ?? t0, until ?? Infinity));
  }
  await runTo((t0) => until ?? endOf(plan, t0) ?? defaultEnd(t0));
  return timeline.now();
}

function wakingOf({ envs, steps, thinkTime = 0, waitTool }: Plan, t0: number): Waking {
  const hooks = steps.flatMap(({ prompt }) => (prompt && prompt.maxTurns > 1 ? prompt.hooks : []));
  const clockHooks = hooks.flatMap(({ clock }) => clock ?? []);
  return {
    frozen: envs.every((env) => env.isFrozen),
    thinkMicros: typeof thinkTime === "number" ? thinkTime : Infinity,
    wake: clockHooks.some(({ wake }) => wake === "event") ? "event" : (clockHooks[0]?.wake ?? "never"),
    // A hook of the author's own may wake the agent at any time.
    selfWakes: waitTool || envs.some((env) => env.hasScheduledChecks) || hooks.length > clockHooks.length,
    otherWakes: clockHooks.flatMap((hook) => hook.personMessages.map(({ at }) => resolveMoment(at, t0))),
  };
}
