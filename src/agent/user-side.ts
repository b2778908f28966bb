import { lastText, textPart } from "../a2a/index.js";
import { isJsonObject, type JsonObject, readResult } from "../kernel/index.js";
import { InputError } from "../time/index.js";
import type { AgentTriggers } from "./agent-triggers.js";
import { AgentFault, asFault } from "./faults.js";
import { isBlank } from "./parts.js";
import type { Scene } from "./scene.js";
import { Speaker } from "./speaker.js";
import { LentTools, NO_TOOLS } from "./turn-tools.js";
import type { Part, UserAnswer, UserPeer } from "./types.js";

const OUTPUT_FORMAT: JsonObject = {
  type: "json_schema",
  schema: {
    type: "object",
    properties: { message: { type: "string" }, done: { type: "boolean" } },
    required: ["message", "done"],
  },
};

/** The user's side of one conversation: its agent triggers, and then a simulated user or a person. */
export class User {
  private readonly scene: Scene;
  private peer: { kind: UserPeer["kind"]; speaker: Speaker } | undefined;
  private asked = 0;

  constructor(scene: Scene) {
    this.scene = scene;
  }

  get triggers(): AgentTriggers | undefined {
    const triggers = this.scene.options.user?.triggers;
    return triggers?.size ? triggers : undefined;
  }

  /** Finds the peer. Agent triggers may do without one. */
  async lookUp(): Promise<void> {
    if (this.peer) return;
    const find = this.scene.options.user?.find;
    if (!find) {
      if (this.triggers) return;
      throw new InputError("nobody can answer the agent: add a hook that decides or a user, or allow only one turn");
    }
    const { agent, kind, name = "human_agent", systemPrompt, settings } = await find();
    const context = { name, systemPrompt, role: "user", usedAs: "user", contextId: this.scene.contextId } as const;
    const format: JsonObject = kind === "simulated" ? { output_format: OUTPUT_FORMAT } : {};
    this.peer = { kind, speaker: new Speaker(agent, { ...context, settings: { ...format, ...settings } }) };
  }

  async decide(reply: Part[], recordUnfired: boolean): Promise<UserAnswer | null> {
    const { triggers, scene } = this;
    if (!triggers) return null;
    const { turn, metadata } = scene;
    // A whole snapshot costs as much as there are triggers, so it is taken only when it will be kept.
    const envs = await this.snapshot(recordUnfired ? undefined : triggers);
    const { parts, done, fired } = triggers.decide({
      turn,
      solver_message: lastText(reply),
      context_id: scene.contextId,
      env_triggers: envs,
      record_unfired: recordUnfired,
    });
    if (recordUnfired || fired.length > 0) {
      metadata.append("env_trigger_snapshots", { turn, envs: recordUnfired ? envs : await this.snapshot() });
      metadata.append("agent_trigger_firings", { turn, fired });
    }
    if (done) return parts.length > 0 ? { end: "agent_trigger_done", message: parts } : { end: "agent_trigger_done" };
    return fired.length > 0 ? { message: parts } : null;
  }

  async askPeer(reply: Part[], note: string | undefined): Promise<UserAnswer> {
    const { scene } = this;
    await this.lookUp().catch((error) => Promise.reject(asFault(error, "user_failed", "finding the user")));
    if (!this.peer) return { message: [] };
    scene.throwIfInterrupted();
    const { kind, speaker } = this.peer;
    const aside =
      kind === "simulated" && note ? [textPart(`[A note for you, which the agent cannot see] ${note}`)] : [];
    let parts: Part[];
    try {
      parts = await speaker.ask({
        number: ++this.asked,
        parts: [...reply, ...aside],
        now: scene.now,
        tools: new LentTools(NO_TOOLS),
        timeoutSeconds: scene.options.user?.timeoutSeconds ?? 600,
      });
    } catch (error) {
      scene.throwIfInterrupted();
      if (!(error instanceof AgentFault)) throw error;
      scene.emit({ type: "user_answer", parts: error.parts, failure: error.reason });
      if (error.reason === "user_timeout" || error.reason === "user_not_completed") return { end: error.reason };
      throw error;
    }
    scene.emit({ type: "user_answer", parts });
    if (parts.every(isBlank)) return { end: "user_no_parts" };
    return kind === "simulated" ? this.interpret(parts) : { message: parts };
  }

  interrupt(fault: AgentFault): void {
    this.peer?.speaker.interrupt(fault);
  }

  close(): Promise<void> | undefined {
    return this.peer?.speaker.close();
  }

  private interpret(parts: Part[]): UserAnswer {
    const first = parts.find((part) => part.kind === "text");
    if (!first) return { end: "user_no_parts" };
    const answer = readResult(first.text);
    const { message, done, ...fields } = isJsonObject(answer) ? answer : ({} as JsonObject);
    if (typeof message !== "string" || typeof done !== "boolean") return { message: [textPart(first.text)] };
    if (Object.keys(fields).length > 0) {
      this.scene.metadata.append("usersim_turn_outputs", { turn: this.scene.turn, fields });
    }
    return done ? { end: "user_done" } : { message: [textPart(message)] };
  }

  private async snapshot(onlyFor?: AgentTriggers): Promise<Record<string, Record<string, string>>> {
    const rows = this.scene.timeline.envs.map(async (env) => {
      const statuses = await env.triggerStatuses(onlyFor?.watchedIn(env.id));
      return [env.id, Object.fromEntries(statuses)] as const;
    });
    return Object.fromEntries(await Promise.all(rows));
  }
}

/** The user's one answer to one reply. Questions take turns, so that even concurrent ones ask only once. */
export class AnswerSlot {
  answer: UserAnswer | null = null;
  /** The latest question. */
  asking: Promise<UserAnswer | null> | undefined;
  private readonly user: User;
  readonly reply: Part[];

  constructor(user: User, reply: Part[]) {
    this.user = user;
    this.reply = reply;
  }

  askTriggers(): Promise<UserAnswer | null> | UserAnswer | null {
    if (!this.user.triggers && !this.asking) return null;
    return this.fill(() => this.user.decide(this.reply, false));
  }

  askUser(note?: string): Promise<UserAnswer> {
    const { user, reply } = this;
    return this.fill(async () => (await user.decide(reply, true)) ?? user.askPeer(reply, note)) as Promise<UserAnswer>;
  }

  private fill(ask: () => Promise<UserAnswer | null>): Promise<UserAnswer | null> {
    this.asking = Promise.resolve(this.asking).then(async () => {
      this.answer ??= await ask();
      return this.answer;
    });
    return this.asking;
  }
}
