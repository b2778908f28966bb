import { asText } from "../kernel/index.js";
import { toMcpResult, URIS } from "../protocol/index.js";
import { InputError, quote } from "../time/index.js";
import type { Env } from "./envs/env.js";
import type { HookEnv } from "./types.js";

const REACHABLE: readonly string[] = [URIS.clock, URIS.triggers, URIS.notifications];

/** An env as one hook may use it. */
export function hookEnv(env: Env, hookId: string): HookEnv {
  return {
    envId: env.id,
    envStepId: env.stepId,
    instanceId: env.instanceId,
    supports: (uri, method) => env.supports(uri, method),
    async invoke(uri, method, params) {
      if (!REACHABLE.includes(uri))
        throw new InputError(`a hook may invoke ${REACHABLE.join(", ")}, not ${quote(uri)}`);
      return env.invoke(uri, method, params, { timeoutSeconds: 600 });
    },
    async callTool(tool, args, role) {
      if (typeof role !== "string" || role.trim() === "")
        throw new InputError(`callTool needs a role, got ${quote(role)}`);
      if (!env.hasFeature(URIS.step, "source")) {
        throw new InputError(
          `the gateway of env ${quote(env.id)} cannot tag a hook's calls: it lacks the step feature "source"`,
        );
      }
      const result = await env.callTool(tool, args ?? {}, { role, source: "post_turn_hook", hookArtifactId: hookId });
      if (result.failure)
        throw new Error(`the call of ${quote(tool)} failed (${result.failure}): ${asText(result.value)}`);
      return { ...toMcpResult(result), value: result.value };
    },
  };
}
