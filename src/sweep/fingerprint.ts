import { dirname, resolve } from "node:path";
import type { LoadedAgent } from "../agent/index.js";
import { PACKAGE_VERSION as version } from "../record/package-version.js";
import type { Scenario } from "../scenario/index.js";
import type { Plan } from "../scenario/plan.js";
import { digestOf, isFile, nameOptions, referenceTo, withoutCredentials } from "./naming.js";
import type { Setup } from "./runs.js";
import { digestSources } from "./sources.js";

const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|sh)$/;
const CONTENT = "what the scenario says";

export interface AgentPrint {
  /** The same however its path was typed. */
  name: string;
  /** What the results call it. */
  label: string;
  hash: string;
}

/** All that a run's result depends on, besides its seed. It is the same for a copy in another folder. */
export interface Fingerprint {
  /** A digest of each part, by the name that a message gives it. */
  parts: Record<string, string>;
  agents: AgentPrint[];
  hash: string;
}

function agentPrint(setup: Setup, folder: string, given: string, { path }: LoadedAgent): AgentPrint {
  const reference = referenceTo(setup, "agent", given);
  // The script that a command runs is part of the agent.
  const scripts = given.split(/^cmd:|[\s"']+/).filter((word) => SCRIPT.test(word));
  const files = path ? [path] : scripts.map((word) => resolve(setup.options.cwd, word)).filter(isFile);
  return {
    name: "file" in reference ? reference.file : reference.digest,
    label: withoutCredentials(given),
    hash: digestOf(JSON.stringify(digestSources(folder, files))),
  };
}

function ownAgentPrint({ source, steps }: Plan): AgentPrint {
  const written = (source as { agent?: unknown } | null)?.agent;
  const prompted = new Set(steps.flatMap(({ prompt }) => prompt?.agentName ?? []));
  // Its files are among the scenario's.
  return {
    name: "",
    label: typeof written === "string" && SCRIPT.test(written) ? written : [...prompted].join(", "),
    hash: "",
  };
}

export function fingerprintOf(setup: Setup, scenario: Scenario, plan: Plan, loaded: LoadedAgent[]): Fingerprint {
  const folder = dirname(resolve(setup.options.cwd, setup.file));
  const parts = {
    ...digestSources(folder, scenario.files),
    // This covers the data that a scenario module reads, however it finds it.
    [CONTENT]: digestOf(JSON.stringify(plan.source)),
    "the flags": digestOf(JSON.stringify(nameOptions(setup))),
    "the version of Tickless": version,
  };
  const swept = loaded.map((agent, index) => agentPrint(setup, folder, setup.agents[index] as string, agent));
  const agents = swept.length > 0 ? swept : [ownAgentPrint(plan)];
  return { parts, agents, hash: digestOf(JSON.stringify([parts, agents.map(({ name, hash }) => [name, hash])])) };
}

export function changedParts(before: Fingerprint["parts"], now: Fingerprint["parts"]): string[] {
  const changed = Object.keys({ ...before, ...now }).filter((name) => before[name] !== now[name]);
  // A changed file says it better.
  return changed.length > 1 ? changed.filter((name) => name !== CONTENT) : changed;
}
