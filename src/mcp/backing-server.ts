import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import {
  CallToolResultSchema,
  ErrorCode,
  ListToolsResultSchema,
  McpError,
  type Tool as McpTool,
} from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { isJsonObject, type JsonObject } from "../kernel/index.js";
import { fromMcpResult } from "../protocol/index.js";
import { RelayedReply, type Tool, type ToolContext } from "../runtime/index.js";
import { InputError, LONGEST_TIMER_MS, messageOf, quote } from "../time/index.js";
import { type BackingTransport, SECRETS_HINT, transportFor } from "./backing-transport.js";
import type { ConnectOptions } from "./connect.js";
import { IDENTITY } from "./identity.js";
import type { McpServerSpec } from "./servers.js";

const MOST_PAGES = 10_000;
const GOODBYE_MS = 1000;

/** Some servers write null for a field that they leave out, which the SDK refuses. Nulls inside data stay. */
const resultSchema = z.preprocess((given) => {
  const result = withoutNulls(given);
  if (isJsonObject(result) && Array.isArray(result.content))
    return { ...result, content: result.content.map(withoutNulls) };
  return result;
}, CallToolResultSchema);

/** One MCP server behind the gateway. */
export class BackingServer {
  private readonly spec: McpServerSpec;
  private readonly options: ConnectOptions;
  private readonly client = new Client(IDENTITY);
  private readonly calls = new Set<AbortController>();
  private transport: BackingTransport | undefined;
  private probing = false;
  private name: string;

  constructor(spec: McpServerSpec, options: ConnectOptions) {
    this.spec = spec;
    this.options = options;
    // Arguments and the rest of a URL may hold a key, so they are no part of the name.
    this.name = spec.name ?? ("url" in spec ? new URL(spec.url).host : spec.command);
    this.client.onerror = () => this.probe();
  }

  async open(): Promise<[string, Tool][]> {
    try {
      this.transport = transportFor(this.spec, this.options.cwd);
      await this.client.connect(this.transport);
      this.name = this.spec.name ?? (this.client.getServerVersion()?.name || this.name);
      return (await this.listTools()).map((tool) => [tool.name, this.front(tool)]);
    } catch (error) {
      const reason = this.ending ? `${this.ending}. ${SECRETS_HINT}` : reasonOf(error);
      throw new InputError(`Cannot use the MCP server ${quote(this.name)}: ${reason}`);
    }
  }

  async close(): Promise<void> {
    if (this.transport && "terminateSession" in this.transport) {
      // Ending the session is a courtesy, which a server that has gone or hangs must not hold up.
      const goodbye = this.transport.terminateSession().catch(() => {});
      await Promise.race([goodbye, sleep(GOODBYE_MS, undefined, { ref: false })]);
    }
    await this.client.close();
  }

  /** How its process ended, if it has one and it has. */
  private get ending(): string | undefined {
    return this.transport && "ending" in this.transport ? this.transport.ending : undefined;
  }

  // The client's own listTools and callTool would also judge results by their schemas, which is the agent's business.
  private async listTools(): Promise<McpTool[]> {
    if (!this.client.getServerCapabilities()?.tools) return [];
    const pages: McpTool[][] = [];
    let cursor: string | undefined;
    do {
      if (pages.length === MOST_PAGES) throw new Error(`its list of tools goes on past ${MOST_PAGES} pages`);
      const page = await this.client.request({ method: "tools/list", params: { cursor } }, ListToolsResultSchema);
      pages.push(page.tools);
      cursor = page.nextCursor;
    } while (cursor);
    return pages.flat();
  }

  private front({ name, title, description, inputSchema, outputSchema, annotations, _meta }: McpTool): Tool {
    return {
      description,
      parameters: inputSchema as JsonObject,
      readOnly: annotations?.readOnlyHint === true,
      hidden: _meta?.["agentenv.io/hiddenByDefault"] === true,
      server: this.name,
      native: withoutNulls({ title, outputSchema, annotations }) as JsonObject,
      run: (args, context) => this.call(name, args, context),
    };
  }

  private async call(name: string, args: JsonObject, { role, session }: ToolContext): Promise<RelayedReply> {
    const _meta = role === null ? undefined : { "agentenv.io/role": role, "agentenv.io/session": session };
    // A second longer than the simulation's limit, so that it is the simulation that reports the timeout.
    const timeout = Math.min(((this.options.toolTimeoutSeconds ?? 600) + 1) * 1000, LONGEST_TIMER_MS);
    const call = new AbortController();
    this.calls.add(call);
    try {
      const request = { method: "tools/call", params: { name, arguments: args, _meta } };
      const result = await this.client.request(request, resultSchema, { timeout, signal: call.signal });
      const native = result as JsonObject;
      return new RelayedReply({ ...fromMcpResult(native), native });
    } catch (error) {
      const answered = error instanceof McpError && error.code !== ErrorCode.ConnectionClosed && !call.signal.aborted;
      const reason = (!answered && this.ending) || reasonOf(call.signal.reason ?? error);
      const text = answered ? reason : `The MCP server ${quote(this.name)} did not answer: ${reason}`;
      return new RelayedReply({ isError: true, text, lost: !answered });
    } finally {
      this.calls.delete(call);
    }
  }

  /** When an HTTP stream breaks, the SDK leaves its call waiting. If the server is gone, no answer will come. */
  private async probe(): Promise<void> {
    if (this.probing || this.calls.size === 0) return;
    this.probing = true;
    try {
      await this.client.ping();
    } catch (error) {
      // An error in MCP's own terms comes from a server that is alive, or one that is merely slow.
      if (!(error instanceof McpError)) for (const call of this.calls) call.abort(error);
    } finally {
      this.probing = false;
    }
  }
}

function withoutNulls(value: unknown): unknown {
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null && field !== undefined));
}

/** `fetch` puts what went wrong in the cause. */
function reasonOf(error: unknown): string {
  return messageOf(error instanceof TypeError && error.cause ? error.cause : error);
}
