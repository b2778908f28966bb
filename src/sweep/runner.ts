import { loadAgent } from "../agent/index.js";
import { formatEntry } from "../record/index.js";
import { loadScenario, type RunResult, runScenario } from "../scenario/index.js";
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

/** A scenario and its agents, loaded once. */
export interface Runner {
  description: Description;
  /** The longest that the scenario lets a turn take. */
  turnSeconds: number;
  /** Every run of a sweep goes through here, on any machine. The signal aborts at the run's time limit. */
  run(run: Run, signal: AbortSignal): Promise<Outcome>;
}

function outcomeOf({ agent, seed }: Run, { score, passed, endReason, error, verdicts }: RunResult): Outcome {
  if (error) return brokenOutcome({ agent, seed }, endReason, error.message);
  return { agent, seed, result: { score, passed, end_reason: endReason, verdicts } };
}

export async function loadRunner(setup: Setup, warn: (message: string) => void): Promise<Runner> {
  const { file, options, records, timeoutSeconds } = setup;
  const scenario = await loadScenario(file, setup.agents.length > 0 ? { ...options, supplied: "agent" } : options);
  const plan = await scenario.planFor(scenario.seed);
  if (plan.envs.some(({ gateway }) => gateway !== null)) throw new InputError(`${file}: ${NO_GATEWAY}`);
  const agents = await Promise.all(setup.agents.map((agent) => loadAgent(agent, { baseDir: options.cwd })));
  const turnLimits = plan.steps.flatMap(({ prompt }) => (prompt ? (prompt.timeoutSeconds ?? TURN_SECONDS) : []));

  return {
    description: { fingerprint: fingerprintOf(setup, scenario, plan, agents), warnings: scenario.warnings },
    turnSeconds: turnLimits.length > 0 ? Math.max(...turnLimits) : Infinity,
    async run(run, signal) {
      try {
        const result = await runScenario(scenario, { seed: run.seed, agent: agents[run.agent]?.create, signal, warn });
        const outcome =
          result.error && signal.aborted
            ? brokenOutcome(run, "timeout", `the run did not end within ${timeoutSeconds} s`)
            : outcomeOf(run, result);
        if (records === "all" || (records === "failed" && !outcome.result.passed)) {
          outcome.record = `${result.entries.map(formatEntry).join("\n")}\n`;
        }
        return outcome;
      } catch (error) {
        return brokenOutcome(run, "error", messageOf(error));
      }
    },
  };
}
