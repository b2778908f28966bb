import type { z } from "zod";
import type { Simulation } from "../runtime/index.js";
import { parseWith } from "../spec/index.js";
import type { ClockVersion } from "./clock-version.js";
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

/** What a method works on. */
export interface Served {
  readonly sim: Simulation;
  readonly version: ClockVersion;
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
export type Handler<Params = unknown> = (served: Served, params: Params, caller: Caller) => object | Promise<object>;

export interface Method {
  verb: "GET" | "POST" | "PUT";
  endpoint: string;
  /** The body, or the query of a GET. A method without one reads neither. */
  request?: z.ZodType;
  /** Absent where the answer is a stream, which only HTTP can give. */
  handle?: Handler;
  /** It needs no control token. */
  open?: boolean;
  /** Further keys of its entry on the card. */
  card?: Record<string, number>;
}

export interface Extension {
  uri: string;
  description: string;
  features?: string[];
  methods: Record<string, Method>;
}

/** The `request` and `handle` of a method whose parameters are checked here and not by the simulation. */
export function checked<Schema extends z.ZodType>(
  request: Schema,
  handle: Handler<z.output<Schema>>,
): Pick<Method, "request" | "handle"> {
  return { request, handle: (served, params, caller) => handle(served, parseWith(request, params), caller) };
}
