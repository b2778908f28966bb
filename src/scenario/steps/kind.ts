import { z } from "zod";
import type { Awaitable, Env } from "../../agent/index.js";
import type { JsonObject } from "../../kernel/index.js";
import { nameSchema, parseWith } from "../../spec/index.js";
import { quote } from "../../time/index.js";
import type { Cast } from "../cast.js";
import type { Envs } from "../envs.js";
import { namesSchema, secondsSchema } from "../fields.js";
import type { Form } from "../form.js";
import type { Loader } from "../loader.js";
import type { EnvPlan, Plan, Stage, Task } from "../plan.js";

export const commonKeys = {
  id: nameSchema,
  type: nameSchema,
  depends_on: namesSchema.optional().describe("The steps that must end first: every earlier one by default."),
  fail_task_on_error: z.boolean().default(true),
};

export const envKeys = {
  env_id: nameSchema,
  env_step_id: nameSchema.optional().describe("The step that deployed the env, if several did."),
};

export const requestTimeout = secondsSchema.default(30);

/** What a step is compiled against. */
export interface Setting extends Pick<Plan, "thinkTime" | "waitTool"> {
  form: Form;
  envs: Envs;
  cast: Cast;
  loader: Loader;
}

export interface StepKind {
  /** Its own keys, beside the common ones. */
  keys: z.ZodRawShape;
  compile(written: JsonObject, setting: Setting): Awaitable<Task>;
}

type Fields<Keys extends z.ZodRawShape> = z.output<z.ZodObject<Keys>> & { id: string };

export function stepKind<Keys extends z.ZodRawShape>(
  keys: Keys,
  compile: (fields: Fields<Keys>, setting: Setting, written: JsonObject) => Awaitable<Task>,
): StepKind {
  const schema = z.object({ ...keys, id: nameSchema });
  return {
    keys,
    compile(written, setting) {
      // AgentEnv ignores a key that it does not know, and so do we, but it may be a slip of the hand.
      for (const key of Object.keys(written)) {
        if (Object.hasOwn(keys, key) || Object.hasOwn(commonKeys, key)) continue;
        setting.loader.warnings.push(`step ${quote(written.id)}: the unknown key ${quote(key)} is ignored`);
      }
      return compile(parseWith(schema, written) as Fields<Keys>, setting, written);
    },
  };
}

export function envOn({ envs }: Stage, plan: EnvPlan): Env {
  const env = envs.get(plan);
  if (!env) throw new Error(`the env ${plan.label} was not opened`);
  return env;
}

export function addMetadata({ metadata }: Stage, list: string, entry: JsonObject): void {
  metadata[list] ??= [];
  (metadata[list] as JsonObject[]).push(entry);
}
