import type { McpSessions } from "../mcp/sessions.js";
import type { AgentWorld, CallFor } from "../protocol/index.js";

export interface LazySessions {
  get(): Promise<McpSessions>;
  close(): Promise<void>;
}

/** Loads the MCP SDK at the first MCP request, since it would otherwise take most of the start-up time. */
export function lazySessions(world: AgentWorld, call: CallFor): LazySessions {
  let sessions: Promise<McpSessions> | undefined;
  return {
    get() {
      sessions ??= import("../mcp/sessions.js").then(({ McpSessions }) => new McpSessions(world, call));
      return sessions;
    },
    close: async () => (await sessions)?.close(),
  };
}
