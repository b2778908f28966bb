// Stand-ins that do what a record's agents, users and executors did, each thing at its own place in the record.
import {
  type AgentFactory,
  AgentFault,
  type AgentReply,
  type AgentTurn,
  type Awaitable,
  type Part,
  toolPrefix,
} from "../agent/index.js";
import type { Json } from "../kernel/index.js";
import type { Executor } from "../runtime/index.js";
import type { Comparison } from "./replay-comparison.js";
import { instructionKey, type Move, type Scene, type Script } from "./replay-script.js";
import type { StandIns } from "./types.js";

export function standInsFor(conversation: string, script: Script, comparison: Comparison): StandIns {
  const lines = script.conversations.get(conversation);
  const playing = (scenes: Scene[] = []): AgentFactory => {
    let next = 0;
    return () => (turn) => {
      const call = (move: Move): Promise<unknown> => turn.callTool(nameOf(move, turn, script), move.args);
      return perform(scenes[next++], call, comparison) as Awaitable<AgentReply>;
    };
  };
  return {
    agent: playing(lines?.agentTurns),
    user: playing(lines?.userTurns),
    thinkTime: lines?.thinkMicros.size ? (turn) => lines.thinkMicros.get(turn) ?? 0 : undefined,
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

export function executorFor(script: Script, comparison: Comparison): Executor {
  return ({ triggerId, actionIndex, fire, callTool }) => {
    const key = instructionKey({ trigger_id: triggerId, action_index: actionIndex, fire });
    return perform(script.instructions.get(key)?.shift(), ({ tool, args }) => callTool(tool, args), comparison);
  };
}

/**
 * No call is awaited for its answer. The record's order says when the next may start, so calls that overlapped do so again.
 * A scene that nothing else came into is played without a promise, since a promise would let other work in.
 */
function perform(
  scene: Scene | undefined,
  call: (move: Move) => Promise<unknown>,
  comparison: Comparison,
  start = 0,
): Awaitable<Json> {
  if (!scene) throw new Error("the record holds no such turn");
  for (let step = start; !comparison.signal.aborted; step++) {
    const move = scene.moves[step];
    const turn = comparison.turnOf(move?.index ?? scene.endIndex);
    if (turn) return turn.then(() => perform(scene, call, comparison, step));
    if (!move) break;
    const answer = call(move);
    // The wait tool has work left after its last entry.
    if (move.env === null && scene.moves[step + 1]?.index !== move.index + 1) {
      return answer.then(() => perform(scene, call, comparison, step + 1));
    }
  }
  const { outcome } = scene;
  if (outcome === null) throw new Error("the record stops in this turn");
  const { value, fault } = outcome;
  if (!fault) return value;
  throw new AgentFault(fault.reason as AgentFault["reason"], fault.message, { parts: value as Part[] });
}
