import { textPart } from "../a2a/index.js";
import { isJsonObject } from "../kernel/index.js";
import { parseWith } from "../spec/index.js";
import { messageOf, quote } from "../time/index.js";
import { AgentFault, asFault } from "./faults.js";
import { partsSchema } from "./parts.js";
import { startTimer } from "./timer.js";
import { type Question, Turn, type TurnTools } from "./turn.js";
import type { Agent, AgentContext, AgentFactory, AgentTurn, Part } from "./types.js";

const AGENT_FAULTS = { failed: "agent_failed", timeout: "agent_timeout", junk: "agent_invalid_reply" } as const;
const USER_FAULTS = { failed: "user_failed", timeout: "user_timeout", junk: "user_failed" } as const;

/** One agent's side of one conversation. Whatever the agent does, `ask` gives parts or an `AgentFault` in time. */
export class Speaker {
  private readonly factory: AgentFactory;
  private readonly context: AgentContext;
  private readonly faults: typeof AGENT_FAULTS | typeof USER_FAULTS;
  private readonly releases: (() => unknown)[] = [];
  private agent: Agent | undefined;
  private stopTurn: ((fault: AgentFault) => void) | undefined;

  constructor(factory: AgentFactory, context: Omit<AgentContext, "onClose">) {
    this.factory = factory;
    this.context = { onClose: (release) => void this.releases.push(release), ...context };
    this.faults = context.usedAs === "user" ? USER_FAULTS : AGENT_FAULTS;
  }

  ask(question: Question): Promise<Part[]> {
    const { tools, timeoutSeconds } = question;
    const controller = new AbortController();
    const turn = new Turn(question, controller);
    return new Promise((resolve, reject) => {
      const stop = (fault: AgentFault): void => {
        clearTimeout(timer);
        tools.close();
        reject(fault);
        controller.abort(fault);
      };
      let excusedMs = 0;
      const expire = (): void => {
        const owedMs = tools.waitedMs - excusedMs;
        excusedMs += owedMs;
        if (owedMs > 0) timer = startTimer(owedMs / 1000, expire);
        else stop(new AgentFault(this.faults.timeout, `${this.title} gave no reply within ${timeoutSeconds} s`));
      };
      let timer = startTimer(timeoutSeconds, expire);
      this.stopTurn = stop;
      this.reply(turn, tools).then(
        (reply) => {
          clearTimeout(timer);
          if (this.stopTurn === stop) this.stopTurn = undefined;
          resolve(reply);
        },
        (error) => stop(asFault(error, this.faults.failed, this.title)),
      );
    });
  }

  /** Ends the turn that is under way, if any. */
  interrupt(fault: AgentFault): void {
    this.stopTurn?.(fault);
  }

  async close(): Promise<void> {
    if (this.releases.length > 0) await Promise.allSettled(this.releases.splice(0).map(async (release) => release()));
  }

  private get title(): string {
    return `the ${this.context.usedAs} ${quote(this.context.name)}`;
  }

  private async reply(turn: AgentTurn, tools: TurnTools): Promise<Part[]> {
    this.agent ??= await this.factory(this.context);
    if (typeof this.agent !== "function") {
      const shape = "({ systemPrompt }) => async (turn) => reply";
      throw new Error(`its factory must return a function, as in ${shape}, but returned ${quote(this.agent)}`);
    }
    const { agent } = this;
    const reply: unknown = await agent(turn);
    const outstanding = tools.close();
    if (outstanding) await outstanding;
    return this.read(reply);
  }

  private read(reply: unknown): Part[] {
    if (typeof reply === "string") return [textPart(reply)];
    const { usedAs } = this.context;
    // An executor is judged by what it does.
    if (usedAs === "executor" && !Array.isArray(reply)) return [];
    try {
      if (Array.isArray(reply)) return parseWith(partsSchema, reply, "the reply");
      if (usedAs === "user" && isJsonObject(reply) && "message" in reply) return [textPart(JSON.stringify(reply))];
      throw new Error(`got ${quote(reply)}`);
    } catch (error) {
      throw new AgentFault(
        this.faults.junk,
        `${this.title} must reply with text or a list of A2A parts: ${messageOf(error)}`,
      );
    }
  }
}
