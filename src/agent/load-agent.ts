import { resolve } from "node:path";
import { z } from "zod";
import { compiled, nameSchema, parseWith } from "../spec/index.js";
import { InputError, quote } from "../time/index.js";
import { importModule } from "./import-module.js";
import type { AgentFactory } from "./types.js";

const urlSchema = z.url({ protocol: /^https?$/, error: "expected an http or https URL" });

/** Refused in words of its own, since the message for an unknown key would print the value. */
const keyInFileSchema = z.unknown().transform(
  compiled((): never => {
    throw new InputError("a key does not belong in a file: name its environment variable with api_key_env");
  }),
);

const FORMS = {
  module: z.strictObject({ module: nameSchema }),
  a2a_url: z.strictObject({ a2a_url: urlSchema, agent_port: z.int().min(1).max(65535).optional() }),
  command: z.strictObject({ command: z.union([nameSchema, z.tuple([nameSchema], z.string())]) }),
  model: z.strictObject({
    api_key: keyInFileSchema.optional(),
    model: nameSchema,
    base_url: urlSchema.optional(),
    api_key_env: nameSchema.optional(),
  }),
};

/** An agent as a file or the command line writes it. */
export const agentSchema = z.union([nameSchema, FORMS.module, FORMS.a2a_url, FORMS.command, FORMS.model]);

export type AgentForms = { [Key in keyof typeof FORMS]: z.output<(typeof FORMS)[Key]> };

/** A language model of the AI SDK. The type is loose so that ours need not import that optional package. */
export interface ModelObject {
  readonly specificationVersion: string;
  readonly modelId: string;
}

export type AgentDescription = z.output<typeof agentSchema> | AgentFactory | ModelObject;

export interface LoadedAgent {
  /** Makes a fresh agent for each conversation. */
  create: AgentFactory;
  /** The module's file, if the agent is one. */
  path: string | null;
  /** Names it to a person. */
  label: string;
}

/** Loads and checks an agent, which can then be the agent, an executor or the user. Paths count from `baseDir`. */
export async function loadAgent(description: AgentDescription, { baseDir = "." } = {}): Promise<LoadedAgent> {
  if (typeof description === "function") return { create: description, path: null, label: description.name || "agent" };
  if (isModel(description)) {
    const { modelAgent } = await import("./connectors/model.js");
    return { create: await modelAgent(description), path: null, label: description.modelId };
  }
  const form: unknown = typeof description === "string" ? formOf(description) : description;
  const has = (key: keyof AgentForms): boolean => typeof form === "object" && form !== null && key in form;
  if (has("module")) return loadModule(parseWith(FORMS.module, form, "the agent").module, baseDir);
  if (has("a2a_url")) {
    const peer = parseWith(FORMS.a2a_url, form, "the agent");
    const { a2aAgent } = await import("./connectors/a2a.js");
    return { create: a2aAgent(peer), path: null, label: peer.a2a_url };
  }
  if (has("command")) {
    const { command } = parseWith(FORMS.command, form, "the agent");
    const { commandAgent } = await import("./connectors/command.js");
    return { create: commandAgent(command, resolve(baseDir)), path: null, label: [command].flat().join(" ") };
  }
  if (has("model")) {
    const endpoint = parseWith(FORMS.model, form, "the agent");
    const { endpointAgent } = await import("./connectors/model.js");
    return { create: await endpointAgent(endpoint), path: null, label: endpoint.model };
  }
  throw new InputError(`an agent needs one of the keys ${Object.keys(FORMS).join(", ")}, got ${quote(description)}`);
}

function formOf(text: string): AgentForms[keyof AgentForms] {
  if (/^https?:\/\//i.test(text)) return { a2a_url: text };
  if (text.startsWith("cmd:")) return { command: text.slice("cmd:".length).trim() };
  const [, model, base_url] = /^openai:(.*?)(?:@(https?:\/\/.*))?$/.exec(text) ?? [];
  return model === undefined ? { module: text } : { model, base_url };
}

async function loadModule(name: string, baseDir: string): Promise<LoadedAgent> {
  const path = resolve(baseDir, name);
  const { default: exported } = await importModule(path, "the agent module");
  if (typeof exported === "function" || isModel(exported)) {
    return { ...(await loadAgent(exported as AgentFactory | ModelObject)), path, label: name };
  }
  throw new InputError(`the agent module ${path} must export default a function, or a model of the AI SDK`);
}

function isModel(value: unknown): value is ModelObject {
  return typeof value === "object" && value !== null && "specificationVersion" in value && "doGenerate" in value;
}
