import type { z } from "zod";
import type { JsonObject } from "../kernel/index.js";
import type { CallOptions, Listener, Simulation, ToolListing, ToolResult } from "../runtime/index.js";
import { parseWith } from "../spec/index.js";
import type { ClockVersion } from "./clock-version.js";
import type { Journal } from "./journal.js";
import type { WallTimes } from "./wall-times.js";

export const URIS = {
  clock: "urn:agentenv:clock/v1",
  triggers: "urn:agentenv:triggers/v1",
  notifications: "urn:agentenv:notifications/v1",
  step: "urn:agentenv:step/v1",
  trajectory: "urn:agentenv:trajectory/v1",
  disableTool: "urn:agentenv:disable-tool/v1",
  enableTool: "urn:agentenv:enable-tool/v1",
  state: "urn:agentenv:state/v1",
  snapshot: "urn:tickless:snapshot/v1",
} as const;

export const DEFAULT_ROLE = "default";

/** All of a world that an agent may touch. A `Simulation` is one. */
export interface AgentWorld {
  readonly now: number | null;
  listTools(role?: string): ToolListing[];
  callTool(tool: string, args: JsonObject, options: CallOptions): Promise<ToolResult>;
  /** Needed only if a role's tools can change. */
  subscribe?(listener: Listener): () => void;
}

/** What the methods of the agent port work on. Its type keeps the triggers and the clock's writes out of reach. */
export interface ServedToAgents {
  readonly sim: AgentWorld;
}

/** What the methods of the control port work on. */
export interface Served {
  readonly sim: Simulation;
  readonly version: ClockVersion;
  readonly journal: Journal;
  /** Only over HTTP, so that runs in process give the same bytes each time. */
  readonly wallTimes: WallTimes | undefined;
}

export interface Caller {
  /** `default` if left out. */
  readonly role?: string;
  /** Aborted when the caller has gone. */
  readonly signal?: AbortSignal;
  /** The URL that was asked for, over HTTP. */
  readonly url?: string;
}

/** Gives the body of the answer, or throws an `InputError`. */
export type Handler<On = Served, Params = unknown> = (
  served: On,
  params: Params,
  caller: Caller,
) => object | Promise<object>;

export interface Method<On = Served> {
  verb: "GET" | "POST" | "PUT";
  endpoint: string;
  /** The body, or the query of a GET. A method without one reads neither. */
  request?: z.ZodType;
  /** Absent where the answer is a stream, which only HTTP can give. */
  handle?: Handler<On>;
  /** It needs no control token. */
  open?: boolean;
  /** Further keys of its entry on the card. */
  card?: Record<string, number>;
}

export interface Extension<On = Served> {
  uri: string;
  description: string;
  features?: string[];
  methods: Record<string, Method<On>>;
}

/** The `request` and `handle` of a method whose parameters are checked here and not by the simulation. */
export function checked<Schema extends z.ZodType, On = Served>(
  request: Schema,
  handle: Handler<On, z.output<Schema>>,
): Pick<Method<On>, "request" | "handle"> {
  return { request, handle: (served, params, caller) => handle(served, parseWith(request, params), caller) };
}
