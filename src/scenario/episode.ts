import { type AgentFactory, type AgentReply, type AgentTurn, type Part, partsSchema } from "../agent/index.js";
import type { JsonObject } from "../kernel/index.js";
import type { Verdict } from "../record/index.js";
import type { ToolListing, ToolResult } from "../runtime/index.js";
import { parseWith } from "../spec/index.js";
import { InputError, quote } from "../time/index.js";
import { loadScenario } from "./load.js";
import { runScenario } from "./run.js";
import type { ScenarioInput } from "./source.js";
import { overlappingPrompts } from "./step-graph.js";
import type { LoadOptions, RunOptions, RunResult, Scenario } from "./types.js";

export type EpisodeOptions = Omit<LoadOptions, "supplied"> & Pick<RunOptions, "warn">;

/** A turn that the trainer is to answer. */
export interface EpisodeTurn {
  /** The text of `parts`. */
  message: string;
  parts: Part[];
  /** Counts from 1. */
  turn: number;
  /** Microseconds since the epoch, or null while no clock is armed. */
  now: number | null;
  tools: ToolListing[];
  /** Whose turn it is, for a scenario with several agents. */
  agent: string;
  systemPrompt: string | undefined;
  reward: 0;
  terminated: false;
  truncated: false;
}

export interface EpisodeEnd {
  message: null;
  /** The run's score. */
  reward: number;
  /** The scenario came to its end. */
  terminated: boolean;
  /** It was cut short, by its cap on turns or by the fault in `error`. */
  truncated: boolean;
  passed: boolean;
  verdicts: Verdict[];
  endReason: string;
  error?: string;
}

interface OpenTurn {
  shown: EpisodeTurn;
  turn: AgentTurn;
  answer(reply: AgentReply): void;
}

function endOf({ score, passed, verdicts, endReason, error }: RunResult): EpisodeEnd {
  const truncated = error !== undefined || endReason === "max_turns";
  const end = { message: null, reward: score, terminated: !truncated, truncated, passed, verdicts, endReason };
  return error ? { ...end, error: error.message } : end;
}

/** The clock moves only while every agent waits, and a trainer holds one turn at a time, so such a call would hang. */
async function refuseWaitsSideBySide(scenario: Scenario): Promise<Scenario> {
  const { steps, waitTool, thinkTime } = await scenario.planFor(scenario.seed);
  const overlap = (waitTool || thinkTime === "measured") && overlappingPrompts(steps);
  if (!overlap) return scenario;
  const names = overlap.map(({ id }) => quote(id)).join(" and ");
  const cause = waitTool ? "the wait tool" : "measured think time";
  throw new InputError(`an episode has one turn open at a time, so ${names} cannot run side by side with ${cause}`);
}

/** One run of a scenario, whose agent hands each turn to whoever calls `next`. */
class Rollout {
  /** The turn that the trainer holds. */
  current: OpenTurn | undefined;
  readonly result: Promise<RunResult>;
  private readonly waiting: OpenTurn[] = [];
  private readonly stop = new AbortController();
  private isOver = false;
  private wake: (() => void) | undefined;

  constructor(scenario: Scenario, options: RunOptions) {
    const agent: AgentFactory =
      ({ name, systemPrompt }) =>
      (turn) =>
        new Promise((answer) => {
          const { message, parts, number, now, tools } = turn;
          const told = { message, parts, turn: number, now, tools, agent: name, systemPrompt };
          this.waiting.push({ shown: { ...told, reward: 0, terminated: false, truncated: false }, turn, answer });
          this.wake?.();
        });
    // A trainer may hold a turn for as long as a training step takes.
    const standIns: RunOptions["standIns"] = () => ({ agent, timeoutSeconds: Infinity });
    this.result = runScenario(scenario, { ...options, standIns, signal: this.stop.signal }).finally(() => {
      this.isOver = true;
      this.wake?.();
    });
    // A refusal reaches the trainer through `next`.
    this.result.catch(() => {});
  }

  async next(): Promise<EpisodeTurn | EpisodeEnd> {
    if (!this.isOver && this.waiting.length === 0) {
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    }
    this.current = this.isOver ? undefined : this.waiting.shift();
    return this.current?.shown ?? endOf(await this.result);
  }

  async abandon(): Promise<void> {
    if (!this.isOver) this.stop.abort();
    await Promise.allSettled([this.result]);
  }
}

/**
 * A scenario for a trainer that owns the loop: `reset`, then any calls of `callTool` and a `step` for each turn.
 * It is the conversation loop and the grader of `runScenario`, with the trainer as the agent.
 */
export class Episode {
  /** The last run that came to an end, with its whole record. */
  result: RunResult | undefined;
  private readonly load: () => Promise<Scenario>;
  private readonly warn: RunOptions["warn"];
  private scenario: Promise<Scenario> | undefined;
  private rollout: Rollout | undefined;

  /** Takes what `loadScenario` takes, or what it gave: many episodes may share one loaded scenario. */
  constructor(scenario: ScenarioInput | Scenario, { warn, ...options }: EpisodeOptions = {}) {
    this.load = async () => {
      if (typeof scenario === "object" && "planFor" in scenario) return scenario as Scenario;
      const loaded = await loadScenario(scenario, { ...options, supplied: "agent" });
      for (const warning of loaded.warnings) (warn ?? process.emitWarning)(warning);
      return loaded;
    };
    this.warn = warn;
  }

  /** Makes a fresh world and gives its first message. An episode that is under way is dropped. */
  async reset(seed?: number): Promise<EpisodeTurn> {
    if (seed !== undefined && !Number.isSafeInteger(seed)) {
      throw new InputError(`seed: expected a whole number, not ${quote(seed)}`);
    }
    this.scenario ??= this.load().then(refuseWaitsSideBySide);
    const scenario = await this.scenario;
    while (this.rollout) await this.close();
    this.rollout = new Rollout(scenario, { seed, warn: this.warn });
    const first = await this.rollout.next();
    if (first.message !== null) return first;
    throw new InputError(`the scenario ended before its first message: ${first.error ?? first.endReason}`);
  }

  /** Calls a tool as the agent. A tool's fault, or a tool that it may not call, gives an error result. */
  async callTool(name: string, args: JsonObject = {}): Promise<ToolResult> {
    return this.openTurn("callTool").turn.callTool(name, args);
  }

  /** Ends the turn with the agent's reply, runs the world up to the next message, and gives that or the end. */
  async step(reply: AgentReply = ""): Promise<EpisodeTurn | EpisodeEnd> {
    const { answer } = this.openTurn("step");
    const rollout = this.rollout as Rollout;
    // A bad reply is the trainer's slip, and must not cost the episode.
    answer(typeof reply === "string" ? reply : parseWith(partsSchema, reply, "the reply"));
    rollout.current = undefined;
    const next = await rollout.next();
    if (next.message === null) this.result = await rollout.result;
    return next;
  }

  /** Drops an episode that is under way, and releases what it holds. */
  async close(): Promise<void> {
    const { rollout } = this;
    this.rollout = undefined;
    await rollout?.abandon();
  }

  private openTurn(action: string): OpenTurn {
    if (this.rollout?.current) return this.rollout.current;
    throw new InputError(
      `${action} needs an open turn: await reset first, and again once an episode has ended`,
      "conflict",
    );
  }
}
