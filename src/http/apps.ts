import { randomBytes } from "node:crypto";
import type { Hono } from "hono";
import {
  AGENT_EXTENSIONS,
  type AgentWorld,
  CONTROL_EXTENSIONS,
  callAsAgent,
  callAsController,
  DEFAULT_ROLE,
  getTrajectory,
  type Method,
  Protocol,
  streamEvents,
  WallTimes,
} from "../protocol/index.js";
import type { Simulation } from "../runtime/index.js";
import { eventStream } from "./event-stream.js";
import { Guard, type GuardOptions } from "./guard.js";
import { lazySessions } from "./lazy-sessions.js";
import { appFor, type Respond } from "./routes.js";
import { Trajectory } from "./trajectory.js";
import { TrajectoryFile } from "./trajectory-file.js";

export interface Gateway {
  /** Serve it, or mount it with `route`. */
  app: Hono;
  /** Ends its MCP sessions, flushes its trajectory and stops listening to the simulation, which it leaves open. */
  close(): Promise<void>;
}

export interface GatewayOptions extends GuardOptions {
  /** A new file to keep the trajectory in. By default it is a temporary one. */
  trajectoryFile?: string;
}

export interface AgentGatewayOptions extends Pick<GuardOptions, "allowedHosts"> {
  /** The role of every caller: `default` if left out. */
  role?: string;
}

/** The control routes. Whoever reaches them can see the future and move the clock. */
export function createGateway(sim: Simulation, options: GatewayOptions = {}): Gateway {
  const guard = new Guard(options);
  const file = new TrajectoryFile(options.trajectoryFile);
  const trajectory = new Trajectory((line) => file.append(line));
  const wallTimes = new WallTimes();
  const unsubscribe = sim.subscribe((event) => {
    wallTimes.hear(event);
    trajectory.hear(event);
  });
  const protocol = new Protocol(sim, { versionPrefix: randomBytes(6).toString("hex"), wallTimes });
  const sessions = lazySessions(sim, callAsController);
  const app = appFor({
    extensions: CONTROL_EXTENSIONS,
    served: protocol,
    guard,
    sessions,
    roleOf: (c) => c.req.header("agentenv-role")?.trim() || DEFAULT_ROLE,
    streams: new Map<Method, Respond>([
      [getTrajectory, () => file.respond()],
      [streamEvents, (c) => eventStream(protocol.journal, c)],
    ]),
  });
  return {
    app,
    async close() {
      await sessions.close();
      unsubscribe();
      protocol.close();
      file.close();
    },
  };
}

/** The routes for an agent under test: its own tools and the present time. */
export function createAgentGateway(world: AgentWorld, options: AgentGatewayOptions = {}): Gateway {
  const { role = DEFAULT_ROLE, allowedHosts } = options;
  const sessions = lazySessions(world, callAsAgent);
  const app = appFor({
    extensions: AGENT_EXTENSIONS,
    served: { sim: world },
    guard: new Guard({ allowedHosts }),
    sessions,
    roleOf: () => role,
    faultText: "The server could not answer",
  });
  return { app, close: sessions.close };
}
