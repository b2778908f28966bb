import { z } from "zod";
import type { Extension, Method } from "./method.js";

export const CARD_PATH = "/.well-known/agent-env.json";
export const MCP_PATH = "/mcp";

export interface CardMethod {
  method?: string;
  endpoint?: string;
  /** A JSON Schema. */
  request?: object;
}

export interface CardExtension {
  uri: string;
  description?: string;
  required?: boolean;
  params?: { endpoint?: string; features?: string[]; methods?: Record<string, CardMethod> };
}

/** What a gateway says of itself. Paths count from where the card was read. */
export interface Card {
  name: string;
  protocolVersion: string;
  url: string;
  preferredTransport: string;
  additionalInterfaces: { url: string; transport: string }[];
  capabilities: { extensions: CardExtension[] };
  children_environments: Card[];
}

export function cardOf(extensions: readonly Extension<never>[]): Card {
  return {
    name: "env",
    protocolVersion: "1.0",
    // AgentEnv names its data plane here. There is none, and a card must name something that answers.
    url: MCP_PATH,
    preferredTransport: "mcp",
    additionalInterfaces: [{ url: MCP_PATH, transport: "mcp" }],
    capabilities: { extensions: extensions.map(describeExtension) },
    children_environments: [],
  };
}

function describeExtension({ uri, description, features, methods }: Extension<never>): CardExtension {
  const described = Object.entries(methods).map(([name, method]) => [name, describeMethod(method)] as const);
  const params = { endpoint: described[0]?.[1].endpoint, features, methods: Object.fromEntries(described) };
  return { uri, description, required: false, params };
}

function describeMethod({ verb, endpoint, request, card }: Method<never>): CardMethod {
  const schema = request && z.toJSONSchema(request, { io: "input", unrepresentable: "any" });
  return { method: verb, endpoint, request: schema, ...card };
}
