import type { LanguageModel, ModelMessage, ToolSet } from "ai";
import { z } from "zod";
import { asText, isJsonObject, type JsonObject } from "../../kernel/index.js";
import { jsonObjectSchema, parseWith } from "../../spec/index.js";
import { InputError, messageOf, quote } from "../../time/index.js";
import type { AgentForms, ModelObject } from "../load-agent.js";
import type { AgentContext, AgentFactory, AgentTurn, Part } from "../types.js";
import { scrub } from "./scrub.js";

type Sdk = typeof import("ai");

const INSTALL = "npm install ai@6 @ai-sdk/openai-compatible@2";
const PROVIDER = "endpoint";
const RETRIES = 5;
const USER_BRIEF = "You play a person who is talking to an assistant. Set done to true when you need nothing more.";

const settingsSchema = z.object({
  max_turns: z.int().positive().nullish(),
  effort: z.string().nullish(),
  output_format: jsonObjectSchema.nullish(),
  model_params: z
    .looseObject({
      max_tokens: z.int().positive().optional(),
      temperature: z.number().optional(),
      top_p: z.number().optional(),
    })
    .nullish(),
});

/** A model behind an OpenAI-compatible endpoint. */
export async function endpointAgent({ model, base_url, api_key_env }: AgentForms["model"]): Promise<AgentFactory> {
  const baseURL = base_url ?? process.env.OPENAI_BASE_URL;
  if (!baseURL) {
    throw new InputError(
      `the model ${quote(model)} needs an endpoint: give base_url, write openai:MODEL@URL or set OPENAI_BASE_URL`,
    );
  }
  const apiKey = process.env[api_key_env ?? "OPENAI_API_KEY"]?.trim();
  // The name is not repeated, in case the key itself was put there.
  if (api_key_env && !apiKey) throw new InputError("api_key_env must name an environment variable that is set");
  const { createOpenAICompatible } = await importPeer(() => import("@ai-sdk/openai-compatible"));
  return modelAgent(createOpenAICompatible({ name: PROVIDER, baseURL, apiKey }).chatModel(model), apiKey);
}

/** A model of the AI SDK, with the turn's tools and the whole conversation so far. */
export async function modelAgent(model: ModelObject, apiKey?: string): Promise<AgentFactory> {
  const sdk = await importPeer(() => import("ai"));
  return (context) => {
    const { max_turns, effort, output_format, model_params } = parseWith(
      settingsSchema,
      context.settings,
      "the model's settings",
    );
    const { max_tokens, temperature, top_p, ...otherParams } = model_params ?? {};
    const fixed = {
      model: model as LanguageModel,
      system: systemPromptOf(context, output_format),
      stopWhen: sdk.stepCountIs(max_turns ?? 100),
      maxRetries: RETRIES,
      maxOutputTokens: max_tokens,
      temperature,
      topP: top_p,
      providerOptions: { [PROVIDER]: { ...(otherParams as JsonObject), ...(effort && { reasoningEffort: effort }) } },
    };
    const messages: ModelMessage[] = [];
    return async (turn) => {
      messages.push({ role: "user", content: turn.parts.map(describePart).join("\n") });
      try {
        const result = await sdk.generateText({
          ...fixed,
          messages,
          tools: toolsOf(sdk, turn),
          abortSignal: turn.signal,
        });
        messages.push(...result.response.messages);
        const reply = scrub(result.text, apiKey);
        return output_format ? reply.replace(/^\s*```(?:json)?\n([\s\S]*)\n```\s*$/, "$1") : reply;
      } catch (error) {
        // The SDK's error holds the request and the response, so it is not kept as a cause.
        throw new Error(scrub(messageOf(error), apiKey).slice(0, 500));
      }
    };
  };
}

async function importPeer<Module>(load: () => Promise<Module>): Promise<Module> {
  try {
    return await load();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_MODULE_NOT_FOUND") throw error;
    throw new InputError(`a model agent needs the AI SDK: ${INSTALL}`);
  }
}

/** A format is asked for in words, which every endpoint takes. */
function systemPromptOf(
  { systemPrompt, usedAs }: AgentContext,
  format: JsonObject | null | undefined,
): string | undefined {
  const brief = systemPrompt ?? (usedAs === "user" ? USER_BRIEF : undefined);
  if (!isJsonObject(format?.schema)) return brief;
  return `${brief ?? ""}\n\nReply with JSON alone, in this schema: ${JSON.stringify(format.schema)}`.trimStart();
}

function describePart(part: Part): string {
  if (part.kind === "text") return part.text;
  if (part.kind === "data") return JSON.stringify(part.data);
  return `[file ${"uri" in part.file ? part.file.uri : (part.file.name ?? "without a name")}]`;
}

function toolsOf({ dynamicTool, jsonSchema }: Sdk, { tools, callTool }: AgentTurn): ToolSet {
  const entries = tools.map(({ name, description, parameters }) => {
    const execute = async (args: unknown): Promise<unknown> => {
      const { isError, value } = await callTool(name, args as JsonObject);
      if (isError) throw new Error(asText(value));
      return value;
    };
    return [name, dynamicTool({ description, inputSchema: jsonSchema(parameters), execute })];
  });
  return Object.fromEntries(entries);
}
