import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { Hono } from "hono";
import { type AgentWorld, CONTROL_TOKEN_VARIABLE, DEFAULT_ROLE, MCP_PATH } from "../protocol/index.js";
import type { Simulation } from "../runtime/index.js";
import { InputError, quote } from "../time/index.js";
import { createAgentGateway, createGateway, type GatewayOptions } from "./apps.js";
import { Guard } from "./guard.js";
import { type Address, isLoopback, type Listening, LOOPBACK, listen, namesOf } from "./listen.js";
import { noRoute } from "./routes.js";

export type ControlPortOptions = Address & GatewayOptions;
export type AgentPortOptions = Address & Pick<GatewayOptions, "allowedHosts">;

export interface AgentPort {
  /** Each role's base URL. Whoever knows one can act in that role. */
  urls: ReadonlyMap<string, string>;
  mcpUrl(role: string): string;
  close(): Promise<void>;
}

/** Text that cannot be guessed, for a token or a path. */
export function makeSecret(): string {
  return randomBytes(16).toString("hex");
}

/** Refuses a control port that others could reach with no token. */
export function checkControlAddress({ host = LOOPBACK, token }: ControlPortOptions): void {
  if (token !== undefined || isLoopback(host)) return;
  throw new InputError(`A control port on ${quote(host)} needs a token: set ${CONTROL_TOKEN_VARIABLE}`);
}

export async function serveControlPort(sim: Simulation, options: ControlPortOptions = {}): Promise<Listening> {
  checkControlAddress(options);
  const gateway = createGateway(sim, { ...options, allowedHosts: allowedHostsOf(options) });
  const port = await listen(gateway.app, options, true).catch(async (error) => {
    await gateway.close();
    // The file is new and empty, and would stand in the way of another try.
    if (options.trajectoryFile !== undefined) rmSync(options.trajectoryFile);
    throw error;
  });
  return { url: port.url, close: () => port.close().then(gateway.close) };
}

/** Serves each role at an unguessable path of its own. With no roles, it serves `default` at the root. */
export async function serveAgentPort(
  world: AgentWorld,
  roles: readonly string[] = [],
  options: AgentPortOptions = {},
): Promise<AgentPort> {
  const allowedHosts = allowedHostsOf(options);
  const guard = new Guard({ allowedHosts });
  const paths = new Map(roles.length > 0 ? roles.map((role) => [role, `/${makeSecret()}`]) : [[DEFAULT_ROLE, ""]]);
  const app = new Hono();
  const gateways = [...paths].map(([role, path]) => {
    const gateway = createAgentGateway(world, { role, allowedHosts });
    app.route(path, gateway.app);
    return gateway;
  });
  app.notFound((c) => noRoute(app, guard, c));
  // This port opens inside other programs, whose globals are not ours to swap.
  const port = await listen(app, options, false);
  const urls = new Map([...paths].map(([role, path]) => [role, port.url + path]));
  return {
    urls,
    mcpUrl(role) {
      if (!urls.has(role)) throw new InputError(`The agent port does not serve the role ${quote(role)}`);
      return urls.get(role) + MCP_PATH;
    },
    async close() {
      await port.close();
      await Promise.all(gateways.map((gateway) => gateway.close()));
    },
  };
}

function allowedHostsOf({ host = LOOPBACK, allowedHosts = [] }: AgentPortOptions): string[] {
  return [...namesOf(host), ...allowedHosts];
}
