import type { Json } from "../kernel/index.js";
import { Simulation, type SimulationEvent, type SimulationOptions } from "../runtime/index.js";
import { InputError, MILLISECOND, parseDuration, parseInstant, parseMoment, resolveMoment } from "../time/index.js";
import { SCRIPT_START, type ScriptWorld, type Step, sampleTools } from "./script.js";
import { StandInTime } from "./stand-in-time.js";

export interface Outcome {
  /** The message of the refusal, if there was one. */
  refused?: string;
  /** What `advance` or `set_rate` said was due. */
  due?: string[];
  /** A call's answer, or the notifications that were taken. */
  value?: unknown;
}

type Start = (options: SimulationOptions) => Simulation;

/** Feeds steps to a simulation of its own, on stand-in real time. It reads nothing that a step does not need. */
export class Player {
  readonly simulation: Simulation;
  private readonly seed: number;
  private readonly world: ScriptWorld;
  private readonly realTime = new StandInTime();
  private readonly events: SimulationEvent[] = [];

  constructor(seed: number, world: ScriptWorld, start: Start = (options) => new Simulation(options)) {
    this.seed = seed;
    this.world = world;
    this.simulation = start({
      ...world,
      seed,
      tools: world.tools ?? sampleTools,
      executors: { desk: () => "Done.", anytime: () => "Done.", ...world.executors },
      realTime: this.realTime,
      listeners: [(event) => this.events.push(event)],
    });
  }

  /** Resolves once the world has settled. */
  async play(step: Step): Promise<Outcome & { events: SimulationEvent[] }> {
    const outcome = await this.feed(step).catch((error: unknown): Outcome => {
      if (error instanceof InputError) return { refused: error.message };
      throw error;
    });
    await this.simulation.settled();
    return { ...outcome, events: this.events.splice(0) };
  }

  fork(): Player {
    return new Player(this.seed, this.world, (options) => this.simulation.fork(options));
  }

  restoreThroughJson(): Player {
    const saved: Json = JSON.parse(JSON.stringify(this.simulation.snapshot()));
    return new Player(this.seed, this.world, (options) => Simulation.restore(saved, options));
  }

  private async feed(step: Step): Promise<Outcome> {
    const { simulation } = this;
    switch (step.op) {
      case "set_rate":
        return { due: simulation.setRate(step.rate).due };
      case "advance":
        return { due: simulation.advance(this.instantOf(step.to)).due };
      case "call":
        return { value: await simulation.callTool(step.tool, step.args, { role: step.role }) };
      case "take_notifications":
        return { value: simulation.takeNotifications({ to: step.role }).items };
      case "set_time":
        simulation.setTime(this.instantOf(step.to), { rate: step.rate });
        break;
      case "run_until":
        await simulation.runUntil(this.instantOf(step.to));
        break;
      case "clear_clock":
        simulation.clearClock();
        break;
      case "tick":
        this.realTime.tick(parseDuration(step.by) / MILLISECOND);
        break;
      case "register":
        simulation.register({ triggers: step.triggers, ...(step.executors && { executors: step.executors }) });
        break;
      case "remove":
        simulation.remove(step.ids);
        break;
      case "clear_triggers":
        simulation.clearTriggers();
        break;
      case "observe":
        await simulation.observe({ role: step.role, tool: step.tool, args: step.args, result: step.args });
        break;
      case "configure_notifications":
        simulation.configureNotifications({ roles: step.roles });
        break;
      default:
        throw new TypeError(`Not a step of a script: ${JSON.stringify(step)}`);
    }
    return {};
  }

  private instantOf(to: string): number {
    const now = (): number => this.simulation.now ?? parseInstant(SCRIPT_START);
    if (to === "next") return this.simulation.nextEventAt ?? now();
    const moment = parseMoment(to);
    return moment.relative ? resolveMoment(moment, now()) : moment.micros;
  }
}
