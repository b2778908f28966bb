import { z } from "zod";
import type { JsonObject } from "../kernel/index.js";
import type { CallFailure, CallOptions, ToolListing, ToolResult } from "../runtime/index.js";
import { jsonObjectSchema, nameSchema } from "../spec/index.js";
import { InputError } from "../time/index.js";
import { toMcpResult } from "./mcp-result.js";
import { type AgentWorld, checked, type Extension, type Method, type ServedToAgents, URIS } from "./method.js";
import { Refusal } from "./refusal.js";

const FAILURE_STATUSES: Record<CallFailure, number> = {
  disabled: 403,
  refused: 400,
  unknown: 404,
  timeout: 504,
  lost: 500,
};

/** The full texts of these may name a trigger, or the address of a backing server. */
const NEUTRAL_TEXTS: Partial<Record<CallFailure, string>> = {
  refused: "The call has bad arguments, or too many calls are waiting",
  lost: "The tool's server did not answer",
};

function stepSchema<Tag extends z.ZodRawShape>(tag: Tag) {
  return z.discriminatedUnion("action", [
    z.strictObject({ action: z.literal("list_tools") }).extend(tag),
    z
      .strictObject({ action: z.literal("call_tool"), tool_name: nameSchema, arguments: jsonObjectSchema.optional() })
      .extend(tag),
  ]);
}

/** Calls a tool in the way that fits the port. */
export type CallFor = (
  sim: Pick<AgentWorld, "callTool">,
  tool: string,
  args: JsonObject,
  options: CallOptions,
) => Promise<ToolResult>;

export const callAsController: CallFor = (sim, tool, args, options) => sim.callTool(tool, args, options);

export const callAsAgent: CallFor = async (sim, tool, args, options) => {
  const result = await sim.callTool(tool, args, options);
  const text = result.failure && NEUTRAL_TEXTS[result.failure];
  return text ? { ...result, value: text } : result;
};

export function describeTool({ name, description, parameters }: ToolListing): object {
  return { name, description, parameters };
}

function answer(result: ToolResult): object {
  if (result.failure) throw new Refusal(FAILURE_STATUSES[result.failure], String(result.value));
  return { ...toMcpResult(result), changelog_id: null };
}

const route = { verb: "POST", endpoint: "/step" } as const;

const controllerStep: Method = {
  ...route,
  ...checked(
    stepSchema({ source: z.literal("post_turn_hook").nullish(), hook_artifact_id: nameSchema.nullish() }),
    ({ sim }, body, { role }) => {
      if (Boolean(body.source) !== Boolean(body.hook_artifact_id)) {
        throw new InputError('A source of "post_turn_hook" and a hook_artifact_id go together: give both or neither');
      }
      if (body.action === "list_tools") return { tools: sim.listTools(role).map(describeTool) };
      const options = { role, source: body.source ?? "step_api", hookArtifactId: body.hook_artifact_id ?? undefined };
      return callAsController(sim, body.tool_name, body.arguments ?? {}, options).then(answer);
    },
  ),
};

// An agent may send the tag, but cannot pass its calls off as a hook's with it.
const agentStep: Method<ServedToAgents> = {
  ...route,
  ...checked(
    stepSchema({ source: z.unknown().optional(), hook_artifact_id: z.unknown().optional() }),
    ({ sim }: ServedToAgents, body, { role }) => {
      if (body.action === "list_tools") return { tools: sim.listTools(role).map(describeTool) };
      return callAsAgent(sim, body.tool_name, body.arguments ?? {}, { role, source: "step_api" }).then(answer);
    },
  ),
};

const shared = { uri: URIS.step, description: "Lists and calls tools without an MCP session." };

export const step: Extension = { ...shared, features: ["source"], methods: { step: controllerStep } };
export const stepForAgents: Extension<ServedToAgents> = { ...shared, methods: { step: agentStep } };
