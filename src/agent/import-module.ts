import { existsSync, statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { InputError, messageOf } from "../time/index.js";

export function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

/** Imports a user's module by its absolute path. `what` names it in errors, such as "the agent module". */
export async function importModule(path: string, what: string): Promise<Record<string, unknown>> {
  if (!isFile(path)) throw new InputError(`${what} ${path} does not exist`);
  try {
    return await import(pathToFileURL(path).href);
  } catch (error) {
    throw new InputError(`${what} ${path} cannot be loaded: ${messageOf(error)}`);
  }
}
