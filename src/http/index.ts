export { a2aExecutor } from "../a2a/index.js";
export { type ConnectOptions, combineTools, connect, type McpConnection, type McpServerSpec } from "../mcp/index.js";
export type { AgentWorld } from "../protocol/index.js";
export {
  type AgentGatewayOptions,
  createAgentGateway,
  createGateway,
  type Gateway,
  type GatewayOptions,
} from "./apps.js";
export type { Listening } from "./listen.js";
export {
  type AgentPort,
  type AgentPortOptions,
  type ControlPortOptions,
  serveAgentPort,
  serveControlPort,
} from "./ports.js";
