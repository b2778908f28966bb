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

/** What was answered, or said in failing. */
export interface Outcome {
  value: Json;
  fault?: { reason: string; message: string };
}

/** One turn of an agent or a user, or one instruction to an executor. */
export interface Scene {
  moves: Move[];
  /** The place of the entry that shows that it is over. Infinity if the record stops first. */
  endIndex: number;
  outcome: Outcome | null;
}

/** What the agent and the user of one conversation did. */
export interface Lines {
  agentTurns: Scene[];
  userTurns: Scene[];
  /** By turn number. */
  thinkMicros: Map<number, number>;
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

  constructor(entries: RecordEntry[]) {
    for (const [index, entry] of entries.entries()) {
      if ("conversation" in entry) this.addConversation(entry, index);
      else if ("env" in entry) this.addEnv(entry, index);
    }
  }

  private addConversation(entry: ConversationEntry, index: number): void {
    const lines: Lines = this.conversations.get(entry.conversation) ?? {
      agentTurns: [],
      userTurns: [],
      thinkMicros: new Map(),
    };
    this.conversations.set(entry.conversation, lines);
    const scene = this.onStage.get(entry.conversation)?.scene;
    if (entry.type === "message" && entry.role === "user") {
      const next = newScene();
      lines.agentTurns.push(next);
      this.onStage.set(entry.conversation, { role: entry.agent_role, scene: next });
    } else if (entry.type === "wait") {
      scene?.moves.push({ index, env: null, tool: "wait", args: entry.args });
    } else if (entry.type === "think") {
      // The reply is recorded only once the thinking has been charged.
      lines.thinkMicros.set(entry.turn, entry.micros);
      if (scene) scene.endIndex = index;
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
    if (scene) Object.assign(scene, { endIndex: Math.min(scene.endIndex, index), outcome });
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

  /** Of two agents in one role, either can make the call to the same effect. */
  private turnInRole(role: string): Scene | undefined {
    for (const turn of this.onStage.values()) {
      if (turn.role === role && turn.scene.endIndex === Infinity) return turn.scene;
    }
    return undefined;
  }
}
