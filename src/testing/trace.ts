import type { JsonObject, LogEntry, NotificationsState, RoleRulesView, TriggersState } from "../kernel/index.js";
import type { Simulation, SimulationEvent } from "../runtime/index.js";
import { type Outcome, Player } from "./player.js";
import type { Script, ScriptWorld, Step } from "./script.js";

/** All that can be read of a settled simulation. */
export interface View {
  now: number | null;
  t0: number | null;
  rate: number | null;
  elapsed: number;
  nextEventAt: number | null;
  state: TriggersState;
  notifications: NotificationsState;
  roleRules: Record<string, RoleRulesView>;
}

/** One step, and what came of it. */
export interface Frame extends Outcome {
  step: Step;
  events: SimulationEvent[];
  /** The step's entries in the firing log. */
  log: LogEntry[];
  before: View;
  after: View;
  /** The triggers that are registered after the step, as they were written. One with no id of its own is left out. */
  specs: ReadonlyMap<string, JsonObject>;
}

export interface Trace {
  script: Script;
  world: ScriptWorld;
  frames: Frame[];
  /** As the last step left it. */
  simulation: Simulation;
}

export function viewOf(simulation: Simulation): View {
  const { now, t0, rate, elapsed, nextEventAt } = simulation;
  const [state, notifications, roleRules] = [
    simulation.state(),
    simulation.notificationsState(),
    simulation.roleRules(),
  ];
  return { now, t0, rate, elapsed, nextEventAt, state, notifications, roleRules };
}

/** Plays a script, letting the world settle and reading all of it after each step. A refusal does not end the script. */
export async function playScript(script: Script, world: ScriptWorld = {}): Promise<Trace> {
  const player = new Player(script.seed, world);
  const frames: Frame[] = [];
  let before = viewOf(player.simulation);
  for (const step of script.steps) {
    const outcome = await player.play(step);
    const log = outcome.events.flatMap((event) => (event.type === "log" ? [event.entry] : []));
    const after = viewOf(player.simulation);
    const specs = specsAfter(step, after, frames.at(-1)?.specs);
    frames.push({ ...outcome, step, log, before, after, specs });
    before = after;
  }
  return { script, world, frames, simulation: player.simulation };
}

function specsAfter(step: Step, after: View, earlier: Frame["specs"] | undefined): Frame["specs"] {
  const offered = step.op === "register" ? step.triggers : [];
  return new Map(
    after.state.triggers.flatMap(({ id }) => {
      const spec = earlier?.get(id) ?? offered.find((trigger) => trigger.id === id);
      return spec ? [[id, spec] as const] : [];
    }),
  );
}
