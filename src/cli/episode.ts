import { createInterface } from "node:readline";
import type { Command } from "commander";
import type { LoadOptions } from "../scenario/index.js";
import { addScenarioFlags, collect, parseSeed } from "./flags.js";
import { exitWhenFlushed } from "./host.js";
import { safe, warn } from "./terminal.js";

export function defineEpisode(program: Command): void {
  const command = program
    .command("episode")
    .description("serve reset, call_tool and step to a trainer, as JSON lines on standard input and output")
    .argument("<file>", "a scenario: YAML, JSON or a module")
    .option("--agent <name=agent>", "an executor or a simulated user", collect)
    .option("--seed <n>", "the seed of a reset that names none", parseSeed);
  addScenarioFlags(command).action((file: string, flags: LoadOptions) => serve(file, flags).finally(exitWhenFlushed));
}

/** A stray line from a scenario's module would put the trainer out of step, so only the answers get through. */
function takeStandardOutput(): typeof process.stdout.write {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  return write;
}

async function serve(file: string, flags: LoadOptions): Promise<void> {
  const [{ loadScenario }, { Episode }, { answerLine }] = await Promise.all([
    import("../scenario/load.js"),
    import("../scenario/episode.js"),
    import("../scenario/episode-lines.js"),
  ]);
  const write = takeStandardOutput();
  const scenario = await loadScenario(file, { ...flags, supplied: "agent" });
  for (const warning of scenario.warnings) warn(warning);
  const episode = new Episode(scenario, { warn });
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
    if (line.trim() === "") continue;
    const answer = `${safe(JSON.stringify(await answerLine(episode, line)))}\n`;
    await new Promise((flushed) => write(answer, flushed));
  }
  await episode.close();
}
