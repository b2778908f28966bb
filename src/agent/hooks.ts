import { resolve } from "node:path";
import { z } from "zod";
import { copyJson, type JsonObject } from "../kernel/index.js";
import { jsonObjectSchema, nameSchema, parseWith } from "../spec/index.js";
import { InputError, messageOf, quote } from "../time/index.js";
import { BUILT_IN_HOOKS, type ClockHookParams } from "./clock-hook-params.js";
import { importModule, isFile } from "./import-module.js";
import type { PostTurnHook } from "./types.js";

/** A built-in's name or a module's path, alone or with params. In code, also the function itself. */
export type HookEntry =
  | string
  | { file_artifact_id: string; file_artifact_version?: number | null; params?: JsonObject | null }
  | { id: string; hook: PostTurnHook; params?: JsonObject };

/** A checked hook. Any number of conversations may share it. */
export type LoadedHook = { id: string; path: string | null; params: JsonObject } & (
  | { clock: ClockHookParams; postTurn: null }
  | { clock: null; postTurn: PostTurnHook }
);

const namedHookSchema = z.strictObject({
  file_artifact_id: nameSchema,
  file_artifact_version: z.int().min(1).nullish(),
  params: jsonObjectSchema.nullish(),
});

/** An entry as a file writes it. */
export const hookEntrySchema: z.ZodType<HookEntry> = z.union([nameSchema, namedHookSchema]);

/** Imports the hooks and checks their params, so that a mistake costs no turn. Paths count from `baseDir`. */
export async function loadHooks(entries: readonly HookEntry[], { baseDir = "." } = {}): Promise<LoadedHook[]> {
  const hooks: LoadedHook[] = [];
  for (const entry of entries) hooks.push(await loadHook(entry, baseDir, `post_turn_hooks[${hooks.length}]`));
  return hooks;
}

async function loadHook(entry: HookEntry, baseDir: string, subject: string): Promise<LoadedHook> {
  if (typeof entry === "object" && entry !== null && "hook" in entry && typeof entry.hook === "function") {
    return { id: entry.id, path: null, params: entry.params ?? {}, clock: null, postTurn: entry.hook };
  }
  const named = parseWith(namedHookSchema, typeof entry === "string" ? { file_artifact_id: entry } : entry, subject);
  const id = named.file_artifact_id;
  const params = named.params ?? {};
  const paramsSubject = `the params of the hook ${quote(id)}`;
  const builtIn = BUILT_IN_HOOKS.get(id);
  if (builtIn) return { id, path: null, params, clock: parseWith(builtIn, params, paramsSubject), postTurn: null };

  const path = ["", ".js", ".mjs"].map((suffix) => resolve(baseDir, id + suffix)).find(isFile);
  if (path === undefined) {
    const names = [...BUILT_IN_HOOKS.keys()].join(", ");
    throw new InputError(
      `the hook ${quote(id)} is not a built-in (${names}), and ${resolve(baseDir, id)} is not a file`,
    );
  }
  const exported = await importModule(path, "the hook module");
  const postTurn = [exported.default, exported.postTurn, exported.post_turn].find((item) => typeof item === "function");
  if (!postTurn) throw new InputError(`the hook module ${path} must export default a function (turn, params)`);
  try {
    if (typeof exported.checkParams === "function") await exported.checkParams(copyJson(params));
  } catch (error) {
    throw new InputError(`${paramsSubject}: ${messageOf(error)}`);
  }
  return { id, path, params, clock: null, postTurn: postTurn as PostTurnHook };
}
