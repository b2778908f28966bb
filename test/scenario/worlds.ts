import { loadScenario, runScenario } from "tickless/scenario";

export const START = "2026-03-02T08:00:00Z";

export function mailTools() {
  const inbox = [];
  return {
    deliver: { hidden: true, run: (args) => ({ id: inbox.push(args) }) },
    read: { readOnly: true, run: () => inbox },
    send: { run: () => ({ sent: true }) },
  };
}

export const idleAgent = () => () => "Nothing to do.";

export const sendingAgent =
  () =>
  async ({ callTool }) => {
    await callTool("send");
    return "Sent.";
  };

export const mailAt = (id, at) => ({
  id,
  when: { type: "time", at },
  actions: [{ type: "tool", tool: "deliver", args: { id } }],
});

/** Mail on Tuesday and Thursday, in a week that ends on Friday. */
export const week = (keys = {}) => ({
  start: START,
  end: "P4D",
  tools: mailTools,
  agent: idleAgent,
  prompt: "Go.",
  triggers: [mailAt("tuesday", "P1D"), mailAt("thursday", "P3D")],
  ...keys,
});

export const clockStep = (keys = {}) => ({
  id: "clock",
  type: "sync_env_clock",
  env_id: "mail",
  virtual_time: START,
  virtual_seconds_per_real_second: 0,
  ...keys,
});

export const triggersStep = (triggers, keys = {}) => ({
  id: "triggers",
  type: "register_env_triggers",
  env_id: "mail",
  triggers,
  ...keys,
});

export const promptStep = (keys = {}) => ({
  id: "prompt",
  type: "prompt_agent",
  prompt: "Go.",
  max_conversation_turns: 20,
  post_turn_hooks: [{ file_artifact_id: "next-env-event", params: { end_time: "P4D" } }],
  ...keys,
});

export const task = (steps, keys = {}) => ({ steps, tools: mailTools, agent: idleAgent, ...keys });

export async function run(scenario, loadOptions = {}, runOptions = {}) {
  return runScenario(await loadScenario(scenario, loadOptions), runOptions);
}

/** When each message to the agent was sent, as day of the month and time. */
export const wakes = ({ messages }) =>
  messages.filter(({ role }) => role === "user").map(({ env_clock }) => env_clock[0].virtual_time.slice(8, 16));

export const logOf = ({ entries }, kind) =>
  entries.flatMap(({ type, entry }) => (type === "log" && entry.kind === kind ? [entry] : []));
