import { type Command, InvalidArgumentError } from "commander";

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function parseSeed(text: string): number {
  if (/^-?\d+$/.test(text) && Number.isSafeInteger(Number(text))) return Number(text);
  throw new InvalidArgumentError("Expected an integer.");
}

/** The flags that say what a scenario runs on. Their values are the `LoadOptions` of the same names. */
export function addScenarioFlags(command: Command): Command {
  return command
    .option("--tools <[env=]module>", "a tools module, for one env or for all", collect)
    .option("--mcp <[env=]server>", "an MCP server's URL or command line", collect)
    .option("--gateway <[env=]url>", "the control URL of a running gateway", collect)
    .option("--role <[name=]role>", "the role in which an agent calls tools", collect)
    .option("--hook <name=module>", "the module for a hook that a step names", collect)
    .option("--set <key=value>", "a value for <key> in the prompts", collect)
    .option("--expect <file>", "expectations, in place of the scenario's")
    .option("--skip-step <type>", "leave out the steps of this type", collect)
    .option("--think-time <duration>", 'what each turn costs: a duration, or "measured"')
    .option("--wait-tool", "give the agent a wait tool");
}
