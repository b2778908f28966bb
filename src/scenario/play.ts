import { type Seat, Timeline } from "../agent/index.js";
import { type Grade, grade, gradeEntries } from "../grade/index.js";
import type { EndEntry } from "../record/index.js";
import { InputError, messageOf } from "../time/index.js";
import { readWorld, runOut, type Stop } from "./finish.js";
import type { LiveRun, LiveStage, Plan, Step } from "./plan.js";
import { placed } from "./refusals.js";
import { runSteps } from "./step-graph.js";
import type { RunResult } from "./types.js";
import type { World } from "./world.js";

const STEP_FAILED = "step_failed";

/** One run in an open world: its steps, then its grading. */
export class Play {
  private readonly stage: LiveStage;
  private fault: { reason: string; error: Error } | undefined;

  constructor(
    private readonly plan: Plan,
    private readonly world: World,
    private readonly live: LiveRun,
  ) {
    const { envs } = world;
    this.stage = { envs, timeline: new Timeline([...envs.values()]), metadata: {}, agentTriggers: new Map(), live };
  }

  async run(): Promise<RunResult> {
    const { conversations, recorder, seed } = this.live;
    await runSteps(this.plan.steps, this.stage.timeline, (step, seat) => this.perform(step, seat));
    const { verdicts, windows, score, passed } = await this.grade().catch((error) => this.giveUp(error));
    const messages = conversations.flatMap((conversation) => conversation.messages);
    const error = this.fault?.error;
    if (error instanceof InputError && messages.length === 0) throw placed(this.plan.place, error);
    const { endReason } = this;
    const { metadata } = this.stage;
    const { entries } = recorder;
    return { seed, endReason, error, verdicts, windows, score, passed, messages, conversations, metadata, entries };
  }

  private get endReason(): string {
    return this.fault?.reason ?? this.live.conversations.at(-1)?.endReason ?? "steps_done";
  }

  /** Says whether the run goes on. */
  private async perform(step: Step, seat: Seat): Promise<boolean> {
    const { conversations, signal, warn = process.emitWarning } = this.live;
    if (signal?.aborted) return false;
    try {
      await step.perform(this.stage, seat);
    } catch (cause) {
      const message = step.place === null ? messageOf(cause) : `${step.place}: ${messageOf(cause)}`;
      const error = cause instanceof InputError ? new InputError(message) : new Error(message, { cause });
      const reason = conversations.find(({ stepId }) => stepId === step.id)?.endReason ?? STEP_FAILED;
      if (step.failsRun) this.fault ??= { reason, error };
      else if (!signal?.aborted) warn(message);
    }
    return this.fault === undefined;
  }

  private async grade(): Promise<Grade> {
    const { plan, stage } = this;
    const { recorder, signal } = this.live;
    signal?.throwIfAborted();
    // A world that was never fully set up is not worth grading. One whose agent failed still is.
    if (this.fault?.reason === STEP_FAILED) throw this.fault.error;
    const stop = await runOut(plan, stage);
    // What the checks and the verifier call is no part of the run.
    this.world.recordTo(null);
    for (const reading of await readWorld(plan, stage, stop.at)) recorder.add(reading);
    this.recordEnd(stop);
    const graded = grade(recorder.entries, plan.expectations);
    for (const entry of gradeEntries(graded, stop.at)) recorder.add(entry);
    return graded;
  }

  private giveUp(thrown: unknown): Grade {
    const { recorder, signal } = this.live;
    this.world.recordTo(null);
    if (recorder.failure) this.fault = { reason: "record_failed", error: recorder.failure };
    else {
      if (signal?.aborted) this.fault = { reason: "interrupted", error: asError(signal.reason) };
      this.fault ??= { reason: "grading_failed", error: asError(thrown) };
      this.recordEnd({ at: recorder.entries.at(-1)?.at ?? null, isExhausted: false });
    }
    return { verdicts: [], windows: [], score: 0, passed: false };
  }

  private recordEnd({ at, isExhausted }: Stop): void {
    const entry: EndEntry = { type: "end", at, reason: this.endReason };
    if (isExhausted) entry.exhausted = true;
    if (this.fault) entry.error = this.fault.error.message;
    this.live.recorder.add(entry);
  }
}

function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}
