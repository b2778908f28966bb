// The build points preview-action.js here, at its bundle. Node 20 keeps no bytecode for a module, but can for a script.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";
import * as errors from "../time/errors.js";
import type * as action from "./preview-action.js";

const BUNDLE = fileURLToPath(new URL("preview-bundle.cjs", import.meta.url));
const BYTECODE = new URL("preview-bundle.bytecode", import.meta.url);

// V8 ignores bytecode that another version or other flags made, and compiles the source.
const script = new Script(readFileSync(BUNDLE, "utf8"), {
  filename: BUNDLE,
  cachedData: existsSync(BYTECODE) ? readFileSync(BYTECODE) : undefined,
});

const requireBuiltin = createRequire(import.meta.url);
const bundle = { exports: {} as typeof action };
script.runInThisContext()(
  bundle,
  (name: string): unknown => (name.endsWith("/time/errors.js") ? errors : requireBuiltin(name)),
  (specifier: string): Promise<unknown> => import(specifier),
  import.meta.url,
);

export const { preview } = bundle.exports;

/** Keeps every function that has been compiled so far. */
export function saveBytecode(): void {
  writeFileSync(BYTECODE, script.createCachedData());
}
