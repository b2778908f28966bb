import { RelayedReply, Simulation } from "tickless";
import { createAgentGateway, serveAgentPort, serveControlPort } from "tickless/http";
import { describe, expect, onTestFinished, test } from "vitest";
import { clientOf, gateway, MONDAY, mcpClient, rawRequest } from "./stage.js";

const CARD = "/.well-known/agent-env.json";

async function bothPorts(roles = []) {
  const control = await gateway();
  const port = await serveAgentPort(control.sim, roles);
  onTestFinished(port.close);
  await control.arm();
  return { control, port, agent: clientOf([...port.urls.values()][0]) };
}

function routesOf({ capabilities }) {
  return capabilities.extensions.flatMap(({ params }) => Object.values(params.methods));
}

describe("the agent port", () => {
  test("it serves the time, /step and a card of those, and no other control route", async () => {
    const { control, agent } = await bothPorts();
    const served = routesOf(await agent.get(CARD)).map(({ endpoint }) => endpoint);
    expect(served).toEqual(["/clock/time", "/step"]);
    expect(await agent.get("/clock/time")).toEqual({ virtual_time: MONDAY });
    for (const { method, endpoint } of routesOf(await control.get(CARD))) {
      if (!served.includes(endpoint)) expect((await agent.send(method, endpoint)).status, endpoint).toBe(404);
    }
  });

  test("the role header and the source tag count for nothing", async () => {
    const { control, agent, port } = await bothPorts();
    const claim = { "AgentEnv-Role": "admin" };
    await agent.step("send", { source: "post_turn_hook", hook_artifact_id: "h" }, claim);
    await (await mcpClient(port.mcpUrl("default"), claim)).callTool({ name: "send" });
    const calls = (await control.trajectory()).filter(({ event_type }) => event_type === "tool_call");
    expect(calls.map(({ role, source, hook_artifact_id }) => [role, source, hook_artifact_id])).toEqual([
      ["default", "step_api", undefined],
      ["default", undefined, undefined],
    ]);
  });

  test("a hidden or disabled tool gets 403, and one that does not exist 404", async () => {
    const { control, agent, port } = await bothPorts();
    await control.post("/tools/disable", { role: "default", tools: ["send"] });
    const client = await mcpClient(port.mcpUrl("default"));
    for (const [name, status] of Object.entries({ deliver: 403, send: 403, unheard: 404 })) {
      expect([(await agent.step(name)).status, (await client.callTool({ name })).isError]).toEqual([status, true]);
    }
    expect(await client.names()).toEqual(["note", "read", "broken", "hang", "get_time"]);
    expect(await control.trajectory()).toEqual([]);
  });

  test("an error does not say where a backing server is, or what broke the simulation", async () => {
    const lost = new RelayedReply({ isError: true, text: "no answer from port 9000", lost: true });
    const sim = new Simulation({ tools: { send: { run: () => lost } } });
    const { app } = createAgentGateway(sim);
    const body = JSON.stringify({ action: "call_tool", tool_name: "send" });
    const step = async () => (await app.request("/step", { method: "POST", body })).json();
    expect(await step()).toEqual({ error: "The tool's server did not answer" });
    sim.subscribe(() => {
      throw new Error("cannot write the record");
    });
    expect(await step()).toEqual({ error: "The server could not answer" });
  });

  test("each named role has a path and sessions of its own, and the root has none", async () => {
    const { port } = await bothPorts(["desk", "__proto__"]);
    for (const [role, url] of port.urls) {
      expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}$/);
      expect(JSON.parse((await clientOf(url).step("send")).body.content[0].text).role).toBe(role);
      expect((await clientOf(new URL(url).origin).step("send")).status).toBe(404);
    }
    const { transport } = await mcpClient(port.mcpUrl("desk"));
    const other = clientOf(port.urls.get("__proto__"), { "mcp-session-id": transport.sessionId });
    expect((await other.send("POST", "/mcp", { jsonrpc: "2.0", id: 1, method: "tools/list" })).status).toBe(404);
  });
});

describe("the control port", () => {
  test("with a token, only the card and the time are open", async () => {
    const { url, send, get } = await gateway({}, { token: "sesame" });
    await clientOf(url, { authorization: "Bearer sesame" }).arm();
    const open = [];
    for (const { method, endpoint } of [...routesOf(await get(CARD)), { method: "POST", endpoint: "/mcp" }]) {
      for (const headers of [{}, { authorization: "Bearer wrong" }]) {
        if ((await send(method, endpoint, undefined, headers)).status !== 401) open.push(endpoint);
      }
    }
    expect(open).toEqual(["/clock/time", "/clock/time"]);
    expect(await get("/clock/time")).toEqual({ virtual_time: MONDAY });
  });

  test("it does not open beyond loopback without a token", async () => {
    await expect(serveControlPort(new Simulation(), { host: "0.0.0.0" })).rejects.toThrow("AGENTENV_CONTROL_TOKEN");
  });

  test("a name can be allowed", async () => {
    const { url } = await gateway({}, { allowedHosts: ["Gateway"] });
    expect((await rawRequest(url + CARD, { headers: { host: "gateway:8765" } })).status).toBe(200);
  });
});

test("both ports refuse a foreign Host or Origin", async () => {
  const { control, agent } = await bothPorts();
  for (const { url } of [control, agent]) {
    const statusWith = async (headers, path = "/clock/time") => (await rawRequest(url + path, { headers })).status;
    expect(await statusWith({ host: `localhost:${new URL(url).port}`, origin: url })).toBe(200);
    for (const path of ["/clock/time", "/mcp", CARD]) {
      expect(await statusWith({ host: "127.0.0.1.example.test" }, path)).toBe(403);
      for (const origin of ["http://example.test", "null", "http://localhost:1"]) {
        expect(await statusWith({ origin }, path)).toBe(403);
      }
    }
  }
});
