import { copyJson, isJsonObject, type JsonObject, readResult } from "../kernel/index.js";
import { InputError, messageOf, quote } from "../time/index.js";
import type { Parts } from "./parts.js";
import { isThenable, type Outcome, RelayedReply, returned, thrown, unanswered } from "./reply.js";
import type { Tool, ToolContext, ToolResult } from "./types.js";

/** Gives what the tool returned. A throw comes back as a `Failure`. */
export function runTool(tool: Tool, args: JsonObject, context: ToolContext): unknown {
  try {
    return tool.run(args, context);
  } catch (error) {
    return thrown(error);
  }
}

/** Runs a tool under its time limit, and hands the outcome to `finish`: at once, if the tool is synchronous. */
export function invoke<T>(
  { limits, toolSeconds }: Parts,
  name: string,
  started: unknown,
  finish: (outcome: Outcome) => T | Promise<T>,
): T | Promise<T> {
  if (!isThenable(started)) return finish(returned(started));
  return new Promise((resolve, reject) => {
    limits.watch(started, name, toolSeconds, (outcome) => {
      try {
        resolve(finish(outcome));
      } catch (error) {
        reject(error);
      }
    });
  });
}

/** A copy of a caller's arguments, or the refusal of them. */
export function copyArguments(args: unknown): { args: JsonObject } | Outcome {
  try {
    const copy = copyJson(args);
    if (isJsonObject(copy)) return { args: copy };
    throw new InputError(`expected an object, got ${quote(copy)}`);
  } catch (error) {
    return unanswered("refused", `arguments: ${messageOf(error)}`);
  }
}

/** The caller gets a copy, so that it holds no live part of the world. */
export function resultOf(outcome: Outcome): ToolResult {
  const { isError, failure, native } = outcome;
  try {
    const value = copyJson(outcome.value);
    const result: ToolResult = {
      isError,
      value: outcome instanceof RelayedReply && !isError ? readResult(value) : value,
    };
    if (failure !== undefined) result.failure = failure;
    if (native !== undefined) result.native = native;
    return result;
  } catch (error) {
    return { isError: true, value: `the tool's answer is not JSON: ${messageOf(error)}` };
  }
}
