// Where a scenario comes from: a data file, a module or a value in code.
import { basename, dirname, extname, resolve } from "node:path";
import { copyJson, type Json } from "../kernel/index.js";
import { namedRandom } from "../runtime/index.js";
import { InputError, messageOf } from "../time/index.js";
import { importFunction } from "./modules.js";
import { readDataFile } from "./read-file.js";
import type { ScenarioFactory } from "./types.js";

const MODULE_EXTENSIONS = new Set([".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"]);

export type ScenarioInput = string | object | ScenarioFactory;

export interface Document {
  data: Json;
  /** A scenario in code may hold functions. In `data`, each is replaced by its key here. */
  functions: Map<string, unknown>;
}

export interface Source {
  /** The path as it was given, and the absolute one. */
  place: string | null;
  file: string | null;
  name: string | undefined;
  /** The folder that its paths count from. */
  baseDir: string;
  variesWithSeed: boolean;
  read(seed: number): Promise<Document>;
}

export async function openSource(input: ScenarioInput, cwd: string): Promise<Source> {
  if (typeof input !== "string") return { place: null, file: null, name: undefined, baseDir: cwd, ...inCode(input) };
  const file = resolve(cwd, input);
  const location = { place: input, file, name: basename(file), baseDir: dirname(file) };
  if (MODULE_EXTENSIONS.has(extname(file))) {
    return { ...location, ...inCode(await importFunction<ScenarioFactory>("scenario", file)) };
  }
  const read = async (): Promise<Document> => ({ data: await readDataFile(file), functions: new Map() });
  return { ...location, variesWithSeed: false, read };
}

function inCode(input: object | ScenarioFactory): Pick<Source, "variesWithSeed" | "read"> {
  const variesWithSeed = typeof input === "function";
  const read = async (seed: number): Promise<Document> => {
    try {
      return documentOf(variesWithSeed ? await input({ seed, random: namedRandom(seed) }) : input);
    } catch (error) {
      throw error instanceof InputError ? error : new InputError(`making the scenario failed: ${messageOf(error)}`);
    }
  };
  return { variesWithSeed, read };
}

/** Going through JSON turns a `Date` into text and drops what is undefined, as its author expects. */
function documentOf(scenario: unknown): Document {
  const functions = new Map<string, unknown>();
  const text = JSON.stringify(scenario ?? null, (_key, value) => {
    if (typeof value !== "function") return value;
    const key = `<function ${functions.size + 1}>`;
    functions.set(key, value);
    return key;
  });
  return { data: copyJson(JSON.parse(text)), functions };
}
