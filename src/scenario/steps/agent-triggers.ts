import { z } from "zod";
import { AgentTriggers, compileAgentTriggers } from "../../agent/index.js";
import { nameSchema } from "../../spec/index.js";
import { InputError, quote } from "../../time/index.js";
import { agentTriggerSlot } from "../fields.js";
import { addMetadata, stepKind } from "./kind.js";

export const registerAgentTriggers = stepKind(
  { agent_name: nameSchema, triggers: z.array(agentTriggerSlot) },
  ({ id, agent_name, triggers }, { envs }) => {
    const compiled = compileAgentTriggers(triggers);
    for (const trigger of compiled) {
      for (const { envId, triggerId } of trigger.envTriggers) {
        if (envs.matching(envId).some((env) => env.triggers.some((known) => known.id === triggerId))) continue;
        throw new InputError(
          `agent trigger ${quote(trigger.id)} waits for ${quote(triggerId)}, which no earlier step registers in the env ${quote(envId)}`,
        );
      }
    }
    return {
      async perform(stage) {
        const registered = stage.agentTriggers.get(agent_name) ?? new AgentTriggers();
        stage.agentTriggers.set(agent_name, registered);
        const { added } = registered.register(compiled);
        addMetadata(stage, "agent_trigger_registrations", { step_id: id, agent_name, added });
      },
    };
  },
);
