// Where a run's scenario lives. It is kept beside the record, whose bytes must not depend on any path.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { z } from "zod";
import type { JsonObject } from "../kernel/index.js";
import { jsonObjectSchema, parseWith } from "../spec/index.js";
import { InputError, messageOf } from "../time/index.js";

const ORIGIN_FILE = "origin.json";

const originSchema = z.object({ file: z.string(), from_folder: z.string(), overrides: jsonObjectSchema });

export interface Origin {
  file: string;
  /** What the command line changed about the scenario. */
  overrides: JsonObject;
}

export function writeOrigin(folder: string, file: string, overrides: object = {}): void {
  const origin = { file: resolve(file), from_folder: relative(folder, file), overrides };
  writeFileSync(join(folder, ORIGIN_FILE), `${JSON.stringify(origin, null, 2)}\n`, { flag: "wx" });
}

/** A project that was moved or copied along with its runs is found where it is now. Null if the run has no origin. */
export function readOrigin(folder: string): Origin | null {
  const path = join(folder, ORIGIN_FILE);
  if (!existsSync(path)) return null;
  let written: unknown;
  try {
    written = JSON.parse(readFileSync(path, "utf8"));
  } catch (error) {
    throw new InputError(`cannot read ${path}: ${messageOf(error)}`);
  }
  const { file, from_folder, overrides } = parseWith(originSchema, written, path);
  const nearby = resolve(folder, from_folder);
  if (!existsSync(nearby)) return { file, overrides };
  // The paths in the flags count from the working directory, which has moved with the rest.
  const cwd = typeof overrides.cwd === "string" && resolve(nearby, relative(file, overrides.cwd));
  return { file: nearby, overrides: cwd ? { ...overrides, cwd } : overrides };
}
