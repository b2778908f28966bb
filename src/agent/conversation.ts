import type { EnvClock } from "../record/index.js";
import { formatInstant, InputError, quote } from "../time/index.js";
import { Breather } from "./breather.js";
import { ClockHook } from "./clock-hook.js";
import type { ClockReading, Env } from "./envs/env.js";
import { AgentFault, asFault } from "./faults.js";
import { ModuleHook } from "./hook-turn.js";
import { takeNotifications } from "./notifications.js";
import { isBlank, toParts } from "./parts.js";
import { RoleTools } from "./role-tools.js";
import { Scene } from "./scene.js";
import { Speaker } from "./speaker.js";
import { checkThinkTime, MeasuredTools, think } from "./think-time.js";
import { captureTriggerState } from "./trigger-state.js";
import { LentTools } from "./turn-tools.js";
import type { ConversationOptions, ConversationResult, Message, Part, UserAnswer } from "./types.js";
import { AnswerSlot, User } from "./user-side.js";
import { WaitTool } from "./wait-tool.js";

const FINAL_SETTLE_SECONDS = 60;

/**
 * Runs one conversation. It rejects only before the first turn, for a bad option. A later fault is in the result,
 * beside every message so far.
 */
export async function converse(options: ConversationOptions): Promise<ConversationResult> {
  const { maxTurns = 1000, timeoutSeconds = 600, thinkTime = 0, toolEnvIds, timeline } = options;
  if (!(Number.isInteger(maxTurns) || maxTurns === Number.POSITIVE_INFINITY) || maxTurns < 1) {
    throw new InputError(`maxTurns must be an integer from 1, got ${quote(maxTurns)}`);
  }
  if (!(timeoutSeconds > 0)) throw new InputError(`timeoutSeconds must be positive, got ${quote(timeoutSeconds)}`);
  checkThinkTime(thinkTime);
  const stray = toolEnvIds?.find((id) => !timeline.envs.some((env) => env.id === id));
  if (stray !== undefined) throw new InputError(`the agent is given the tools of ${quote(stray)}, which is not an env`);

  const scene = new Scene(options);
  try {
    return await new Conversation(scene, maxTurns, timeoutSeconds).run();
  } finally {
    if (!options.seat) timeline.leave(scene.seat);
  }
}

class Conversation {
  private readonly scene: Scene;
  private readonly maxTurns: number;
  private readonly timeoutSeconds: number;
  private readonly agentName: string;
  private readonly agent: Speaker;
  private readonly user: User;
  private readonly hooks: (ClockHook | ModuleHook)[];
  private readonly tools: RoleTools;
  private readonly messages: Message[] = [];
  /** A reply that is recorded once its time is known, or the conversation has broken. */
  private heldReply: Part[] | undefined;
  private envClock: EnvClock[] = [];

  constructor(scene: Scene, maxTurns: number, timeoutSeconds: number) {
    const { agent, agentName = "default-agent", systemPrompt, settings = {}, hooks = [], toolEnvIds } = scene.options;
    const { role, contextId, timeline } = scene;
    this.scene = scene;
    this.maxTurns = maxTurns;
    this.timeoutSeconds = timeoutSeconds;
    this.agentName = agentName;
    this.agent = new Speaker(agent, { name: agentName, systemPrompt, role, usedAs: "agent", contextId, settings });
    this.user = new User(scene);
    this.hooks = hooks.map((hook) =>
      hook.clock ? new ClockHook(scene, hook.id, hook.clock) : new ModuleHook(scene, hook, hook.postTurn),
    );
    const nextMessageAt = (t0: number): number => this.clockHook?.nextMessageAt(t0) ?? Number.POSITIVE_INFINITY;
    const toolEnvs = toolEnvIds ? timeline.envs.filter(({ id }) => toolEnvIds.includes(id)) : timeline.envs;
    this.tools = new RoleTools(toolEnvs, role, scene.options.waitTool ? new WaitTool(scene, nextMessageAt) : undefined);
  }

  async run(): Promise<ConversationResult> {
    const { scene, messages } = this;
    if (this.maxTurns > 1 && this.hooks.length === 0) await this.user.lookUp();
    await this.tools.checkNames();
    scene.metadata.set("a2a_conversations", scene.contextId);

    let outcome = await this.untilInterrupted().catch((error) => asFault(error, "env_failed", "the run"));
    try {
      this.close(outcome);
    } catch (error) {
      if (typeof outcome === "string") outcome = asFault(error, "env_failed", "the run");
    }
    await this.agent.close();
    await this.user.close();
    const result = { messages, turns: scene.turn, metadata: scene.metadata.run };
    return typeof outcome === "string"
      ? { endReason: outcome, ...result }
      : { endReason: outcome.reason, error: outcome, ...result };
  }

  private get clockHook(): ClockHook | undefined {
    return this.hooks.find((hook) => hook instanceof ClockHook);
  }

  /** An interruption waits for nobody, since a hook or an agent may never come back. */
  private untilInterrupted(): Promise<string> {
    const { scene } = this;
    const { signal } = scene.options;
    if (!signal) return this.talk();
    return new Promise((resolve, reject) => {
      const interrupt = (): void => {
        scene.interruption = new AgentFault("interrupted", "the run was interrupted", { cause: signal.reason });
        reject(scene.interruption);
        this.agent.interrupt(scene.interruption);
        this.user.interrupt(scene.interruption);
        scene.timeline.withdraw(scene.seat, scene.interruption);
      };
      if (signal.aborted) return interrupt();
      signal.addEventListener("abort", interrupt);
      this.talk()
        .then(resolve, reject)
        .finally(() => signal.removeEventListener("abort", interrupt));
    });
  }

  private async talk(): Promise<string> {
    const { scene } = this;
    // What is due at the start lands first, so that the prompt is its wake.
    if (this.clockHook) await scene.settle();
    const reason = await this.takeTurns();
    const { rests } = await scene.settle(Math.min(FINAL_SETTLE_SECONDS, scene.settleSeconds));
    if (scene.options.captureTriggerState !== false) await captureTriggerState(scene, rests);
    return reason;
  }

  private async takeTurns(): Promise<string> {
    const { scene } = this;
    const breather = new Breather();
    let parts = toParts(scene.options.prompt);
    for (;;) {
      await this.tools.refresh();
      this.stamp(scene.takeStillView()?.rests.map(({ clock }) => clock) ?? (await this.readClocks()));
      const startedAt = scene.now;
      const isLast = ++scene.turn >= this.maxTurns;
      scene.seat.forgetDue();
      this.record("user", parts);
      const reply = await this.getReply(parts);
      if (scene.isOutOfTime) return "end_time";
      const answer = await this.answer(reply, startedAt, isLast);
      scene.throwIfInterrupted();
      if (answer?.end !== undefined) {
        if (answer.message) {
          this.stamp(await this.readClocks());
          this.record("user", answer.message, true);
        }
        return answer.end;
      }
      if (answer === null || isLast) return "max_turns";
      const due = await takeNotifications(scene.timeline.envs, scene.role);
      parts = due.length > 0 ? [...due, ...answer.message.filter((part) => !isBlank(part))] : answer.message;
      if (parts.length === 0) return "nothing_to_send";
      if (breather.isDue) await breather.breathe();
    }
  }

  private async getReply(parts: Part[]): Promise<Part[]> {
    const { scene, timeoutSeconds } = this;
    const { turn: number, now, options } = scene;
    const { thinkTime = 0 } = options;
    const charge = typeof thinkTime === "function" ? thinkTime(number, (micros) => think(scene, micros)) : thinkTime;
    // An agent thinks before it acts, so the charge delays its reaction to what woke it.
    if (charge !== "measured" && charge > 0) await think(scene, charge);
    const measured = charge === "measured" ? new MeasuredTools(scene, this.tools) : undefined;
    const tools = new LentTools(measured ?? this.tools);
    const reply = scene.isOutOfTime ? [] : await this.agent.ask({ number, parts, now, tools, timeoutSeconds });
    this.heldReply = reply;
    if (measured) await measured.charge();
    scene.readings = await this.readClocks();
    this.stamp(scene.readings);
    this.heldReply = undefined;
    if (reply.length > 0 || !scene.isOutOfTime) this.record("agent", reply);
    return reply;
  }

  /** The first hook to decide does. Null if none does on the last turn, when the user is not asked. */
  private async answer(reply: Part[], startedAt: number | null, isLast: boolean): Promise<UserAnswer | null> {
    const slot = new AnswerSlot(this.user, reply);
    for (const hook of this.hooks) {
      if (hook instanceof ModuleHook) this.scene.readings = undefined;
      const decision = await hook.run(slot, startedAt, isLast);
      if (decision) return decision;
      this.scene.throwIfInterrupted();
    }
    this.scene.readings = undefined;
    return isLast ? null : slot.askUser();
  }

  private async readClocks(): Promise<(ClockReading | null)[]> {
    const clocks: (ClockReading | null)[] = [];
    for (const env of this.scene.timeline.envs) clocks.push(await readClockOrNull(env));
    return clocks;
  }

  /** Sets the time of the messages that follow. */
  private stamp(clocks: readonly (ClockReading | null)[]): void {
    const envClock: EnvClock[] = [];
    let now: number | null = null;
    for (const [index, env] of this.scene.timeline.envs.entries()) {
      const clock = clocks[index];
      if (!clock) continue;
      envClock.push({ env_id: env.id, env_step_id: env.stepId, virtual_time: formatInstant(clock.now) });
      now = Math.min(clock.now, now ?? clock.now);
    }
    this.scene.throwIfInterrupted();
    this.scene.now = now;
    this.envClock = envClock;
  }

  private record(role: Message["role"], parts: Part[], unsent = this.scene.isOutOfTime): void {
    const { scene, envClock } = this;
    const message: Message = envClock.length > 0 ? { role, parts, env_clock: envClock } : { role, parts };
    this.messages.push(message);
    const entry = { type: "message", agent: this.agentName, agent_role: scene.role, ...message } as const;
    scene.emit(unsent ? { ...entry, unsent } : entry);
  }

  private close(outcome: string | AgentFault): void {
    const { scene, user } = this;
    if (user.triggers) scene.metadata.set("agent_trigger_state", user.triggers.state().firing_log);
    if (typeof outcome === "string") {
      scene.emit({ type: "conversation_end", reason: outcome });
      return;
    }
    const lastWords = outcome.reason === "agent_failed" && outcome.parts.length > 0 ? outcome.parts : this.heldReply;
    if (lastWords) this.record("agent", lastWords);
    scene.emit({ type: "conversation_end", reason: outcome.reason, error: outcome.message });
  }
}

/** A stamp is not worth a conversation, so a gateway that does not answer is left out of it. */
function readClockOrNull(env: Env): ReturnType<Env["readClock"]> {
  const reading = env.readClock();
  return reading instanceof Promise ? reading.catch(() => null) : reading;
}
