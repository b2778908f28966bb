import { setTimeout as sleep } from "node:timers/promises";
import { toInstant } from "tickless";
import { connectGateway, Timeline } from "tickless/agent";
import { describe, expect, test } from "vitest";
import {
  at,
  CLOCK,
  connect,
  FRI,
  MON,
  mailWorld,
  serveJson,
  serveSim,
  THU,
  TRIGGERS,
  TUE,
  talk,
  WAYS,
  WEEK,
} from "./stage.js";

describe.each(Object.entries(WAYS))("an env %s", (_, reach) => {
  test("reports a refusal with its status", async () => {
    const env = await reach(mailWorld([], { armed: false }));
    const error = await env.invoke(CLOCK, "set_rate", { virtual_seconds_per_real_second: 1 }).catch((error) => error);
    expect(error).toMatchObject({
      name: "EnvRefusal",
      status: 400,
      message: expect.stringMatching(/set_rate with status 400/),
    });
  });

  test("awaits a status, and gives up on a failed trigger or at the limit", async () => {
    const tools = { slow: { run: () => sleep(10) }, broken: { run: () => sleep(5).then(() => JSON.parse("{")) } };
    const env = await reach(mailWorld([], { tools }));
    const triggers = ["slow", "broken"].map((tool) => at(tool, "PT0S", { type: "tool", tool }));
    expect(await env.register({ triggers: [...triggers, ...WEEK] })).toEqual(["slow", "broken", "tuesday", "thursday"]);
    await env.awaitStatus(["slow"], "fired", { timeoutSeconds: 30 });
    expect((await env.triggerStatuses()).get("slow")).toBe("fired");
    await expect(env.awaitStatus(["broken"], "fired", { timeoutSeconds: 30 })).rejects.toThrow(/"broken" is failed/);
    await expect(env.awaitStatus(["tuesday"], "fired", { timeoutSeconds: 0.01 })).rejects.toThrow(
      /tuesday.*within 0.01 s/,
    );
  });

  test("counts a tools module as synced", async () => {
    const report = await (await reach(mailWorld())).syncServers({ tolerateMissing: false });
    expect([report.synced.length, report.skipped]).toEqual([1, []]);
  });

  test("runs to an instant, or to the last event, each event at its own time", async () => {
    const sim = mailWorld(WEEK);
    const timeline = new Timeline([await reach(sim)]);
    await timeline.runTo(Infinity);
    expect(await timeline.now()).toBe(toInstant(THU));
    await timeline.runTo(toInstant(FRI));
    expect(sim.now).toBe(toInstant(FRI));
    expect(sim.logEntries().flatMap((entry) => (entry.kind === "fired" ? entry.virtual_time : []))).toEqual([TUE, THU]);
  });
});

test("a listener hears from a gateway the log and the calls that it would have heard in process", async () => {
  const turn = ({ callTool }) => callTool("read").then(() => "Done.");
  const [local, remote] = [[], []];
  const keepIn = (list) => (event) => ["log", "call", "result"].includes(event.type) && list.push(event);
  await talk(mailWorld(WEEK, { listeners: [keepIn(local)] }), { turn });
  await talk(await connect(await serveSim(mailWorld(WEEK)), { listener: keepIn(remote) }), { turn });
  expect(remote).toEqual(local);
  expect(local.filter(({ fire }) => fire)).toHaveLength(2);
});

test("the control token opens a gateway, and is in no refusal", async () => {
  const url = await serveSim(mailWorld(WEEK), { token: "right-token" });
  expect((await talk(await connect(url, { token: "right-token" }))).turns).toBe(3);
  const error = await connectGateway(url, { token: "wrong-token" }).catch((error) => error);
  expect([error.status, error.message.includes("wrong-token")]).toEqual([401, false]);
});

test("each backing server that offers sync_time is synced, and the others are named", async () => {
  const cardWith = (name, methods) => ({ name, capabilities: { extensions: [{ uri: CLOCK, params: { methods } }] } });
  const card = cardWith("env", { state: { method: "GET", endpoint: "/clock/state" } });
  card.capabilities.extensions.push({
    uri: "urn:agentenv:state/v1",
    params: { endpoint: "/state", methods: { get: { method: "GET" } } },
  });
  const children = [cardWith("mail", { sync_time: { endpoint: "/svc/mcp-mail/sync" } }), cardWith("files", {})];
  const answers = {
    "/base/.well-known/agent-env.json": { ...card, children_environments: children },
    "/base/clock/state": { armed: true, t0: MON, virtual_time: MON, env_get_time_url: "http://gateway/clock/time" },
    "/base/state": { mcp_servers: ["mail", "files", "chat", "gateway"].map((name) => ({ name })) },
  };
  const posts = [];
  const url = await serveJson((request, body) => [
    200,
    answers[request.url] ?? { n: posts.push([request.url, JSON.parse(body)]) },
  ]);
  const env = await connect(`${url}/base/`);

  await expect(env.syncServers({ tolerateMissing: false })).rejects.toThrow(/"files".*not_advertised/);
  expect(await env.syncServers({ tolerateMissing: true, timezone: "UTC" })).toEqual({
    env_get_time_url: "http://gateway/clock/time",
    synced: ["mail"],
    skipped: [
      { name: "files", reason: "not_advertised" },
      { name: "chat", reason: "no_env_card" },
    ],
  });
  expect(posts).toEqual([
    ["/base/svc/mcp-mail/sync", { env_get_time_url: "http://gateway/clock/time", timezone: "UTC" }],
  ]);
  await expect(env.invoke(TRIGGERS, "state")).rejects.toMatchObject({ status: 404 });
});

test("what is not a gateway is refused with the cause", async () => {
  await expect(connectGateway("mail")).rejects.toThrow(/http or https URL/);
  await expect(connectGateway(await serveJson(() => [200, {}]))).rejects.toThrow(/not an env card/);
  const error = await connectGateway(await serveJson(() => [500, { error: "x".repeat(1000) }])).catch((error) => error);
  expect([error.status, error.detail.length]).toEqual([500, 300]);
});
