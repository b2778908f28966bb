import { randomUUID } from "node:crypto";
import {
  type ClockState,
  type JsonObject,
  type NotificationBatch,
  type NotificationItem,
  type NotificationsState,
  readResult,
  type TriggerStatus,
} from "../../kernel/index.js";
import { CONTROL_TOKEN_VARIABLE, fromMcpResult, URIS } from "../../protocol/index.js";
import type { CallFailure, CallOptions, Listener, ToolListing, ToolResult } from "../../runtime/index.js";
import { parseInstant } from "../../time/index.js";
import {
  type Activity,
  type ClockReading,
  type Env,
  type EnvIdentity,
  EnvRefusal,
  type InvokeOptions,
  type Move,
  type Rest,
  type SyncOptions,
  type SyncReport,
  type TimeLimit,
} from "./env.js";
import { GatewayClient, routeOf } from "./gateway-client.js";
import { advance, type GatewayClock, PolledClock, poll, RunUntilClock, readTriggers } from "./gateway-clocks.js";
import { Mirror } from "./mirror.js";
import { reportSync } from "./server-sync.js";
import { AwaitedTriggers } from "./statuses.js";

export interface GatewayOptions extends EnvIdentity {
  /** By default, `AGENTENV_CONTROL_TOKEN`. */
  token?: string;
  /** Gets the firing log, and the calls and clock writes that are made through this env. */
  listener?: Listener;
  signal?: AbortSignal;
}

const CLOCK_WRITES = ["set_time", "set_rate", "advance", "clear", "run_until"] as const;
const FAILURES: Record<number, CallFailure> = {
  400: "refused",
  403: "disabled",
  404: "unknown",
  500: "lost",
  504: "timeout",
};
/** A little over the gateway's own limit, so that its answer comes first. */
const TOOL_TIMEOUT_SECONDS = 630;

/** A gateway, ours or AgentEnv's, as an env. */
export async function connectGateway(url: string, options: GatewayOptions = {}): Promise<Env> {
  const { id = "env", stepId = null, token = process.env[CONTROL_TOKEN_VARIABLE], listener, signal } = options;
  const env = new GatewayEnv(await GatewayClient.connect(url, id, token, signal), id, stepId, listener);
  try {
    await env.clock.catchUp();
    return env;
  } catch (error) {
    env.close();
    throw error;
  }
}

class GatewayEnv implements Env {
  readonly id: string;
  readonly stepId: string | null;
  readonly instanceId: string;
  readonly simulation = null;
  readonly lacks: string | null;
  readonly clock: GatewayClock;
  private readonly client: GatewayClient;
  private readonly mirror: Mirror;
  /** For each role, how things stood when its notifications were last taken. */
  private readonly lastTakes = new Map<string, { now: number | undefined; posts: number }>();

  constructor(client: GatewayClient, id: string, stepId: string | null, listener: Listener | undefined) {
    this.id = id;
    this.stepId = stepId;
    this.instanceId = client.url;
    this.client = client;
    this.mirror = new Mirror(listener);
    this.clock = new (this.supports(URIS.clock, "run_until") ? RunUntilClock : PolledClock)(client, this.mirror);
    const missing = [];
    if (!this.supports(URIS.clock, "advance")) missing.push("advance");
    if (!this.hasFeature(URIS.triggers, "next_event_at")) missing.push("next_event_at");
    this.lacks = missing.join(" or ") || null;
  }

  supports(uri: string, method: string): boolean {
    return this.client.supports(uri, method);
  }

  hasFeature(uri: string, feature: string): boolean {
    return this.client.hasFeature(uri, feature);
  }

  async invoke(uri: string, method: string, params?: JsonObject, options?: InvokeOptions): Promise<JsonObject> {
    const answer = await this.client.invoke(uri, method, params, options);
    const write = uri === URIS.clock && CLOCK_WRITES.find((name) => name === method);
    if (write) this.mirror.seeWrite(write, answer as ClockState);
    return answer;
  }

  async syncServers({ timezone, tolerateMissing, ...options }: SyncOptions): Promise<SyncReport> {
    const { client } = this;
    const state = await client.invoke<{ env_get_time_url?: string }>(URIS.clock, "state", {}, options);
    const timeUrl = state.env_get_time_url ?? null;
    const { mcp_servers: servers = [] } = this.supports(URIS.state, "get")
      ? await client.invoke<{ mcp_servers?: { name: string }[] }>(URIS.state, "get", {}, options)
      : {};
    const routes = (client.card.children_environments ?? []).map(
      (card) => [card.name, routeOf(card, URIS.clock, "sync_time")] as const,
    );
    const children = new Map(routes.map(([name, route]) => [name, route !== undefined]));
    const report = reportSync(
      this.id,
      servers.map(({ name }) => name),
      children,
      timeUrl,
      tolerateMissing,
    );
    for (const [name, route] of routes) {
      if (route) await client.request(`sync_time of ${name}`, route, { env_get_time_url: timeUrl, timezone }, options);
    }
    return report;
  }

  async register(body: JsonObject): Promise<string[]> {
    return (await this.client.invoke<{ added: string[] }>(URIS.triggers, "register", body)).added;
  }

  async triggerStatuses(): Promise<Map<string, TriggerStatus>> {
    const state = await readTriggers(this.client, this.mirror);
    return new Map(state?.triggers.map(({ id, status }) => [id, status]));
  }

  async awaitStatus(ids: readonly string[], status: string, limit: TimeLimit): Promise<void> {
    const awaited = new AwaitedTriggers(ids, status);
    const isReached = await poll(limit, async () => {
      const statuses = await this.triggerStatuses();
      for (const id of ids) awaited.see(id, statuses.get(id));
      return awaited.remaining.size === 0;
    });
    if (!isReached) throw awaited.tooLate(limit.timeoutSeconds);
  }

  async listTools(role: string): Promise<ToolListing[]> {
    if (!this.supports(URIS.step, "step")) return [];
    const request = { action: "list_tools" };
    const { tools } = await this.client.invoke<{ tools: ToolListing[] }>(URIS.step, "step", request, {
      role,
      tries: 3,
    });
    return tools.map(({ name, description, parameters }) => ({
      name,
      description,
      parameters,
      readOnly: false,
      server: this.id,
    }));
  }

  async callTool(tool: string, args: JsonObject, options: CallOptions): Promise<ToolResult> {
    const { mirror } = this;
    if (!mirror.listener) return this.step(tool, args, options);
    // The record must show the call after what came before it, and at its own instant.
    await this.clock.catchUp();
    const call = mirror.seeCall(tool, args, options);
    const result = await this.step(tool, args, options);
    mirror.seeResult(call, result);
    return result;
  }

  async hasNotifications(role: string): Promise<boolean> {
    if (!this.supports(URIS.notifications, "state")) return false;
    const { clock, posts, isRunning } = this.mirror;
    const lastTake = this.lastTakes.get(role);
    // Only a trigger's action or a move of the clock can make one due.
    if (lastTake?.posts === posts && lastTake.now === clock?.now && !isRunning) return false;
    const state = await this.client.invoke<NotificationsState>(URIS.notifications, "state", { to: role }, { tries: 3 });
    if (state.pending_notifications.length > 0) return true;
    return clock !== null && state.next_due_at !== null && parseInstant(state.next_due_at) <= clock.now;
  }

  async takeNotifications(role: string): Promise<NotificationItem[]> {
    if (!this.supports(URIS.notifications, "take")) return [];
    this.lastTakes.set(role, { now: this.mirror.clock?.now, posts: this.mirror.posts });
    // With one id for all tries, a batch whose answer was lost is given again.
    const request = { to: role, take_id: randomUUID() };
    return (await this.client.invoke<NotificationBatch>(URIS.notifications, "take", request, { tries: 3 })).items;
  }

  readClock(): Promise<ClockReading | null> {
    return this.clock.read();
  }

  settle(limit: TimeLimit): Promise<Rest> {
    return this.clock.settle(limit);
  }

  async move(move: Move): Promise<Rest> {
    try {
      if (this.clock.runTo && !move.force) return await this.clock.runTo(move);
      await advance(this.client, this.mirror, move.to, move.signal);
    } catch (error) {
      // A running clock may have got there by itself.
      if (
        !(error instanceof EnvRefusal && error.status === 400 && ((await this.readClock())?.now ?? move.to) > move.to)
      )
        throw error;
    }
    return this.settle(move);
  }

  takeActivity(): Activity | null {
    return this.mirror.activity.take();
  }

  close(): void {
    this.client.close();
  }

  private async step(
    tool: string,
    args: JsonObject,
    { role, source, hookArtifactId }: CallOptions,
  ): Promise<ToolResult> {
    const request = { action: "call_tool", tool_name: tool, arguments: args, source, hook_artifact_id: hookArtifactId };
    try {
      const options = { role, timeoutSeconds: TOOL_TIMEOUT_SECONDS };
      const { changelog_id: _, ...native } = await this.client.invoke(URIS.step, "step", request, options);
      const { isError, text } = fromMcpResult(native);
      return { isError, value: isError ? text : readResult(text), native };
    } catch (error) {
      if (!(error instanceof EnvRefusal && FAILURES[error.status])) throw error;
      return { isError: true, value: error.detail, failure: FAILURES[error.status] };
    }
  }
}
