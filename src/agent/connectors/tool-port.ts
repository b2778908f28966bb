import type { AgentWorld } from "../../protocol/index.js";
import type { AgentContext, AgentTurn } from "../types.js";

/** An agent port whose tools are those of the turn under way. Between turns it has none. */
export interface ToolPort {
  mcpUrl: string;
  turn: AgentTurn | undefined;
}

/** On a fixed port the path is fixed too, so that a peer can be set up for it beforehand. */
export async function openToolPort({ role, onClose }: AgentContext, fixedPort?: number): Promise<ToolPort> {
  const { serveAgentPort } = await import("../../http/index.js");
  const port: ToolPort = { mcpUrl: "", turn: undefined };
  const world: AgentWorld = {
    get now() {
      return port.turn?.now ?? null;
    },
    listTools: () => port.turn?.tools ?? [],
    callTool: async (tool, args) => port.turn?.callTool(tool, args) ?? { isError: true, value: "no turn is under way" },
  };
  const served = await serveAgentPort(world, fixedPort === undefined ? [role] : [], { port: fixedPort });
  onClose(() => served.close());
  port.mcpUrl = served.mcpUrl(fixedPort === undefined ? role : "default");
  return port;
}
