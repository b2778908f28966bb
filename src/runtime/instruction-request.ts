import type { InstructionEffect } from "../kernel/index.js";
import type { CallTool, ExecutorRequest } from "./types.js";

/** Its signal is made on demand, since that costs more than all the rest and most executors never ask for it. */
export class InstructionRequest implements ExecutorRequest {
  readonly executor: string | null;
  readonly role: string;
  readonly url: string | null;
  readonly instruction: string;
  readonly triggerId: string;
  readonly actionIndex: number;
  readonly fire: number;
  readonly now: number | null;
  readonly callTool: CallTool;
  #controller: AbortController | undefined;

  constructor(effect: InstructionEffect, now: number | null, callTool: CallTool) {
    this.executor = effect.executor.name;
    this.role = effect.executor.role;
    this.url = effect.executor.url;
    this.instruction = effect.instruction;
    this.triggerId = effect.triggerId;
    this.actionIndex = effect.actionIndex;
    this.fire = effect.fire;
    this.now = now;
    this.callTool = callTool;
  }

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    return this.#controller.signal;
  }

  giveUp(reason: string): void {
    this.#controller ??= new AbortController();
    this.#controller.abort(new Error(reason));
  }
}
