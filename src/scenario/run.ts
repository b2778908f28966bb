import { Timeline } from "../agent/index.js";
import { type Grade, grade, gradeEntries } from "../grade/index.js";
import { Recorder, type RecorderOptions } from "../record/index.js";
import { InputError, messageOf } from "../time/index.js";
import { readWorld, runOut } from "./finish.js";
import type { LiveRun, Plan, Stage } from "./plan.js";
import { placed, withPlace } from "./refusals.js";
import { type KnownTools, rehearse } from "./rehearsal.js";
import { runSteps } from "./step-graph.js";
import type { RunOptions, RunResult, Scenario } from "./types.js";
import { World } from "./world.js";

const INTERRUPTED = "interrupted";

interface Fault {
  reason: string;
  error: Error;
}

interface LiveStage extends Stage {
  live: LiveRun;
}

/** The tools against which each plan was last rehearsed. They rarely differ from one run to the next. */
const rehearsals = new WeakMap<Plan, { key: string; tools: string[] | undefined }>();

/**
 * Runs a scenario once, in a fresh world, and grades it. It rejects only before the first turn. After that, a fault
 * gives a result that has `error` and every turn so far.
 */
export async function runScenario(scenario: Scenario, options: RunOptions = {}): Promise<RunResult> {
  const seed = options.seed ?? scenario.seed;
  const plan = await scenario.planFor(seed);
  const world = new World(seed, options);
  let recorder: Recorder | undefined;
  try {
    const tools = await withPlace(plan.place, async () => {
      await world.open(plan);
      return rehearseOnce(plan, await world.toolNames());
    });
    const header = { ...headerOf(plan, seed), tools, keep: true };
    recorder = options.recorder ? options.recorder(header) : new Recorder(header);
    world.recordTo(recorder);
    return await play(plan, world, { ...options, seed, recorder, conversations: [] });
  } finally {
    await world.close();
    recorder?.close();
  }
}

export function headerOf({ name, source, expectations }: Plan, seed: number): RecorderOptions {
  return { seed, name, scenario: source, expect: expectations.source };
}

async function rehearseOnce(plan: Plan, known: NonNullable<KnownTools>): Promise<string[] | undefined> {
  const key = JSON.stringify([...known.values()]);
  const last = rehearsals.get(plan);
  if (last?.key === key) return last.tools;
  const tools = await rehearse(plan, known);
  rehearsals.set(plan, { key, tools });
  return tools;
}

async function play(plan: Plan, world: World, live: LiveRun): Promise<RunResult> {
  const { envs } = world;
  const { conversations, recorder, seed, signal } = live;
  const stage = { envs, timeline: new Timeline([...envs.values()]), metadata: {}, agentTriggers: new Map(), live };
  let fault = await performSteps(plan, stage);
  let graded: Grade = { verdicts: [], windows: [], score: 0, passed: false };
  const endReason = (): string => fault?.reason ?? conversations.at(-1)?.endReason ?? "steps_done";
  const end = (at: number | null, isExhausted = false): void => {
    const error = fault?.error.message;
    recorder.add({
      type: "end",
      at,
      reason: endReason(),
      ...(isExhausted && { exhausted: true }),
      ...(error && { error }),
    });
  };

  try {
    signal?.throwIfAborted();
    // A world that was never fully set up is not worth grading. One whose agent failed still is.
    if (fault?.reason === "step_failed") throw fault.error;
    const { at, isExhausted } = await runOut(plan, stage);
    world.recordTo(null);
    for (const reading of await readWorld(plan, stage, at)) recorder.add(reading);
    end(at, isExhausted);
    graded = grade(recorder.entries, plan.expectations);
    for (const entry of gradeEntries(graded, at)) recorder.add(entry);
  } catch (error) {
    if (signal?.aborted) fault = { reason: INTERRUPTED, error: asError(signal.reason) };
    fault ??= { reason: "grading_failed", error: asError(error) };
    graded = { ...graded, score: 0, passed: false };
    world.recordTo(null);
    // The fault may be that the record cannot be written, and is reported either way.
    await Promise.allSettled([(async () => end(recorder.entries.at(-1)?.at ?? null))()]);
  }

  const messages = conversations.flatMap((conversation) => conversation.messages);
  if (fault?.error instanceof InputError && messages.length === 0) throw placed(plan.place, fault.error);
  const { metadata } = stage;
  return {
    ...graded,
    seed,
    endReason: endReason(),
    error: fault?.error,
    messages,
    conversations,
    metadata,
    entries: recorder.entries,
  };
}

/** Gives the first fault of a step that fails the run. */
async function performSteps({ steps }: Plan, stage: LiveStage): Promise<Fault | undefined> {
  const { conversations, signal, warn = process.emitWarning } = stage.live;
  let fault: Fault | undefined;
  await runSteps(steps, stage.timeline, async (step, release) => {
    if (signal?.aborted) return false;
    try {
      await step.perform(stage, release);
    } catch (cause) {
      const message = step.place === null ? messageOf(cause) : `${step.place}: ${messageOf(cause)}`;
      const reason = conversations.find(({ stepId }) => stepId === step.id)?.endReason ?? "step_failed";
      const error = cause instanceof InputError ? new InputError(message) : new Error(message, { cause });
      if (step.failsRun) fault ??= { reason, error };
      else if (!signal?.aborted) warn(message);
    }
    return fault === undefined;
  });
  return fault;
}

function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}
