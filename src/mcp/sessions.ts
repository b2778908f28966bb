import { randomUUID } from "node:crypto";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ListToolsRequestSchema,
  type Tool as McpTool,
} from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { z } from "zod";
import type { JsonObject } from "../kernel/index.js";
import { type AgentWorld, type CallFor, Refusal, toMcpResult } from "../protocol/index.js";
import type { SimulationEvent, ToolListing } from "../runtime/index.js";
import { IDENTITY } from "./identity.js";

/** Many clients never end their sessions. Past this many, the one unused for longest goes, so no timer is needed. */
const MOST_SESSIONS = 1000;

/** The clients of Node and Python drop a stream after five silent minutes, and a tool call may take ten. */
const KEEP_ALIVE_MS = 120_000;

// Each server would otherwise build one of its own.
const jsonSchemaValidator = new AjvJsonSchemaValidator();

// The SDK's own schema would drop an argument named `__proto__`. It still checks that the arguments are an object.
const callSchema = CallToolRequestSchema.extend({
  params: CallToolRequestSchema.shape.params.extend({ arguments: z.unknown().optional() }),
});

interface Session {
  role: string;
  server: Server;
  transport: WebStandardStreamableHTTPServerTransport;
  /** The names of the tools that it was last told of. */
  announced: string;
}

/** The MCP sessions of one endpoint. Each keeps the role that it began with. */
export class McpSessions {
  private readonly sim: AgentWorld;
  private readonly call: CallFor;
  /** In order of last use. */
  private readonly sessions = new Map<string, Session>();
  private readonly unsubscribe: (() => void) | undefined;
  private announcing = false;

  constructor(sim: AgentWorld, call: CallFor) {
    this.sim = sim;
    this.call = call;
    this.unsubscribe = sim.subscribe?.((event) => this.hear(event));
  }

  /** Answers one request of streamable HTTP, whose body the caller has read. */
  async handle(request: Request, parsedBody: unknown, role: string): Promise<Response> {
    const id = request.headers.get("mcp-session-id");
    const { transport } = id === null ? await this.begin(role) : this.resume(id);
    return transport.handleRequest(request, { parsedBody });
  }

  async close(): Promise<void> {
    this.unsubscribe?.();
    await Promise.all([...this.sessions.values()].map(({ server }) => server.close()));
  }

  /** The session is kept only if the request turns out to be an `initialize`. */
  private async begin(role: string): Promise<Session> {
    const server = new Server(IDENTITY, { capabilities: { tools: { listChanged: true } }, jsonSchemaValidator });
    // Answers go as event streams: in its JSON mode, the SDK keeps an entry for every request of a session.
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      keepAliveMs: KEEP_ALIVE_MS,
      onsessioninitialized: (id) => this.keep(id, session),
    });
    const session: Session = { role, server, transport, announced: this.namesFor(role) };
    server.onclose = () => this.sessions.delete(transport.sessionId ?? "");
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: this.sim.listTools(role).map(toMcpTool) }));
    server.setRequestHandler(callSchema, async ({ params }, { sessionId }) => {
      const args = (params.arguments ?? {}) as JsonObject;
      return toMcpResult(await this.call(this.sim, params.name, args, { role, session: sessionId })) as CallToolResult;
    });
    await server.connect(transport);
    return session;
  }

  private resume(id: string): Session {
    const session = this.sessions.get(id);
    if (!session) throw new Refusal(404, "Session not found: initialize a new one");
    this.sessions.delete(id);
    this.sessions.set(id, session);
    return session;
  }

  private async keep(id: string, session: Session): Promise<void> {
    this.sessions.set(id, session);
    if (this.sessions.size > MOST_SESSIONS) await this.sessions.values().next().value?.server.close();
  }

  private hear({ type }: SimulationEvent): void {
    if (this.announcing || (type !== "tools_changed" && type !== "restored")) return;
    this.announcing = true;
    queueMicrotask(() => this.announce());
  }

  /** A session hears only of changes to its own list, since any other would tell it what the world is doing. */
  private announce(): void {
    this.announcing = false;
    const namesByRole = new Map<string, string>();
    for (const session of this.sessions.values()) {
      const names = namesByRole.get(session.role) ?? this.namesFor(session.role);
      namesByRole.set(session.role, names);
      if (names === session.announced) continue;
      session.announced = names;
      // It fails only for a session that has just ended.
      session.server.sendToolListChanged().catch(() => {});
    }
  }

  private namesFor(role: string): string {
    return JSON.stringify(this.sim.listTools(role).map(({ name }) => name));
  }
}

function toMcpTool({ name, description, parameters, readOnly, native }: ToolListing): McpTool {
  const annotations = { ...(native?.annotations as McpTool["annotations"]), readOnlyHint: readOnly };
  // Clients refuse the whole list if one schema leaves its type out.
  return { ...native, name, description, inputSchema: { ...parameters, type: "object" }, annotations };
}
