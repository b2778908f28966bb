// The tool calls that triggers make. They set nothing off, and no role rule applies to them.
import {
  answerCheck,
  asJson,
  type Check,
  checkCall,
  copyJson,
  type JsonObject,
  startCheck,
  type ToolEffect,
} from "../kernel/index.js";
import type { ActionCallEvent } from "./events.js";
import { copyArguments, invoke, resultOf, runTool } from "./invoke.js";
import type { Parts } from "./parts.js";
import { isThenable, isValue, type Outcome, returned } from "./reply.js";
import { noSuchTool } from "./toolbox.js";
import type { ToolResult } from "./types.js";

/** Who a call is made for. With no trigger, it is the embedder reading the world. */
interface OnBehalf {
  readonly triggerId: string | null;
  readonly actionIndex: number | null;
  readonly as: string | null;
}

function startCall(parts: Parts, behalf: OnBehalf, name: string, args: JsonObject): unknown {
  const tool = parts.toolbox.find(name);
  if (tool === undefined) return noSuchTool(name);
  return runTool(tool, args, {
    now: parts.kernel.now,
    role: behalf.as,
    triggerId: behalf.triggerId,
    callTool: (nested, nestedArgs) => callNested(parts, behalf, nested, nestedArgs),
  });
}

function report(
  { stream, kernel }: Parts,
  { triggerId, actionIndex, as }: OnBehalf,
  purpose: ActionCallEvent["purpose"],
  tool: string,
  args: JsonObject,
  { isError, value }: Outcome,
): void {
  if (triggerId === null) return;
  stream.push({
    type: "action_call",
    at: kernel.now,
    trigger_id: triggerId,
    action_index: actionIndex,
    purpose,
    tool,
    args,
    as,
    is_error: isError,
    value: asJson(value),
  });
}

async function callNested(parts: Parts, behalf: OnBehalf, name: string, given: unknown = {}): Promise<ToolResult> {
  const copied = copyArguments(given);
  if (!("args" in copied)) return resultOf(copied);
  return invoke(parts, name, startCall(parts, behalf, name, copyJson(copied.args)), (outcome) => {
    if (parts.stream.heard) report(parts, behalf, "nested", name, copied.args, outcome);
    // It may have scheduled a check, and a tool may call long after its action has ended.
    parts.driver.changed();
    return resultOf(outcome);
  });
}

function finish(parts: Parts, effect: ToolEffect, sent: JsonObject | null, outcome: Outcome): void {
  if (sent !== null) report(parts, effect, effect.purpose, effect.tool, sent, outcome);
  if (outcome.isError) parts.kernel.fail(effect.ticket, String(outcome.value), outcome.failure === undefined);
  else parts.kernel.succeed(effect.ticket, outcome.value);
}

function finishNowOrLater(parts: Parts, effect: ToolEffect, sent: JsonObject | null, answer: unknown): void {
  if (!isThenable(answer)) {
    finish(parts, effect, sent, returned(answer));
    return;
  }
  parts.limits.watch(answer, effect.tool, parts.toolSeconds, (outcome) => {
    parts.driver.readRealTime();
    finish(parts, effect, sent, outcome);
    parts.driver.work();
  });
}

/** The tool may change its arguments, and a listener should see them as they were sent. */
function argumentsAsSent({ args }: ToolEffect): JsonObject {
  return asJson(args) as JsonObject;
}

export function performToolCall(parts: Parts, effect: ToolEffect): void {
  const sent = parts.stream.heard === true ? argumentsAsSent(effect) : null;
  const started = startCall(parts, effect, effect.tool, effect.args);
  if (sent === null && isValue(started)) parts.kernel.succeed(effect.ticket, started);
  else finishNowOrLater(parts, effect, sent, started);
}

export async function readCheck(parts: Parts, check: Check): Promise<boolean> {
  const run = startCheck(check);
  for (;;) {
    const { tool, args } = checkCall(run, {});
    const started = startCall(parts, { triggerId: null, actionIndex: null, as: null }, tool, args);
    const held = await invoke(
      parts,
      tool,
      started,
      ({ isError, value }) => !isError && answerCheck(run, asJson(value)),
    );
    if (held !== null) return held;
  }
}
