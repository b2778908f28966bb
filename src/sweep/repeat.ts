import { listOf, withoutCredentials } from "./naming.js";
import type { Setup } from "./runs.js";

const FLAGS = {
  agent: "--agent",
  tools: "--tools",
  mcp: "--mcp",
  role: "--role",
  hook: "--hook",
  set: "--set",
  expect: "--expect",
  skipStep: "--skip-step",
  thinkTime: "--think-time",
} as const;

function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The command that does one run of the sweep again, from the same working directory. */
export function repeatCommand(setup: Setup, agent: number, seed: number): string {
  const options = { ...setup.options, agent: [...listOf(setup.agents[agent]), ...listOf(setup.options.agent)] };
  const flags = Object.entries(FLAGS).flatMap(([option, flag]) =>
    listOf(options[option as keyof typeof FLAGS]).flatMap((value) => [flag, withoutCredentials(value)]),
  );
  if (options.waitTool) flags.push("--wait-tool");
  return ["tickless", "run", setup.file, "--seed", String(seed), ...flags].map(shellWord).join(" ");
}
