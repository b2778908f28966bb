import { z } from "zod";
import type { Env, InvokeOptions } from "../../agent/index.js";
import type { JsonObject } from "../../kernel/index.js";
import { URIS } from "../../protocol/index.js";
import { nameSchema, rateSchema, timeZoneSchema } from "../../spec/index.js";
import { formatInstant, parseInstant } from "../../time/index.js";
import { defined } from "../fields.js";
import { withPlace } from "../refusals.js";
import { addMetadata, envKeys, envOn, requestTimeout, stepKind } from "./kind.js";

interface Arming {
  t0: number;
  rate: number;
  timeZone: string | undefined;
}

export const syncEnvClock = stepKind(
  {
    ...envKeys,
    virtual_time: nameSchema.describe("An instant. With timezone it may be a local time."),
    virtual_seconds_per_real_second: rateSchema.default(1),
    timezone: timeZoneSchema.optional(),
    tolerate_missing_sync_time: z.boolean().default(true),
    require_agent_clock: z.boolean().optional(),
    timeout_seconds: requestTimeout,
  },
  async (fields, { envs }) => {
    const { id, env_id, virtual_seconds_per_real_second: rate, timezone, timeout_seconds: timeoutSeconds } = fields;
    const t0 = await withPlace("virtual_time", () => parseInstant(fields.virtual_time, timezone));
    const written = defined({
      step_id: id,
      env_id,
      virtual_time: formatInstant(t0),
      virtual_seconds_per_real_second: rate,
      timezone,
    });
    // The deployments of one env share a timeline, so a step that names none of them arms them all.
    const targets = envs.matching(env_id, fields.env_step_id);
    for (const target of targets) {
      target.clock ??= { t0, timeZone: timezone ?? null };
      target.isFrozen = rate === 0;
    }
    return {
      async perform(stage) {
        const options = { timeoutSeconds, signal: stage.live?.signal };
        for (const target of targets) {
          const env = envOn(stage, target);
          await arm(env, { t0, rate: stage.live ? rate : 0, timeZone: timezone }, options);
          const report = await env.syncServers({
            timezone,
            tolerateMissing: fields.tolerate_missing_sync_time,
            ...options,
          });
          addMetadata(stage, "clock_configurations", Object.assign({}, written, report));
        }
      },
    };
  },
);

/** An env in this process is armed directly, which spares each episode the parsing of wire JSON. */
async function arm(env: Env, { t0, rate, timeZone }: Arming, options: InvokeOptions): Promise<void> {
  if (env.simulation) {
    env.simulation.setTime(t0, { rate, timeZone });
    return;
  }
  const body = defined({ virtual_time: formatInstant(t0), virtual_seconds_per_real_second: rate, time_zone: timeZone });
  await env.invoke(URIS.clock, "set_time", body, options);
}

export const setEnvClockRate = stepKind(
  { ...envKeys, virtual_seconds_per_real_second: rateSchema, timeout_seconds: requestTimeout },
  ({ id, env_id, env_step_id, virtual_seconds_per_real_second: rate, timeout_seconds: timeoutSeconds }, { envs }) => {
    const target = envs.one(env_id, env_step_id);
    target.isFrozen = rate === 0;
    return {
      async perform(stage) {
        const { live } = stage;
        // A gateway may have been armed before the run, which a dry run cannot know.
        if (!live && target.gateway !== null) return;
        const state = await setRate(envOn(stage, target), live ? rate : 0, { timeoutSeconds, signal: live?.signal });
        const entry = { step_id: id, env_id, virtual_seconds_per_real_second: rate, virtual_time: state.virtual_time };
        addMetadata(stage, "clock_configurations", defined(entry));
      },
    };
  },
);

export function setRate(env: Env, rate: number, options?: InvokeOptions): Promise<JsonObject> {
  return env.invoke(URIS.clock, "set_rate", { virtual_seconds_per_real_second: rate }, options);
}
