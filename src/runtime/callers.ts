import { copyJson, type Hold, type Json, type JsonObject } from "../kernel/index.js";
import { nameSchema, parseWith } from "../spec/index.js";
import { InputError } from "../time/index.js";
import type { CallEvent, Cause, ResultEvent } from "./events.js";
import { copyArguments, invoke, resultOf, runTool } from "./invoke.js";
import type { Parts } from "./parts.js";
import { after } from "./real-time.js";
import { type Outcome, RelayedReply, unanswered } from "./reply.js";
import type { CallOptions, ObservedCall, ToolContext, ToolResult } from "./types.js";

export interface Caller extends CallOptions {
  readonly causedBy?: Cause[] | undefined;
  readonly parent?: number;
}

interface Started {
  readonly number: number;
  readonly role: string;
  readonly tool: string;
  readonly args: JsonObject;
  readonly readOnly: boolean;
}

/** The calls of agents, executors and hooks: those that role rules govern and that triggers hear. */
export class Callers {
  lastCall = 0;
  /** Calls whose tools have not answered yet. */
  underWay = 0;
  /** What each role's executor is working on. */
  readonly causes = new Map<string, Set<Cause>>();
  private readonly parts: Parts;

  constructor(parts: Parts) {
    this.parts = parts;
  }

  async call(name: string, given: unknown, caller: Caller): Promise<ToolResult> {
    const { parts } = this;
    const role = caller.role ?? "default";
    parts.driver.catchUp();
    const tool = parts.toolbox.findFor(role, name);
    if (!("run" in tool)) return resultOf(tool);
    const copied = copyArguments(given);
    if (!("args" in copied)) return resultOf(copied);
    try {
      parts.kernel.admitCall(role, name, copied.args);
    } catch (error) {
      if (error instanceof InputError) return resultOf(unanswered("refused", error.message));
      throw error;
    }
    const call = this.start(role, name, copied.args, tool.readOnly === true, caller);
    const context: ToolContext = {
      now: parts.kernel.now,
      role,
      triggerId: null,
      callTool: (nested, args = {}) => this.call(nested, args, { ...caller, parent: call.number }),
    };
    if (caller.session !== undefined) context.session = caller.session;
    return invoke(parts, name, runTool(tool, copyJson(call.args), context), (outcome) => this.finish(call, outcome));
  }

  async observe({ role = "default", tool, args = {}, result, isError = false, readOnly }: ObservedCall): Promise<void> {
    const { kernel, driver, toolbox } = this.parts;
    parseWith(nameSchema, tool, "tool");
    parseWith(nameSchema, role, "role");
    const copied = copyArguments(args);
    if (!("args" in copied)) throw new InputError(String(copied.value));
    const value = copyJson(result);
    driver.catchUp();
    if (!isError) kernel.admitCall(role, tool, copied.args);
    const call = this.start(role, tool, copied.args, readOnly ?? toolbox.find(tool)?.readOnly === true, {});
    await this.finish(call, { isError, value });
  }

  private start(role: string, tool: string, args: JsonObject, readOnly: boolean, caller: Caller): Started {
    const { stream, kernel, driver } = this.parts;
    const number = ++this.lastCall;
    if (stream.heard) {
      const event: CallEvent = { type: "call", at: kernel.now, call: number, role, tool, args };
      const causes = caller.causedBy ?? this.causes.get(role);
      if (caller.source !== undefined) event.source = caller.source;
      if (caller.hookArtifactId !== undefined) event.hook_artifact_id = caller.hookArtifactId;
      if (causes !== undefined) event.caused_by = [...causes];
      if (caller.parent !== undefined) event.parent = caller.parent;
      stream.push(event);
      driver.announce();
    }
    this.underWay += 1;
    return { number, role, tool, args, readOnly };
  }

  private finish({ number, role, tool, args, readOnly }: Started, outcome: Outcome): ToolResult | Promise<ToolResult> {
    const { stream, kernel, driver } = this.parts;
    const result = resultOf(outcome);
    this.underWay -= 1;
    driver.catchUp();
    if (stream.heard) {
      const event: ResultEvent = {
        type: "result",
        at: kernel.now,
        call: number,
        is_error: result.isError,
        value: copyJson(result.value),
      };
      if (result.failure !== undefined) event.failure = result.failure;
      if (result.native !== undefined) event.native = result.native;
      stream.push(event);
    }
    const heard: Json = outcome instanceof RelayedReply ? outcome.value : result.value;
    const hold = result.isError ? null : kernel.observe({ role, tool, args, result: heard, readOnly });
    const caughtUp = driver.workThrough();
    if (hold !== null && kernel.heldBy(hold.id)) return this.outlast(hold).then(() => result);
    return caughtUp === null ? result : caughtUp.then(() => result);
  }

  /** On expiry the call is answered as usual, and the fires carry on. */
  private outlast({ id, timeoutSeconds }: Hold): Promise<void> {
    const { kernel, stream, driver, realTime } = this.parts;
    const cancel = after(realTime, timeoutSeconds * 1000, () => {
      const trigger_ids = [...(kernel.heldBy(id) ?? [])].sort();
      stream.push({ type: "barrier_timeout", at: kernel.now, trigger_ids, timeout_s: timeoutSeconds });
      driver.endHold(id);
    });
    return driver.until(id).finally(cancel);
  }
}
