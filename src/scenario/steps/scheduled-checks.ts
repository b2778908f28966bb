import { URIS } from "../../protocol/index.js";
import { positiveDurationSchema } from "../../spec/index.js";
import { countSchema, defined, namesSchema } from "../fields.js";
import { addMetadata, envKeys, envOn, requestTimeout, stepKind } from "./kind.js";

export const configureScheduledChecks = stepKind(
  {
    ...envKeys,
    roles: namesSchema.min(1),
    max_active: countSchema.optional(),
    min_interval: positiveDurationSchema.optional(),
    timeout_seconds: requestTimeout,
  },
  ({ id, env_id, env_step_id, roles, max_active, timeout_seconds: timeoutSeconds }, { envs }, { min_interval }) => {
    const target = envs.one(env_id, env_step_id);
    target.hasScheduledChecks = true;
    const body = defined({ roles, max_active, min_interval });
    return {
      async perform(stage) {
        const options = { timeoutSeconds, signal: stage.live?.signal };
        const state = await envOn(stage, target).invoke(URIS.notifications, "config", body, options);
        const settings = { roles: state.roles, max_active: state.max_active, min_interval: state.min_interval };
        addMetadata(stage, "scheduled_check_configurations", defined({ step_id: id, env_id, ...settings }));
      },
    };
  },
);
