import { z } from "zod";
import { isJsonObject, type Json, type JsonObject } from "../../kernel/index.js";
import { compileRegistration, entriesOf, hoursSchema, nameSchema } from "../../spec/index.js";
import { InputError, quote } from "../../time/index.js";
import { urlOf } from "../cast.js";
import { defined, namesSchema, secondsSchema, triggerSlot } from "../fields.js";
import type { EnvPlan } from "../plan.js";
import { addMetadata, envKeys, envOn, type Setting, stepKind } from "./kind.js";

export const registerEnvTriggers = stepKind(
  {
    ...envKeys,
    triggers: z.array(triggerSlot),
    watch_roles: namesSchema.optional(),
    executor_agent_name: nameSchema.optional().describe("Who carries out nl actions that name no executor."),
    executor_timeout_seconds: secondsSchema.optional(),
    executor_hours: entriesOf(hoursSchema).optional().describe("Working hours by agent name."),
    await_fired: namesSchema.default([]).describe("Triggers of this step that must reach await_status before it ends."),
    await_status: z.enum(["armed", "firing", "queued", "fired", "failed", "cancelled"]).default("fired"),
    await_timeout_seconds: secondsSchema.default(120),
  },
  async (fields, setting, written) => {
    const { id, env_id, triggers, watch_roles, executor_agent_name: unnamed, await_fired: awaited } = fields;
    const target = setting.envs.one(env_id, fields.env_step_id);
    const names = executorNames(triggers);
    const body = defined({ triggers, watch_roles, ...(await executorsOf(names, unnamed, target, setting, written)) });
    const compiled = compileRegistration(body);
    const stranger = awaited.find((name) => !compiled.triggers.some((trigger) => trigger.id === name));
    if (stranger)
      throw new InputError(`await_fired names ${quote(stranger)}, which is not one of this step's triggers`);
    target.triggers = target.triggers.concat(compiled.triggers);
    target.watchRoles ??= watch_roles ?? null;

    return {
      async perform(stage, seat) {
        const env = envOn(stage, target);
        const added = await env.register(body, compiled);
        const entry = { step_id: id, env_id, added, executor_agent_name: unnamed ?? null, executor_agent_names: names };
        if (stage.live && awaited.length > 0) {
          // What it waits for may need a conversation beside it to move the clock.
          if (seat) stage.timeline.leave(seat);
          const options = { timeoutSeconds: fields.await_timeout_seconds, signal: stage.live.signal };
          await env.awaitStatus(awaited, fields.await_status, options);
          Object.assign(entry, { awaited });
        }
        addMetadata(stage, "env_trigger_registrations", entry);
      },
    };
  },
);

/** The triggers cannot be compiled until their executors are known, so this reads them as they were written. */
function executorNames(triggers: unknown[]): string[] {
  const names = new Set<string>();
  for (const trigger of triggers) {
    if (!isJsonObject(trigger) || !Array.isArray(trigger.actions)) continue;
    for (const action of trigger.actions) {
      if (isJsonObject(action) && action.type === "nl" && typeof action.executor === "string")
        names.add(action.executor);
    }
  }
  return [...names].sort();
}

async function executorsOf(
  names: string[],
  unnamed: string | undefined,
  env: EnvPlan,
  setting: Setting,
  step: JsonObject,
): Promise<{ executor?: JsonObject; executors?: JsonObject }> {
  const hours = new Map(Object.entries((step.executor_hours ?? {}) as JsonObject));
  const idle = [...hours.keys()].find((name) => name !== unnamed && !names.includes(name));
  if (idle) throw new InputError(`executor_hours names ${quote(idle)}, who carries out none of this step's actions`);

  const enlist = async (key: string | null, name: string): Promise<JsonObject> => {
    const { cast, loader } = setting;
    const member = cast.member(name, "executor");
    const create = env.gateway === null ? await cast.load(member) : null;
    const role = member.role ?? (loader.options.isPreview ? name : undefined);
    if (role === undefined) throw new InputError(`the executor ${quote(name)} needs a role: give --role ${name}=ROLE`);
    if (member.role === undefined && setting.form.short?.executors) {
      loader.warnings.push(`the executor ${quote(name)} is not one of the scenario's executors`);
    }
    const a2a_url = env.gateway === null ? undefined : urlOf(member);
    if (env.gateway !== null && a2a_url === undefined && !loader.options.isPreview) {
      throw new InputError(`a gateway reaches the executor ${quote(name)} only by URL: give --agent ${name}=URL`);
    }
    env.executors.set(key, { role, create, systemPrompt: member.system_prompt });
    const timeout_seconds = member.timeout_seconds ?? step.executor_timeout_seconds;
    return defined({ a2a_url, role, timeout_seconds, hours: hours.get(name) ?? member.hours });
  };

  const named: [string, Json][] = [];
  for (const name of names) named.push([name, await enlist(name, name)]);
  return {
    executor: unnamed === undefined ? undefined : await enlist(null, unnamed),
    executors: named.length > 0 ? Object.fromEntries(named) : undefined,
  };
}
