import { copyParts, textOf } from "./parts.js";
import type { AgentTurn, Part } from "./types.js";

/** The tools of one turn. */
export interface TurnTools {
  list(): AgentTurn["tools"];
  call: AgentTurn["callTool"];
  /** Real time that the turn has spent waiting for the clock, which is not held against it. */
  readonly waitedMs: number;
  /** Takes no more calls. Gives a promise if some are still out. */
  close(): Promise<unknown> | undefined;
}

export interface Question {
  number: number;
  parts: Part[];
  now: number | null;
  tools: TurnTools;
  timeoutSeconds: number;
}

/**
 * What an agent is handed. Most agents read few of its members, so the dear ones are made when read. They are its own
 * properties, so that a wrapper may spread it, and all else is truly private.
 */
export class Turn implements AgentTurn {
  static readonly #lazy = Object.entries<{ enumerable: true; get(this: Turn): unknown }>({
    parts: {
      enumerable: true,
      get() {
        this.#parts ??= copyParts(this.#question.parts);
        return this.#parts;
      },
    },
    tools: {
      enumerable: true,
      get() {
        return this.#question.tools.list();
      },
    },
    signal: {
      enumerable: true,
      get() {
        return this.#controller.signal;
      },
    },
  });

  readonly number: number;
  readonly message: string;
  readonly now: number | null;
  readonly callTool: AgentTurn["callTool"];
  declare readonly parts: Part[];
  declare readonly tools: AgentTurn["tools"];
  declare readonly signal: AbortSignal;
  readonly #question: Question;
  readonly #controller: AbortController;
  #parts: Part[] | undefined;

  constructor(question: Question, controller: AbortController) {
    this.number = question.number;
    this.message = textOf(question.parts);
    this.now = question.now;
    this.callTool = question.tools.call;
    this.#question = question;
    this.#controller = controller;
    for (const [name, descriptor] of Turn.#lazy) Object.defineProperty(this, name, descriptor);
  }
}
