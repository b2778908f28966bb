// The short form is sugar for steps: arm frozen, register, start the clock, and converse from event to event.
import type { JsonObject } from "../kernel/index.js";
import { formatInstant, parseInstant } from "../time/index.js";
import { defined } from "./fields.js";
import type { Member, ShortForm, StepsForm } from "./file-schema.js";
import { DEFAULT_AGENT, DEFAULT_ROLE, DEFAULT_USER } from "./plan.js";
import { placed } from "./refusals.js";

const ENV = "env";
const UNNAMED_EXECUTOR = "executor";
const MAX_TURNS = 1000;

export function expandShortForm(form: ShortForm): StepsForm {
  const { name, seed, end, tools, mcp, gateway, agent, think_time, wait_tool, expect, verifier } = form;
  const steps = [...worldSteps(form), ...conversationSteps(form)];
  return {
    name,
    seed,
    end,
    tools,
    mcp,
    gateway,
    agent,
    think_time,
    wait_tool,
    expect,
    verifier,
    steps,
    agents: agents(form),
  };
}

function agents({ role, user, executor, executors }: ShortForm): Record<string, Member> {
  const named = Object.entries({ ...(executor && { [UNNAMED_EXECUTOR]: executor }), ...executors });
  return Object.fromEntries([
    ...named.map(([name, entry]) => [name, { role: name, ...(typeof entry === "string" ? { agent: entry } : entry) }]),
    [DEFAULT_AGENT, { role }],
    [DEFAULT_USER, { agent: user }],
  ]);
}

function* worldSteps(form: ShortForm): Generator<JsonObject> {
  const { start, time_zone: timezone, triggers = [], role = DEFAULT_ROLE, scheduled_checks: checks } = form;
  if (start !== undefined) {
    const virtual_time = readStart(start, timezone);
    yield envStep("clock", "sync_env_clock", { virtual_time, timezone, virtual_seconds_per_real_second: 0 });
  }
  yield envStep("triggers", "register_env_triggers", {
    triggers,
    watch_roles: form.watch_roles ?? [role],
    executor_agent_name: form.executor && UNNAMED_EXECUTOR,
  });
  if (checks) yield envStep("checks", "configure_scheduled_checks", { roles: [role], ...(checks !== true && checks) });
}

/** Read here, so that a refusal names the key that the file has. */
function readStart(start: string, timeZone: string | undefined): string {
  try {
    return formatInstant(parseInstant(start, timeZone));
  } catch (error) {
    throw placed("start", error);
  }
}

function* conversationSteps(form: ShortForm): Generator<JsonObject> {
  const { agent_triggers: triggers, rate } = form;
  if (triggers?.length)
    yield defined({ id: "script", type: "register_agent_triggers", agent_name: DEFAULT_USER, triggers });
  if (rate) yield envStep("start-clock", "set_env_clock_rate", { virtual_seconds_per_real_second: rate });
  yield defined({
    id: "conversation",
    type: "prompt_agent",
    // Only a preview gets this far without a prompt, and it sends none.
    prompt: form.prompt ?? "",
    system_prompt: form.system_prompt,
    max_conversation_turns: form.max_turns ?? MAX_TURNS,
    timeout_seconds: form.timeout_seconds,
    user_a2a_url: form.user_a2a_url,
    post_turn_hooks: [...(form.post_turn_hooks ?? []), clockHook(form)],
  });
}

function clockHook({ end: end_time, wake, nudge, person_messages }: ShortForm): JsonObject {
  return { file_artifact_id: "next-env-event", params: defined({ end_time, wake, nudge, person_messages }) };
}

function envStep(id: string, type: string, fields: Record<string, unknown>): JsonObject {
  return defined({ id, type, env_id: ENV, ...fields });
}
