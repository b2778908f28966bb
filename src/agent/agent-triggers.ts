import { textPart } from "../a2a/index.js";
import type { JsonObject } from "../kernel/index.js";
import { InputError, quote } from "../time/index.js";
import { type CompiledAgentTrigger, MAX_AGENT_TRIGGERS, type Situation } from "./agent-trigger-schema.js";
import type { Part } from "./types.js";

export interface DecideRequest {
  /** Counts from 1. */
  turn: number;
  solver_message?: string;
  context_id?: string;
  /** Statuses by env id and trigger id. */
  env_triggers?: Record<string, Record<string, string>>;
  /** With false, a decision that fires nothing leaves no trace. */
  record_unfired?: boolean;
}

export interface TriggerDecision {
  parts: Part[];
  done: boolean;
  fired: string[];
}

const MAX_CONTEXTS = 1024;
const MAX_CONTEXT_ID_LENGTH = 256;
const MAX_MESSAGE_LENGTH = 200_000;
const KEPT_LOG_ENTRIES = 1024;

/** A user's script: what it says, and when it ends the conversation, before a simulated user is asked. */
export class AgentTriggers {
  private triggers = new Map<string, CompiledAgentTrigger>();
  private readonly contexts = new Map<string, { turn: number; fired: Set<string> }>();
  private readonly log: JsonObject[] = [];
  private lastSeq = 0;

  get size(): number {
    return this.triggers.size;
  }

  /** Takes the result of `compileAgentTriggers`, and adds all of it or nothing. */
  register(batch: readonly CompiledAgentTrigger[]): { added: string[]; all: string[] } {
    const triggers = new Map(this.triggers);
    const added = batch.map((trigger) => {
      const id = trigger.id ?? `trg_${(triggers.size + 1).toString(16).padStart(12, "0")}`;
      if ((triggers.get(id) ?? trigger).fingerprint !== trigger.fingerprint) {
        throw new InputError(`the agent trigger ${quote(id)} is already registered with another spec`);
      }
      triggers.set(id, trigger);
      return id;
    });
    if (triggers.size > MAX_AGENT_TRIGGERS) {
      throw new InputError(`a user may have at most ${MAX_AGENT_TRIGGERS} agent triggers`, "limit");
    }
    this.triggers = triggers;
    this.note({ kind: "registered", detail: { added: [...added] } });
    return { added, all: [...triggers.keys()] };
  }

  /** The ids of an env's triggers that some condition reads. */
  watchedIn(envId: string): string[] {
    const named = [...this.triggers.values()].flatMap(({ envTriggers }) => envTriggers);
    return named.flatMap((pair) => (pair.envId === envId ? pair.triggerId : []));
  }

  /** Fires every match, in the order of registration. */
  decide(request: DecideRequest): TriggerDecision {
    const { turn, solver_message: message = "", context_id = "default", env_triggers = {} } = request;
    checkRequest(turn, message, context_id);
    const known = this.contexts.get(context_id);
    // A turn that does not move on means that the conversation has started again.
    const restarts = known !== undefined && turn <= known.turn;
    const spent = known && !restarts ? known.fired : new Set<string>();
    const situation: Situation = { turn, message, statusOf: (envId, id) => env_triggers[envId]?.[id] };
    const matches = [...this.triggers].filter(
      ([id, { once, when }]) => !(once && spent.has(id)) && when.holds(situation),
    );

    if (matches.length > 0 || request.record_unfired !== false) {
      if (!known && this.contexts.size >= MAX_CONTEXTS) {
        throw new InputError(`agent triggers follow at most ${MAX_CONTEXTS} conversations`, "limit");
      }
      if (restarts) this.note({ kind: "reset", context_id, turn });
      this.contexts.set(context_id, { turn, fired: spent });
    }
    for (const [id] of matches) {
      spent.add(id);
      this.note({ kind: "fired", trigger_id: id, turn, context_id });
    }
    const says = matches.flatMap(([, trigger]) => trigger.says);
    return {
      parts: says.length > 0 ? [textPart(says.join("\n"))] : [],
      done: matches.some(([, trigger]) => trigger.ends),
      fired: matches.map(([id]) => id),
    };
  }

  state(): { triggers: { id: string; when_type: string; once: boolean }[]; firing_log: JsonObject[] } {
    const triggers = Array.from(this.triggers, ([id, { when, once }]) => ({ id, when_type: when.type, once }));
    return { triggers, firing_log: [...this.log] };
  }

  private note(entry: JsonObject): void {
    if (this.log.push({ seq: ++this.lastSeq, ...entry }) > KEPT_LOG_ENTRIES) this.log.shift();
  }
}

function checkRequest(turn: number, message: string, contextId: string): void {
  if (!Number.isInteger(turn) || turn < 1) throw new InputError(`turn must be an integer from 1, got ${quote(turn)}`);
  if (message.length > MAX_MESSAGE_LENGTH) {
    throw new InputError(`agent triggers read replies of at most ${MAX_MESSAGE_LENGTH} characters`, "limit");
  }
  if (contextId.length > MAX_CONTEXT_ID_LENGTH) {
    throw new InputError(`context_id may have at most ${MAX_CONTEXT_ID_LENGTH} characters`, "limit");
  }
}
