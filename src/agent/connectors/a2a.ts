import { A2aClient, lastText, textPart } from "../../a2a/index.js";
import { AgentFault } from "../faults.js";
import type { AgentForms } from "../load-agent.js";
import type { AgentFactory, Part } from "../types.js";
import { openToolPort } from "./tool-port.js";

/** An A2A peer. The first part's metadata tells it where its tools are, and what the step has set for it. */
export function a2aAgent({ a2a_url, agent_port }: AgentForms["a2a_url"]): AgentFactory {
  const client = new A2aClient(a2a_url);
  return async (context) => {
    const { usedAs, contextId, systemPrompt, settings } = context;
    const port = usedAs === "user" ? undefined : await openToolPort(context, agent_port);
    const { poll_interval_seconds: interval, ...passedOn } = settings;
    const setup = {
      ...passedOn,
      ...(systemPrompt !== undefined && { system_prompt: systemPrompt }),
      ...(port && { mcp_url: port.mcpUrl }),
    };
    const options = {
      contextId,
      pollIntervalSeconds: typeof interval === "number" ? interval : undefined,
      once: usedAs === "executor",
    };
    let sending: Promise<unknown> | undefined;
    // A turn that was cut short is still cancelling its task.
    context.onClose(() => sending);

    return async (turn) => {
      if (port) port.turn = turn;
      const [first = textPart(""), ...rest] = turn.parts;
      const tagged: Part =
        Object.keys(setup).length > 0 ? { ...first, metadata: { ...first.metadata, tickless: setup } } : first;
      const answer = client.send([tagged, ...rest], { ...options, signal: turn.signal });
      sending = answer;
      const { state, parts } = await answer;
      if (state === "completed" || (usedAs === "agent" && state !== "failed")) return parts;
      const words = lastText(parts).slice(0, 300);
      const message = `the task of ${a2a_url} ended as ${state}${words && `: ${words}`}`;
      throw new AgentFault(usedAs === "user" ? "user_not_completed" : "agent_failed", message, { parts });
    };
  };
}
