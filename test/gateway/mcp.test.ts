import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { Simulation } from "tickless";
import { combineTools, connect, createAgentGateway } from "tickless/http";
import { parseWith } from "tickless/spec";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { mcpServersSchema } from "../../src/mcp/index.js";
import { ROOT } from "../support/cli.js";
import { backingServer } from "./fixtures/backing.js";
import { at, gateway, MONDAY, mailTools, mcpClient, serverFor } from "./stage.js";

const STDIO = { command: process.execPath, args: [join(ROOT, "test/gateway/fixtures/backing.js"), "--stdio"] };

async function overHttp() {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
  const { url, stop } = await serverFor((request, response) => transport.handleRequest(request, response));
  await backingServer(stop).connect(transport);
  return { url };
}

async function fronting(spec) {
  const { tools, close } = await connect([spec]);
  onTestFinished(close);
  return gateway({ tools: combineTools(mailTools, tools) });
}

test("a session hears of a change to its own tools, and of no other role's", async () => {
  const { url, arm, register, put } = await gateway();
  await arm();
  const sessions = [];
  for (const role of ["ops", "default"]) {
    const client = await mcpClient(`${url}/mcp`, { "AgentEnv-Role": role });
    const changed = vi.fn();
    client.setNotificationHandler(ToolListChangedNotificationSchema, changed);
    sessions.push({ client, changed });
  }
  const [ops, agent] = sessions;
  await register(at("lock", "PT1H", [{ type: "permission", action: "disable", role: "default", tools: ["send"] }]));
  await put("/clock/run-until", { virtual_time: "next" });
  await vi.waitUntil(() => agent.changed.mock.calls.length === 1, 20_000);
  expect(await agent.client.names()).not.toContain("send");
  expect((await agent.client.callTool({ name: "send" })).isError).toBe(true);
  expect(await ops.client.names()).toContain("send");
  expect(ops.changed).not.toHaveBeenCalled();
});

test("get_time is there only while the clock is armed", async () => {
  const { url, arm } = await gateway();
  const client = await mcpClient(`${url}/mcp`);
  expect(await client.names()).not.toContain("get_time");
  await arm();
  expect((await client.callTool({ name: "get_time" })).content[0].text).toBe(`{"current_time":"${MONDAY}"}`);
});

test("an argument named __proto__ reaches its tool", async () => {
  const client = await mcpClient(`${(await gateway()).url}/mcp`);
  const { content } = await client.callTool({ name: "send", arguments: JSON.parse('{"__proto__":1}') });
  expect(content[0].text).toBe('{"sent":{"__proto__":1},"role":"default"}');
});

test("past a thousand sessions, the one unused for longest is ended", async () => {
  const { app, close } = createAgentGateway(new Simulation());
  onTestFinished(close);
  const send = (method, params, session?) => {
    const headers = { accept: "application/json, text/event-stream", "content-type": "application/json", ...session };
    return app.request("/mcp", {
      method: "POST",
      headers,
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    });
  };
  const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const begin = async () => ({ "mcp-session-id": (await send("initialize", hello)).headers.get("mcp-session-id") });
  const [used, unused] = [await begin(), await begin()];
  await send("ping", {}, used);
  for (let count = 2; count <= 1000; count++) await begin();
  expect([(await send("ping", {}, used)).status, (await send("ping", {}, unused)).status]).toEqual([200, 404]);
});

describe.each([
  ["stdio", () => STDIO],
  ["streamable HTTP", overHttp],
])("a backing server over %s", (_, specOf) => {
  test("all its pages are listed with their hints, and it is told who calls", async () => {
    const { url, sim, step, register } = await fronting(await specOf());
    const client = await mcpClient(`${url}/mcp`, { "AgentEnv-Role": "ops" });
    expect((await client.listTools()).tools.slice(-3)).toMatchObject([
      { name: "whoami", annotations: { readOnlyHint: true } },
      { name: "die", annotations: { readOnlyHint: false } },
      { name: "refuse" },
    ]);
    expect(JSON.parse((await client.callTool({ name: "whoami" })).content[0].text).meta).toEqual({
      "agentenv.io/role": "ops",
      "agentenv.io/session": client.transport.sessionId,
    });
    const stamps = [];
    sim.subscribe((event) => event.type === "action_call" && stamps.push(JSON.parse(event.value).meta));
    const secret = { type: "tool", tool: "secret" };
    const barrier = { at: "provoking_call" };
    await register({ when: { type: "action", tool: "send" }, barrier, actions: [secret, { ...secret, as: "boss" }] });
    await step("send");
    expect(stamps).toEqual([null, { "agentenv.io/role": "boss" }]);
  });

  test("its error is the tool's, and its death fails its calls and nothing else", async () => {
    const { step } = await fronting(await specOf());
    expect(await step("refuse")).toMatchObject({ status: 200, body: { isError: true } });
    const lost = { status: 500, body: { error: expect.stringContaining('"backing" did not answer') } };
    expect(await step("die")).toMatchObject(lost);
    expect(await step("whoami")).toMatchObject(lost);
    expect((await step("send")).status).toBe(200);
  });
});

test("a clash of names is refused, naming both sides", async () => {
  const second = { ...(await overHttp()), name: "second" };
  await expect(connect([await overHttp(), second])).rejects.toThrow(/"whoami".*"backing".*"second"/);
  const tools = combineTools(mailTools, { send: { server: "mail", run() {} } });
  expect(() => new Simulation({ tools })).toThrow(/"send".*tools module.*"mail"/);
  const { arm } = await gateway({ tools: { get_time: { run() {} } } });
  expect((await arm()).status).toBe(409);
});

test("a server that does not start is refused by name", async () => {
  await expect(connect([{ command: "no-such-program" }])).rejects.toThrow(/"no-such-program".*ENOENT/);
  await expect(connect([{ ...STDIO, cwd: "nowhere" }])).rejects.toThrow(/folder .*nowhere does not exist/);
  await expect(connect([{ command: "sh", args: ["-c", "exit 7"] }])).rejects.toThrow(/code 7.*inherits no key/);
});

test("servers are named by a line, an object, a list or a map", () => {
  const parse = (value) => parseWith(mcpServersSchema, value);
  const url = "http://127.0.0.1:1/mcp";
  expect(parse(`A='b c' node "my server.js" --x=1`)).toEqual([
    { command: "node", args: ["my server.js", "--x=1"], env: { A: "b c" } },
  ]);
  expect(parse([url, { command: "go", args: [8] }])).toEqual([{ url }, { command: "go", args: ["8"] }]);
  expect(parse({ mail: { url } })).toEqual([{ name: "mail", url }]);
  expect(() => parse('node "open')).toThrow("quotes closed");
  expect(() => parse({ command: "go", arg: [] })).toThrow("arg: unknown key");
});

const PLAIN = { command: process.execPath, args: [join(ROOT, "test/gateway/fixtures/plain.js")] };

test("a long result comes through whole, with its structured content and without null fields", async () => {
  const { step } = await fronting(PLAIN);
  expect((await step("count", { arguments: { length: 100_000 } })).body).toEqual({
    content: [{ type: "text", text: "é\u2028".repeat(100_000) }],
    structuredContent: { total: null },
    isError: false,
    changelog_id: null,
  });
});

test("a tools module that gives a promise is refused, and not taken for one with no tools", () => {
  expect(() => new Simulation({ tools: combineTools(async () => mailTools(), {}) })).toThrow("a promise");
  expect(() => new Simulation({ tools: combineTools(() => {}, {}) })).toThrow("expected an object");
});

test("a server's calls fail when it dies, though a process that it started still holds its pipe", async () => {
  const { step } = await fronting({
    command: "sh",
    args: ["-c", 'sleep 60 & exec "$@"', "sh", STDIO.command, ...STDIO.args],
  });
  expect(await step("die")).toEqual({ status: 500, body: { error: expect.stringContaining("exited with code 1") } });
});

test("a backing tool keeps its title, its output schema and its hints", async () => {
  const client = await mcpClient(`${(await fronting(PLAIN)).url}/mcp`);
  expect((await client.listTools()).tools.at(-1)).toMatchObject({
    title: "Count",
    outputSchema: { type: "object", required: ["total"] },
    annotations: { destructiveHint: false, readOnlyHint: false },
  });
  expect((await client.callTool({ name: "count" })).structuredContent).toEqual({ total: null });
});
