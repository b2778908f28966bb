// How backing servers are named, in a scenario and on the command line. This file loads no SDK.
import { z } from "zod";
import { nameSchema } from "../spec/index.js";

/** `${NAME}` in a value of `env` or `headers` is read from the environment when connecting. */
export type McpServerSpec = { name?: string } & (
  | { command: string; args?: string[]; env?: Record<string, string>; cwd?: string }
  | { url: string; headers?: Record<string, string> }
);

const URL_START = /^https?:\/\//i;
const WORD = /(?:[^\s"']|"[^"]*"|'[^']*')+/g;
const QUOTED = /"([^"]*)"|'([^']*)'/g;
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;

// YAML reads `PORT: 8080` as a number, and an argument or a variable is text whatever it looks like.
const wordSchema = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const wordsByName = z.record(z.string(), wordSchema).optional();
const urlSchema = z.url({ protocol: /^https?$/ });

const lineSchema = z.string().transform((line, context): McpServerSpec => {
  const spec = parseLine(line.trim());
  if (spec) return spec;
  context.addIssue({ code: "custom", input: line, message: "a URL, or a command line with its quotes closed" });
  return z.NEVER;
});

const serverSchema = z.union([
  lineSchema,
  z.strictObject({
    name: nameSchema.optional(),
    command: nameSchema,
    args: z.array(wordSchema).optional(),
    env: wordsByName,
    cwd: nameSchema.optional(),
  }),
  z.strictObject({ name: nameSchema.optional(), url: urlSchema, headers: wordsByName }),
]);

/** One server, a list of them, or a map from their names. */
export const mcpServersSchema: z.ZodType<McpServerSpec[]> = z.union([
  serverSchema.transform((spec) => [spec]),
  z.array(serverSchema),
  z
    .record(
      z.string().refine((key) => key !== "command" && key !== "url"),
      serverSchema,
    )
    .transform((byName) => Object.entries(byName).map(([name, spec]) => ({ name, ...spec }))),
]);

/** Splits at spaces outside quotes, and takes leading `NAME=value` words as variables. No shell runs. */
function parseLine(line: string): McpServerSpec | undefined {
  if (URL_START.test(line)) return URL.canParse(line) ? { url: line } : undefined;
  if (line.replace(WORD, "").trim() !== "") return undefined;
  const words = (line.match(WORD) ?? []).map((word) => word.replace(QUOTED, "$1$2"));
  const start = words.findIndex((word) => !ASSIGNMENT.test(word));
  const command = words[start];
  if (!command) return undefined;
  const env = Object.fromEntries(words.slice(0, start).map((word) => ASSIGNMENT.exec(word)?.slice(1) ?? []));
  return { command, args: words.slice(start + 1), env };
}
