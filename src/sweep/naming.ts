// A setup in a form that is the same on every machine, and that holds no command, address or key.
import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import { Flag } from "../scenario/assignments.js";
import type { Setup } from "./runs.js";

/** These options may name a file. Any other value of theirs is known only by its digest. */
export const REFERRING_OPTIONS = ["agent", "tools", "hook", "expect", "mcp", "set"] as const;

export type ReferringOption = (typeof REFERRING_OPTIONS)[number];

/** `file` counts from the scenario's folder. */
export type Reference = { name: string | null; file: string } | { digest: string };

export interface NamedOptions {
  references: Record<ReferringOption, Reference[]>;
  plain: Pick<Setup["options"], "role" | "skipStep" | "thinkTime" | "waitTool">;
}

export function digestOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 32);
}

/** A flag's value as results and summaries show it: less a URL's user and password, and anything called a key. */
export function withoutCredentials(text: string): string {
  return text.replace(/(?<=:\/\/)[^\s/]*@/g, "").replace(/(?<=(?:token|secret|key|password)[= ])[^\s&]+/gi, "HIDDEN");
}

export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function portablePath(folder: string, path: string): string {
  return relative(folder, path).replaceAll(sep, "/");
}

/** Splits `NAME=VALUE`. A bare value has no name. */
export function splitAssignment(assignment: string): { name: string | null; value: string } {
  if (new Flag("agent", assignment).one(null) !== undefined) return { name: null, value: assignment };
  const at = assignment.indexOf("=");
  return { name: assignment.slice(0, at), value: assignment.slice(at + 1) };
}

export function referenceTo(
  { file, options }: Pick<Setup, "file" | "options">,
  option: ReferringOption,
  given: string,
): Reference {
  const { name, value } = option === "expect" ? { name: null, value: given } : splitAssignment(given);
  const path = resolve(options.cwd, value);
  if (option === "mcp" || option === "set" || !isFile(path)) return { digest: digestOf(given) };
  return { name, file: portablePath(dirname(resolve(options.cwd, file)), path) };
}

export function byOption<T>(make: (option: ReferringOption) => T): Record<ReferringOption, T> {
  return Object.fromEntries(REFERRING_OPTIONS.map((option) => [option, make(option)])) as Record<ReferringOption, T>;
}

export function listOf(given: string | string[] | undefined): string[] {
  return [given ?? []].flat();
}

export function nameOptions(setup: Setup): NamedOptions {
  const { role, skipStep = [], thinkTime, waitTool } = setup.options;
  return {
    references: byOption((option) => listOf(setup.options[option]).map((given) => referenceTo(setup, option, given))),
    plain: { role: listOf(role), skipStep, thinkTime, waitTool },
  };
}
