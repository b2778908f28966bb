import { z } from "zod";
import {
  type AgentFactory,
  converse,
  hookEntrySchema,
  type Part,
  partsSchema,
  type UserPeer,
} from "../../agent/index.js";
import type { Json } from "../../kernel/index.js";
import { jsonObjectSchema, nameSchema } from "../../spec/index.js";
import { InputError } from "../../time/index.js";
import { nobodyPlays } from "../cast.js";
import { countSchema, defined, secondsSchema } from "../fields.js";
import type { Loader } from "../loader.js";
import { DEFAULT_AGENT, DEFAULT_ROLE, DEFAULT_USER, type PromptPlan } from "../plan.js";
import { type Setting, stepKind } from "./kind.js";
import { loadStepHooks, type WrittenHook } from "./prompt-hooks.js";

const anything = z.unknown().optional();

/** What the step passes on to its agent. */
const settingKeys = {
  model: nameSchema.optional(),
  model_params: jsonObjectSchema.optional(),
  max_turns: countSchema.optional().describe("The agent's own steps inside one turn."),
  effort: anything,
  max_thinking_tokens: anything,
  harness: anything,
  output_format: anything,
  agentenv_tools: anything,
  poll_interval_seconds: secondsSchema.optional(),
};

/** These steer AgentEnv's own machinery, and mean nothing here. */
const ignoredKeys = {
  prompt_id: anything,
  live_trajectory: anything,
  snapshot_config: anything,
  retry_config: anything,
  trajectory_output_prefix: anything,
};

const keys = {
  prompt: z.string().optional(),
  parts: partsSchema.optional(),
  system_prompt: z.string().optional(),
  agent_name: nameSchema.default(DEFAULT_AGENT),
  context_id: nameSchema.optional(),
  timeout_seconds: secondsSchema.optional().describe("The real-time limit of a turn: 600 by default."),
  max_conversation_turns: countSchema.default(1),
  post_turn_hooks: z.array(hookEntrySchema).optional(),
  user_agent_name: nameSchema.default(DEFAULT_USER),
  user_a2a_url: nameSchema.optional(),
  user_agent_timeout_seconds: secondsSchema.optional(),
  user_model: nameSchema.optional(),
  user_output_format: anything,
  ...settingKeys,
  ...ignoredKeys,
};

type Fields = z.output<z.ZodObject<typeof keys>>;

export const promptAgent = stepKind(keys, async (fields, setting, written) => {
  const { cast, envs, form, loader } = setting;
  const { id: stepId, agent_name: agentName, max_conversation_turns: maxTurns, user_agent_name: userName } = fields;
  const prompt = promptOf(fields, loader);
  const hooks = await loadStepHooks((written.post_turn_hooks ?? []) as WrittenHook[], setting);
  const member = cast.member(agentName, "agent");
  const role = member.role ?? DEFAULT_ROLE;
  const ownAgent = await cast.load(member);
  const findUser = await userOf(fields, maxTurns > 1 && hooks.length === 0, setting);
  for (const id of member.envs ?? []) envs.matching(id);
  const ownSystemPrompt = fields.system_prompt ?? member.system_prompt;
  const systemPrompt = ownSystemPrompt && fill(ownSystemPrompt, loader);
  const settings = defined(Object.fromEntries(Object.keys(settingKeys).map((key) => [key, written[key]])));
  const end = hooks.find(({ clock }) => clock)?.clock?.end ?? null;

  return {
    prompt: { agentName, role, maxTurns, hooks, end, timeoutSeconds: fields.timeout_seconds } satisfies PromptPlan,
    async perform({ live, timeline, metadata, agentTriggers }, seat) {
      if (!live) return;
      const standIns = live.standIns?.(stepId) ?? {};
      const agent = standIns.agent ?? live.agent ?? ownAgent;
      if (!agent) throw nobodyPlays(member);
      const { endReason, error, messages, turns } = await converse({
        stepId,
        agentName,
        agent,
        role,
        prompt,
        systemPrompt,
        settings,
        hooks,
        maxTurns,
        timeline,
        seat,
        metadata,
        toolEnvIds: member.envs,
        contextId: fields.context_id,
        waitTool: setting.waitTool,
        end: form.end,
        user: {
          triggers: fields.user_a2a_url === undefined ? agentTriggers.get(userName) : undefined,
          find: () => findUser(standIns.user),
          timeoutSeconds: fields.user_agent_timeout_seconds,
        },
        thinkTime: standIns.thinkTime ?? setting.thinkTime,
        timeoutSeconds: standIns.timeoutSeconds ?? fields.timeout_seconds,
        seed: live.seed,
        captureTriggerState: live.captureTriggerState ?? false,
        listener: (entry) => live.recorder.add(entry),
        warn: live.warn,
        signal: live.signal,
      });
      live.conversations.push({ stepId, agentName, endReason, error, messages, turns });
      if (error) throw error;
    },
  };
});

function promptOf({ prompt, parts }: Fields, loader: Loader): string | Part[] {
  if (prompt !== undefined && parts === undefined) return fill(prompt, loader);
  if (prompt !== undefined || !parts?.length) throw new InputError("it needs exactly one of prompt and parts");
  return parts.map((part) => (part.kind === "text" ? { ...part, text: fill(part.text, loader) } : part));
}

function fill(text: string, loader: Loader): string {
  return text.replace(/<([^\s<>]+)>/g, (placeholder, key) => loader.flags.set.one(key) ?? placeholder);
}

/** A conversation that is sure to need its user is refused now if there is none. */
async function userOf(
  fields: Fields,
  isNeeded: boolean,
  { cast, loader }: Setting,
): Promise<(standIn: AgentFactory | undefined) => UserPeer> {
  const { user_agent_name: name, user_a2a_url: a2a_url } = fields;
  const member = cast.member(name, "user");
  if (a2a_url !== undefined) member.description = loader.fromFile({ a2a_url });
  const own = member.description || isNeeded ? await cast.load(member) : null;
  const settings = defined({ model: fields.user_model, output_format: fields.user_output_format as Json });
  const kind = a2a_url === undefined ? "simulated" : "person";
  return (standIn) => {
    const agent = standIn ?? own;
    if (!agent) throw nobodyPlays(member);
    return { agent, kind, name, systemPrompt: member.system_prompt, settings };
  };
}
