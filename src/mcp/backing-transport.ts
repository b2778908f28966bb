import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { LIMITS } from "../kernel/index.js";
import { CONTROL_TOKEN_VARIABLE, childEnvironment } from "../protocol/index.js";
import { InputError } from "../time/index.js";
import { ProcessTransport } from "./process-transport.js";
import type { McpServerSpec } from "./servers.js";

export type BackingTransport = ProcessTransport | StdioClientTransport | StreamableHTTPClientTransport;

/** A server's tools answer to the agent under test, so it gets a secret only if its own `env` names it. */
const SECRET_NAME = /(?:KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL)S?(?:_|$)/i;

/** The likeliest cause of a server that runs in a terminal and not here. */
export const SECRETS_HINT = `It inherits no key or token: pass one on as NAME=\${NAME}, before its command or in its env`;

export function transportFor(spec: McpServerSpec, cwd = "."): BackingTransport {
  if ("url" in spec) {
    return new StreamableHTTPClientTransport(new URL(spec.url), { requestInit: { headers: expand(spec.headers) } });
  }
  const inherited = Object.entries(childEnvironment()).filter(([name]) => !SECRET_NAME.test(name));
  const env = { ...Object.fromEntries(inherited), ...expand(spec.env) };
  const launch = { command: spec.command, args: spec.args, env, cwd: resolve(cwd, spec.cwd ?? ".") };
  // The system would blame the command.
  if (!existsSync(launch.cwd)) throw new InputError(`its folder ${launch.cwd} does not exist`);
  // Windows has no process groups, and needs the SDK's way of finding a command such as `npx.cmd`.
  if (process.platform === "win32") return new StdioClientTransport({ ...launch, maxBufferSize: LIMITS.jsonBytes });
  return new ProcessTransport(launch);
}

function expand(values: Record<string, string> = {}): Record<string, string> {
  const fill = (value: string): string => value.replace(/\$\{(\w+)\}/g, (_, name: string) => variable(name));
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, fill(value)]));
}

function variable(name: string): string {
  if (name === CONTROL_TOKEN_VARIABLE) throw new InputError(`${name} is never passed on`);
  const value = process.env[name];
  if (typeof value !== "string") throw new InputError(`the variable ${name} is not set`);
  return value;
}
