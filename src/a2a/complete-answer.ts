import { isJsonObject, type Json } from "../kernel/index.js";

/**
 * Fills in what the SDK demands of a 0.3 answer and AgentEnv does not. AgentEnv reads only a task's id, its state and
 * its status message's parts, so peers written for it send little else.
 */
export function completeAnswer(answer: unknown, requestId: Json): object {
  if (!isJsonObject(answer)) throw new Error("it is not a JSON-RPC response");
  const { error, result } = answer;
  const envelope = { jsonrpc: "2.0", id: requestId };
  if (error) return { ...envelope, error };
  if (!isJsonObject(result)) throw new Error("it has no result");
  if (result.parts) return { ...envelope, result: completeMessage(result) };
  const { state, message } = isJsonObject(result.status) ? result.status : {};
  return { ...envelope, result: { kind: "task", id: result.id, status: { state, message: completeMessage(message) } } };
}

function completeMessage(message: Json | undefined): object | undefined {
  if (!isJsonObject(message)) return undefined;
  return { kind: "message", messageId: "reply", role: "agent", parts: message.parts ?? [] };
}
