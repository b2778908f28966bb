import type { Simulation } from "../runtime/index.js";
import { quote } from "../time/index.js";
import { ClockVersion } from "./clock-version.js";
import { CONTROL_EXTENSIONS } from "./extensions.js";
import { Journal } from "./journal.js";
import type { Caller, Handler, Served } from "./method.js";
import { Refusal } from "./refusal.js";
import type { WallTimes } from "./wall-times.js";

const EXTENSIONS = new Map(CONTROL_EXTENSIONS.map((extension) => [extension.uri, extension]));

export interface ProtocolOptions {
  /** Sets this server's clock versions apart from those of one that was at its address before. */
  versionPrefix?: string;
  wallTimes?: WallTimes;
}

/** AgentEnv's methods on a simulation in this process. Making one costs next to nothing. */
export class Protocol implements Served {
  readonly sim: Simulation;
  readonly version: ClockVersion;
  readonly journal: Journal;
  readonly wallTimes: WallTimes | undefined;

  constructor(sim: Simulation, { versionPrefix = "0", wallTimes }: ProtocolOptions = {}) {
    this.sim = sim;
    this.version = new ClockVersion(sim, versionPrefix);
    this.journal = new Journal(sim, wallTimes);
    this.wallTimes = wallTimes;
  }

  supports(uri: string, method: string): boolean {
    return handlerOf(uri, method) !== undefined;
  }

  hasFeature(uri: string, feature: string): boolean {
    return EXTENSIONS.get(uri)?.features?.includes(feature) ?? false;
  }

  /** Gives the body that HTTP would. A refusal is an `InputError`, and `statusOf` gives its status. */
  async invoke(uri: string, method: string, params: unknown = {}, caller: Caller = {}): Promise<object> {
    const handle = handlerOf(uri, method);
    if (!handle) throw new Refusal(404, `There is no method ${quote(method)} of ${quote(uri)} to invoke`);
    return handle(this, params, caller);
  }

  /** Stops listening to the simulation. It is needed only if the simulation lives on. */
  close(): void {
    this.version.close();
    this.journal.close();
  }
}

function handlerOf(uri: string, method: string): Handler | undefined {
  return EXTENSIONS.get(uri)?.methods[method]?.handle;
}
