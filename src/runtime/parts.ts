import type { Kernel } from "../kernel/index.js";
import type { Driver } from "./driver.js";
import type { EventStream } from "./stream.js";
import type { TimeLimits } from "./time-limits.js";
import type { Toolbox } from "./toolbox.js";
import type { RealTime, SimulationOptions } from "./types.js";
import type { World } from "./world.js";

/** What the pieces of one `Simulation` share. */
export interface Parts {
  readonly kernel: Kernel;
  readonly stream: EventStream;
  readonly driver: Driver;
  readonly limits: TimeLimits;
  readonly realTime: RealTime;
  readonly options: SimulationOptions;
  readonly toolSeconds: number;
  /** Loading a snapshot replaces these two. */
  world: World;
  toolbox: Toolbox;
}
