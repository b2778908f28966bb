import { type AgentFactory, loadAgent } from "../agent/index.js";
import { formatEntry } from "../record/index.js";
import { loadScenario, runScenario, type Scenario } from "../scenario/index.js";
import { InputError, messageOf } from "../time/index.js";
import { type Fingerprint, fingerprintOf } from "./fingerprint.js";
import { NO_GATEWAY } from "./options.js";
import { brokenOutcome, type Outcome, type Run, type Setup } from "./runs.js";

/** The limit of a turn in a scenario that names none. */
const TURN_SECONDS = 600;

/** What a sweep learns of its scenario from a thread that has loaded it. */
export interface Description {
  fingerprint: Fingerprint;
  warnings: readonly string[];
}

/** A scenario and its agents, loaded once. Every run of a sweep goes through `run`, on any machine. */
export class Runner {
  readonly description: Description;
  /** The longest that the scenario lets a turn take. */
  readonly turnSeconds: number;
  private readonly setup: Setup;
  private readonly scenario: Scenario;
  private readonly agents: AgentFactory[];

  private constructor(setup: Setup, scenario: Scenario, agents: AgentFactory[], facts: RunnerFacts) {
    this.setup = setup;
    this.scenario = scenario;
    this.agents = agents;
    this.description = { fingerprint: facts.fingerprint, warnings: scenario.warnings };
    this.turnSeconds = facts.turnSeconds;
  }

  static async load(setup: Setup): Promise<Runner> {
    const { file, options } = setup;
    const scenario = await loadScenario(file, setup.agents.length > 0 ? { ...options, supplied: "agent" } : options);
    const plan = await scenario.planFor(scenario.seed);
    if (plan.envs.some(({ gateway }) => gateway !== null)) throw new InputError(`${file}: ${NO_GATEWAY}`);
    const agents = await Promise.all(setup.agents.map((agent) => loadAgent(agent, { baseDir: options.cwd })));
    const turnLimits = plan.steps.flatMap(({ prompt }) => (prompt ? (prompt.timeoutSeconds ?? TURN_SECONDS) : []));
    return new Runner(
      setup,
      scenario,
      agents.map(({ create }) => create),
      {
        fingerprint: fingerprintOf(setup, scenario, plan, agents),
        turnSeconds: turnLimits.length > 0 ? Math.max(...turnLimits) : Infinity,
      },
    );
  }

  async run(run: Run, warn: (message: string) => void): Promise<Outcome> {
    const { records, timeoutSeconds } = this.setup;
    const limit = new AbortController();
    const timer = setTimeout(() => limit.abort(), timeoutSeconds * 1000);
    try {
      const options = { seed: run.seed, agent: this.agents[run.agent], signal: limit.signal, warn };
      const { score, passed, endReason, error, verdicts, entries } = await runScenario(this.scenario, options);
      let outcome: Outcome = { ...run, result: { score, passed, end_reason: endReason, verdicts } };
      if (error && limit.signal.aborted)
        outcome = brokenOutcome(run, "timeout", `the run did not end within ${timeoutSeconds} s`);
      else if (error) outcome = brokenOutcome(run, endReason, error.message);
      if (records === "all" || (records === "failed" && !passed)) {
        outcome.record = `${entries.map(formatEntry).join("\n")}\n`;
      }
      return outcome;
    } catch (error) {
      return brokenOutcome(run, "error", messageOf(error));
    } finally {
      clearTimeout(timer);
    }
  }
}

interface RunnerFacts {
  fingerprint: Fingerprint;
  turnSeconds: number;
}
