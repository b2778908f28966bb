// Stand-ins that do what a record's agents, users and executors did, each thing at its own place in the record.
import {
  type AgentFactory,
  AgentFault,
  type AgentReply,
  type AgentTurn,
  type Awaitable,
  type Charge,
  type Part,
  toolPrefix,
} from "../agent/index.js";
import type { Json } from "../kernel/index.js";
import type { Executor } from "../runtime/index.js";
import type { Cues } from "./replay-cues.js";
import { instructionKey, type Move, type Scene, type Script } from "./replay-script.js";
import type { StandIns } from "./types.js";

type Call = (move: Move) => Promise<unknown>;

export function standInsFor(conversation: string, script: Script, cues: Cues): StandIns {
  const lines = script.conversations.get(conversation);
  let charge: Charge | undefined;
  const playing = (scenes: Scene[] = []): AgentFactory => {
    let next = 0;
    return () => (turn) => {
      const call: Call = (move) => turn.callTool(nameOf(move, turn, script), move.args);
      return perform(scenes[next++], call, cues, charge) as Awaitable<AgentReply>;
    };
  };
  return {
    agent: playing(lines?.agentTurns),
    user: playing(lines?.userTurns),
    // The stand-in makes each recorded charge itself, at its place among the calls.
    thinkTime: (_turn, chargeInTurn) => {
      charge = chargeInTurn;
      return 0;
    },
    // A turn that timed out does so again by the record, and not by the clock on the wall.
    timeoutSeconds: Infinity,
  };
}

/** A tool whose name another env has too is offered under a prefix. */
function nameOf({ env, tool }: Move, turn: AgentTurn, script: Script): string {
  if (env === null || script.envs.size === 1) return tool;
  const prefixed = toolPrefix(env) + tool;
  return turn.tools.some(({ name }) => name === prefixed) ? prefixed : tool;
}

export function executorFor(script: Script, cues: Cues): Executor {
  return ({ triggerId, actionIndex, fire, callTool }) => {
    const key = instructionKey({ trigger_id: triggerId, action_index: actionIndex, fire });
    return perform(script.instructions.get(key)?.shift(), ({ tool, args }) => callTool(tool, args), cues);
  };
}

/** A scene that nothing else came into is played without a promise, since a promise would let other work in. */
function perform(scene: Scene | undefined, call: Call, cues: Cues, charge?: Charge): Awaitable<Json> {
  if (!scene) throw new Error("the record holds no such turn");
  const steps = stepsOf(scene, call, cues, charge);
  const resume = (): Awaitable<Json> => {
    for (;;) {
      const step = steps.next();
      if (step.done) return step.value;
      if (step.value) return step.value.then(resume);
    }
  };
  return resume();
}

/** Yields what must be awaited. A call's answer is not, since the record's order says when the next may start. */
function* stepsOf(
  { moves, endIndex, outcome }: Scene,
  call: Call,
  cues: Cues,
  charge: Charge | undefined,
): Generator<Promise<unknown> | null, Json> {
  // The wait tool is the exception, as it has work left after its last entry.
  let waiting: Promise<unknown> | null = null;
  let nextIndex = 0;
  for (const move of moves) {
    const isBesideWait = "env" in move && move.env !== null && move.index === nextIndex;
    if (waiting && !isBesideWait) {
      yield waiting;
      waiting = null;
    }
    yield cues.waitFor(move.index);
    if (cues.isOver) break;
    if ("micros" in move) {
      yield charge?.(move.micros) ?? null;
      continue;
    }
    const answer = call(move);
    if (move.env === null) waiting = answer;
    nextIndex = move.index + 1;
  }
  yield waiting;
  yield cues.waitFor(endIndex);

  if (outcome === null) throw new Error("the record stops in this turn");
  const { value, fault } = outcome;
  if (!fault) return value;
  throw new AgentFault(fault.reason as AgentFault["reason"], fault.message, { parts: value as Part[] });
}
