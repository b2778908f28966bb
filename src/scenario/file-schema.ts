// The two forms of a scenario that are objects. The descriptions are what editors show.
import { z } from "zod";
import { agentSchema, hookEntrySchema, thinkTimeSchema } from "../agent/index.js";
import { mcpServersSchema } from "../mcp/index.js";
import {
  endSchema,
  entriesOf,
  hoursSchema,
  momentSchema,
  nameSchema,
  positiveDurationSchema,
  rateSchema,
  timeZoneSchema,
} from "../spec/index.js";
import {
  agentTriggerSlot,
  countSchema,
  expectationSlot,
  namesSchema,
  secondsSchema,
  stepSlot,
  triggerSlot,
} from "./fields.js";

const envKeys = {
  tools: nameSchema.optional().describe("The path of a tools module."),
  mcp: mcpServersSchema.optional().describe("MCP servers whose tools the world has."),
  gateway: nameSchema.optional().describe("The control URL of a running gateway, in place of tools and mcp."),
};

const envSchema = z.strictObject(envKeys);

const memberObject = z.strictObject({
  agent: agentSchema.optional(),
  module: nameSchema.optional().describe("Short for an agent that is a module."),
  a2a_url: nameSchema.optional().describe("Short for an agent at an A2A URL."),
  role: nameSchema.optional().describe("The role in which it calls tools."),
  system_prompt: z.string().optional(),
  envs: namesSchema.optional().describe("The envs whose tools it gets: all by default."),
  hours: hoursSchema.optional().describe("When it works, as an executor."),
  timeout_seconds: secondsSchema.optional().describe("The real-time limit of an instruction to it, as an executor."),
});

const memberSchema = z.union([nameSchema, memberObject]);

const sharedKeys = {
  $schema: z.string().optional(),
  name: z.string().optional().describe("The title of the report."),
  description: z.string().optional(),
  seed: z.int().optional().describe("Fixes every random draw: 0 by default."),
  end: endSchema.optional().describe("When the world stops: an instant, or a duration from the start."),
  ...envKeys,
  agent: agentSchema.optional().describe("The agent under test."),
  think_time: thinkTimeSchema.optional().describe("What each turn costs: a duration, or measured."),
  wait_tool: z.boolean().optional().describe("Gives the agent a wait tool, which lets time pass inside a turn."),
  expect: z.array(expectationSlot).optional().describe("What the agent should do, and when."),
  verifier: nameSchema.optional().describe("The path of a module that judges the record and the stopped world."),
};

const checksSchema = z.strictObject({
  roles: namesSchema.min(1).optional(),
  max_active: countSchema.optional(),
  min_interval: positiveDurationSchema.optional(),
});

export const shortFormSchema = z.strictObject({
  start: nameSchema.optional().describe("The first instant. With time_zone it may be a local time."),
  time_zone: timeZoneSchema.optional().describe("An IANA zone, in which times are shown."),
  rate: rateSchema.optional().describe("Simulated seconds for each real one: 0 by default."),
  ...sharedKeys,
  role: nameSchema.optional().describe("The role in which the agent calls tools."),
  prompt: z.string().min(1).optional().describe("The first message to the agent."),
  system_prompt: z.string().optional(),
  max_turns: countSchema.optional().describe("1000 by default."),
  timeout_seconds: secondsSchema.optional().describe("The real-time limit of a turn: 600 by default."),
  wake: z.enum(["event", "notification"]).optional().describe("What wakes the agent: every event by default."),
  nudge: z.string().optional().describe("The message that wakes the agent. It may hold {virtual_time}."),
  person_messages: z
    .array(z.strictObject({ at: momentSchema, text: nameSchema }))
    .optional()
    .describe("Timed messages from the user."),
  scheduled_checks: z.union([z.boolean(), checksSchema]).optional().describe("Lets the agent schedule its own wakes."),
  triggers: z.array(triggerSlot).optional().describe("What the world does."),
  watch_roles: namesSchema.optional().describe("The roles whose calls triggers hear: the agent's by default."),
  executors: entriesOf(memberSchema).optional().describe("Who carries out nl actions, by name."),
  executor: memberSchema.optional().describe("Who carries out nl actions that name no executor."),
  agent_triggers: z.array(agentTriggerSlot).optional().describe("The user's scripted answers."),
  user: agentSchema.optional().describe("A simulated user, whom a hook may ask."),
  user_a2a_url: nameSchema.optional().describe("A person's A2A peer, whom a hook may ask."),
  post_turn_hooks: z.array(hookEntrySchema).optional().describe("Hooks that run before the one that moves the clock."),
});

export const stepsFormSchema = z.strictObject({
  steps: z.union([z.array(stepSlot), nameSchema]).describe("AgentEnv's task steps, or the path of a file of them."),
  ...sharedKeys,
  envs: entriesOf(z.union([nameSchema, envSchema]))
    .optional()
    .describe("A tools module, or more, for each env id."),
  agents: entriesOf(memberSchema).optional().describe("An agent, and its role, for each agent name."),
  hooks: entriesOf(nameSchema).optional().describe("A module for each hook that a step names."),
});

// Most values go on as they were written, since the steps and the loop compile them.
export type EnvSource = z.input<typeof envSchema>;
export type Member = z.input<typeof memberObject>;
type Named<Value> = Record<string, string | Value>;
export type ShortForm = Omit<z.input<typeof shortFormSchema>, "executors"> & { executors?: Named<Member> };
export type StepsForm = Omit<z.input<typeof stepsFormSchema>, "envs" | "agents" | "hooks"> & {
  envs?: Named<EnvSource>;
  agents?: Named<Member>;
  hooks?: Record<string, string>;
};
