// Importing this loads no SDK. The server side, which does, is in sessions.ts.
export { type ConnectOptions, combineTools, connect, type McpConnection } from "./connect.js";
export { type McpServerSpec, mcpServersSchema } from "./servers.js";
