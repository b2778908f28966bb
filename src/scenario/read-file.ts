import { readFile, stat } from "node:fs/promises";
import { extname } from "node:path";
import { type Json, LIMITS } from "../kernel/index.js";
import { InputError, messageOf } from "../time/index.js";
import { parseJson } from "./parse-json.js";

const MEBIBYTE = 1024 * 1024;
const MAX_MEBIBYTES = { JSON: LIMITS.jsonBytes / MEBIBYTE, YAML: LIMITS.yamlBytes / MEBIBYTE };

const READ_FAULTS = new Map([
  ["ENOENT", "there is no such file"],
  ["EISDIR", "it is a folder, not a file"],
  ["ERR_ENCODING_INVALID_ENCODED_DATA", "it is not UTF-8 text; save it as UTF-8"],
]);

/** Reads a `.json` file as JSON and any other as YAML. The caller puts the file's name on a refusal. */
export async function readDataFile(path: string): Promise<Json> {
  const format = extname(path).toLowerCase() === ".json" ? "JSON" : "YAML";
  // An accent may be saved as one character or two, and a name must match however it was typed.
  const text = (await readText(path, format)).normalize().replace(/\r\n?/g, "\n");
  if (text.trim() === "") throw new InputError("the file is empty");
  if (format === "JSON") return parseJson(text);
  const { parseYaml } = await import("./parse-yaml.js");
  return parseYaml(text);
}

async function readText(path: string, format: keyof typeof MAX_MEBIBYTES): Promise<string> {
  try {
    if ((await stat(path)).size <= MAX_MEBIBYTES[format] * MEBIBYTE) {
      return new TextDecoder("utf-8", { fatal: true }).decode(await readFile(path));
    }
  } catch (error) {
    throw new InputError(READ_FAULTS.get((error as NodeJS.ErrnoException).code ?? "") ?? messageOf(error));
  }
  const advice = format === "YAML" ? `; a JSON file may have ${MAX_MEBIBYTES.JSON} MiB` : "";
  throw new InputError(`the file is past the limit of ${MAX_MEBIBYTES[format]} MiB of ${format}${advice}`, "limit");
}
