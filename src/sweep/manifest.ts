// `sweep.json` says what a folder's results came from, so that nothing else is ever mixed in with them.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { InputError, messageOf } from "../time/errors.js";
import { type AgentPrint, changedParts, type Fingerprint } from "./fingerprint.js";
import { FILES, type SweepFolder } from "./folder.js";

const WAY_OUT = "Name another folder with --out, or delete this one";

interface Manifest {
  id: string;
  parts: Fingerprint["parts"];
  agents: AgentPrint[];
}

function readManifest(folder: SweepFolder): Manifest {
  try {
    const { id, parts, agents } = JSON.parse(readFileSync(join(folder.path, FILES.manifest), "utf8").trim());
    return { id, parts: { ...parts }, agents: [...agents] };
  } catch (error) {
    const cause = `its ${FILES.manifest} cannot be read (${messageOf(error)})`;
    throw new InputError(`${folder.path} has files of unknown origin, since ${cause}. ${WAY_OUT}`);
  }
}

function changes(earlier: Manifest, now: Fingerprint): string[] {
  const among = (agents: AgentPrint[], { name }: AgentPrint): AgentPrint | undefined =>
    agents.find((agent) => agent.name === name);
  const dropped = earlier.agents.filter((agent) => !among(now.agents, agent));
  const changedAgents = now.agents.flatMap((agent) => {
    const before = among(earlier.agents, agent);
    if (before) return before.hash === agent.hash ? [] : `the agent ${agent.label}`;
    // An agent may join the others, but one that takes another's place is a change.
    return dropped[0] ? `the agent (it was ${dropped[0].label}, and is ${agent.label})` : [];
  });
  return [...changedParts(earlier.parts, now.parts), ...changedAgents];
}

/** Refuses a folder whose results came from anything else. It gives the sweep's id, and each agent's label in the results. */
export function claimFolder(folder: SweepFolder, now: Fingerprint): { id: string; labels: string[] } {
  const fresh: Manifest = { id: randomUUID(), parts: now.parts, agents: [] };
  const earlier = Object.values(FILES).some((name) => folder.has(name)) ? readManifest(folder) : fresh;
  const changed = changes(earlier, now);
  if (changed.length > 0 && folder.has(FILES.results)) {
    throw new InputError(
      `${folder.path} has results that cannot be mixed with new ones. Changed since: ${changed.join(", ")}. ${WAY_OUT}`,
      "conflict",
    );
  }
  const manifest = changed.length > 0 ? fresh : earlier;
  const labels = now.agents.map((agent) => {
    const known = manifest.agents.find(({ name }) => name === agent.name);
    if (known) return known.label;
    const isTaken = manifest.agents.some(({ label }) => label === agent.label);
    const label = isTaken ? `${agent.label} (${manifest.agents.length + 1})` : agent.label;
    manifest.agents.push({ ...agent, label });
    return label;
  });
  folder.write(".", { [FILES.manifest]: `${JSON.stringify(manifest, null, 2)}\n` });
  return { id: manifest.id, labels };
}
