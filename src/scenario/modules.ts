import { resolve } from "node:path";
import { importModule } from "../agent/import-module.js";
import type { ToolsFactory } from "../runtime/index.js";
import { InputError, quote } from "../time/index.js";

/** The function that a module exports by default. `kind` names the module in a refusal. */
export async function importFunction<F>(kind: string, path: string): Promise<F> {
  const module = await importModule(path, `the ${kind} module`);
  if (typeof module.default === "function") return module.default as F;
  throw new InputError(`the ${kind} module ${path} must export a function by default, not ${quote(module.default)}`);
}

export function loadTools(path: string, baseDir = "."): Promise<ToolsFactory> {
  return importFunction("tools", resolve(baseDir, path));
}
