// A record, sorted into what each agent, user and executor did.
import { asText, type Json, type JsonObject } from "../kernel/index.js";
import type { ConversationEntry, EnvEntry, RecordEntry } from "../record/index.js";
import type { Cause } from "../runtime/index.js";

/** A call. Its index is its entry's place in the record. The wait tool belongs to no env. */
export interface Move {
  index: number;
  env: string | null;
  tool: string;
  args: JsonObject;
}

/** A charge of think time. */
export interface Pause {
  index: number;
  micros: number;
}

/** What was answered, or said in failing. */
export interface Outcome {
  value: Json;
  fault?: { reason: string; message: string };
}

/** One turn of an agent or a user, or one instruction to an executor. */
export interface Scene {
  moves: (Move | Pause)[];
  /** The place of the entry that shows that it is over. Infinity if the record stops first. */
  endIndex: number;
  outcome: Outcome | null;
}

/** What the agent and the user of one conversation did. */
export interface Lines {
  agentTurns: Scene[];
  userTurns: Scene[];
}

const AGENT_FAULTS = new Set(["agent_failed", "agent_timeout", "agent_invalid_reply"]);

export const instructionKey = ({ trigger_id, action_index, fire }: Cause): string =>
  JSON.stringify([trigger_id, action_index, fire]);

const newScene = (): Scene => ({ moves: [], endIndex: Infinity, outcome: null });

/** The turn whose failure ended a conversation for this reason, if one did. */
function culpritOf(reason: string, { agentTurns, userTurns }: Lines): Scene | undefined {
  if (reason === "user_failed") return userTurns.at(-1)?.outcome?.fault && userTurns.at(-1);
  return AGENT_FAULTS.has(reason) ? agentTurns.at(-1) : undefined;
}

export class Script {
  readonly envs = new Set<string>();
  readonly conversations = new Map<string, Lines>();
  /** By `instructionKey`. An instruction is sent again if its `verify` fails. */
  readonly instructions = new Map<string, Scene[]>();
  /** By conversation, the turn under way and its agent's role. */
  private readonly onStage = new Map<string, { role: string; scene: Scene }>();

  /** By conversation, the instants of its entries that are still to be read, the latest first. */
  private readonly instantsAhead = new Map<string, number[]>();

  constructor(entries: RecordEntry[]) {
    for (const entry of entries.toReversed()) {
      if (!("conversation" in entry)) continue;
      const instants = this.instantsAhead.get(entry.conversation) ?? [];
      this.instantsAhead.set(entry.conversation, instants);
      instants.push(entry.at ?? -Infinity);
    }
    for (const [index, entry] of entries.entries()) {
      if ("conversation" in entry) this.addConversation(entry, index);
      else if ("env" in entry) this.addEnv(entry, index);
    }
  }

  private addConversation(entry: ConversationEntry, index: number): void {
    const lines: Lines = this.conversations.get(entry.conversation) ?? { agentTurns: [], userTurns: [] };
    this.conversations.set(entry.conversation, lines);
    this.instantsAhead.get(entry.conversation)?.pop();
    const scene = this.onStage.get(entry.conversation)?.scene;
    if (entry.type === "message" && entry.role === "user") {
      const next = newScene();
      lines.agentTurns.push(next);
      this.onStage.set(entry.conversation, { role: entry.agent_role, scene: next });
    } else if (entry.type === "wait") {
      scene?.moves.push({ index, env: null, tool: "wait", args: entry.args });
    } else if (entry.type === "think") {
      scene?.moves.push({ index, micros: entry.micros });
    } else if (entry.type === "message") {
      this.leaveStage(entry, index, { value: entry.parts });
    } else if (entry.type === "user_answer") {
      const fault = entry.failure === undefined ? undefined : { reason: entry.failure, message: entry.failure };
      lines.userTurns.push({ moves: [], endIndex: index, outcome: { value: entry.parts, fault } });
    } else if (entry.type === "conversation_end") {
      this.leaveStage(entry, index, { value: [] });
      const culprit = culpritOf(entry.reason, lines)?.outcome;
      if (culprit) culprit.fault = { reason: entry.reason, message: entry.error ?? "" };
    }
  }

  private leaveStage({ conversation }: ConversationEntry, index: number, outcome: Outcome): void {
    const scene = this.onStage.get(conversation)?.scene;
    if (scene) Object.assign(scene, { endIndex: index, outcome });
    this.onStage.delete(conversation);
  }

  private addEnv(entry: EnvEntry, index: number): void {
    this.envs.add(entry.env);
    if (entry.type === "executor_call") {
      const key = instructionKey(entry);
      this.instructions.set(key, [...(this.instructions.get(key) ?? []), newScene()]);
    } else if (entry.type === "executor_result") {
      const fault = entry.is_error ? { reason: "agent_failed", message: asText(entry.value) } : undefined;
      const scene = this.instructionOf(entry);
      if (scene) Object.assign(scene, { endIndex: index, outcome: { value: entry.value, fault } });
    } else if (entry.type === "call" && entry.parent === undefined && entry.source !== "post_turn_hook") {
      // Hooks and tools run again, and make their own calls.
      const cause = entry.caused_by?.[0];
      const scene = cause ? this.instructionOf(cause) : this.turnInRole(entry.role);
      scene?.moves.push({ index, env: entry.env, tool: entry.tool, args: entry.args });
    }
  }

  private instructionOf(cause: Cause): Scene | undefined {
    return this.instructions.get(instructionKey(cause))?.find(({ outcome }) => outcome === null);
  }

  /** Of two agents in one role, either can make the call if it is awake, and the next to be heard from is. */
  private turnInRole(role: string): Scene | undefined {
    let soonest: { scene: Scene; at: number } | undefined;
    for (const [conversation, turn] of this.onStage) {
      const at = this.instantsAhead.get(conversation)?.at(-1) ?? Infinity;
      if (turn.role === role && (!soonest || at < soonest.at)) soonest = { scene: turn.scene, at };
    }
    return soonest?.scene;
  }
}
