import type { Executor } from "../runtime/index.js";
import { quote } from "../time/index.js";
import { A2aClient } from "./client.js";
import { lastText, textPart } from "./parts.js";

/** For `SimulationOptions.remoteExecutor`: sends an instruction to the executor's `a2a_url`, and gives its reply. */
export const a2aExecutor: Executor = async ({ executor, url, instruction, triggerId, signal }) => {
  if (url === null) throw new Error(`The executor ${quote(executor)} has no a2a_url`);
  const options = { contextId: `trigger-${triggerId}`, signal, once: true };
  const { state, parts } = await new A2aClient(url).send([textPart(instruction)], options);
  const text = lastText(parts);
  if (state !== "completed") throw new Error(`The executor's task ended as ${state}${text && `: ${text}`}`);
  return text;
};
