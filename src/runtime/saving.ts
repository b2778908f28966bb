// Saves a simulation and takes a saved one on, for snapshots and forks alike.
import { checkTools } from "../kernel/index.js";
import type { SavedSimulation } from "../spec/index.js";
import { InputError } from "../time/index.js";
import type { Callers } from "./callers.js";
import { requireReachable } from "./executors.js";
import type { Parts } from "./parts.js";
import { Toolbox } from "./toolbox.js";
import type { SimulationOptions } from "./types.js";
import { World } from "./world.js";

function requireAtRest({ driver }: Parts, callers: Callers): void {
  driver.requireNoRun();
  if (callers.underWay > 0)
    throw new InputError("the simulation has not settled: a call to a tool is under way", "conflict");
}

/** Refuses a saved state whose triggers need a tool or an executor that this simulation lacks. */
function requireFit({ kernel }: SavedSimulation, options: SimulationOptions, { known }: Toolbox): void {
  if (!kernel.dry_run) requireReachable(options, kernel.executors);
  if (known !== null) for (const { id, spec } of kernel.triggers) checkTools(id, spec, known);
}

function start({ driver }: Parts, callers: Callers, saved: SavedSimulation): void {
  callers.lastCall = saved.last_call;
  driver.readRealTime();
  driver.changed();
}

export function save(parts: Parts, callers: Callers): SavedSimulation {
  requireAtRest(parts, callers);
  parts.driver.readRealTime();
  return { kernel: parts.kernel.save(), world: parts.world.save(), last_call: callers.lastCall };
}

/** Sets going a simulation whose kernel and world were made from `saved`. */
export function resume(parts: Parts, callers: Callers, saved: SavedSimulation): void {
  requireFit(saved, parts.options, parts.toolbox);
  start(parts, callers, saved);
}

/** All that can be refused comes before the first change. */
export function load(parts: Parts, callers: Callers, saved: SavedSimulation): void {
  const { kernel, stream, options } = parts;
  requireAtRest(parts, callers);
  const world = new World(options.tools, saved.kernel.seed, saved.world);
  const toolbox = new Toolbox(kernel, world.tools);
  requireFit(saved, options, toolbox);
  kernel.load(saved.kernel);
  parts.world = world;
  parts.toolbox = toolbox;
  stream.push({ type: "restored", at: kernel.now });
  stream.push({ type: "tools_changed", at: kernel.now });
  start(parts, callers, saved);
}
