import { resolve } from "node:path";
import { BUILT_IN_HOOKS, type LoadedHook, loadHooks, type PostTurnHook } from "../../agent/index.js";
import type { JsonObject } from "../../kernel/index.js";
import type { Loader } from "../loader.js";
import type { Setting } from "./kind.js";

export type WrittenHook = string | { file_artifact_id: string; params?: JsonObject };

/** Loads a step's hooks. A flag or the file may give the module for a hook's name. */
export async function loadStepHooks(entries: WrittenHook[], { form, loader }: Setting): Promise<LoadedHook[]> {
  const modules = new Map(Object.entries(form.hooks ?? {}));
  const hooks: LoadedHook[] = [];
  for (const entry of entries) {
    const { file_artifact_id: id, params } = typeof entry === "string" ? { file_artifact_id: entry } : entry;
    const module = loader.fromFlag(loader.flags.hook.one(id)) ?? loader.fromFile(modules.get(id));
    const hook = loader.functionFor<PostTurnHook>(module?.value ?? id);
    const target = module ? resolve(module.baseDir, module.value) : id;
    const loaded = hook ? await loadHooks([{ id, hook, params }]) : await loadNamed(target, params, loader);
    hooks.push(...loaded.map((each) => ({ ...each, id })));
  }
  return hooks;
}

async function loadNamed(name: string, params: JsonObject | undefined, loader: Loader): Promise<LoadedHook[]> {
  const loading = loadHooks([{ file_artifact_id: name, params }], { baseDir: loader.baseDir });
  const hooks = await (BUILT_IN_HOOKS.has(name) ? loading : loader.excuseInPreview(loading));
  for (const { path } of hooks ?? []) if (path !== null) loader.files.add(path);
  return hooks ?? [];
}
