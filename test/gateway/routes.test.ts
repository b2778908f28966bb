import { describe, expect, test } from "vitest";
import { Protocol, URIS } from "../../src/protocol/index.js";
import { at, eventsOf, gateway, MONDAY, NOTE, rawRequest } from "./stage.js";

const WALL_TIME = expect.stringMatching(/^20\d\d-.*Z$/);
const onSend = (extra = {}, when = {}) => ({
  id: "reply",
  when: { type: "action", tool: "send", ...when },
  actions: [NOTE],
  ...extra,
});

test("every method on the card has a route, and each that is not a stream works in process too", async () => {
  const { sim, url, get, arm } = await gateway();
  const { capabilities } = await get("/.well-known/agent-env.json");
  const methods = capabilities.extensions.flatMap(({ uri, params }) =>
    Object.entries(params.methods).map(([name, method]) => ({ uri, name, ...method })),
  );
  for (const { method, endpoint } of methods) {
    await arm();
    const response = await fetch(url + endpoint, { method });
    await response.body.cancel();
    expect([200, 400], endpoint).toContain(response.status);
  }
  const protocol = new Protocol(sim);
  const httpOnly = methods.filter(({ uri, name }) => !protocol.supports(uri, name));
  expect(httpOnly.map(({ endpoint }) => endpoint)).toEqual(["/triggers/events", "/trajectory"]);
  expect(await protocol.invoke(URIS.clock, "get_time")).toEqual({ virtual_time: MONDAY });
  expect(methods.find(({ name }) => name === "advance").request.required).toEqual(["virtual_time"]);
});

test("the triggers' state has wall times on its rows and its log", async () => {
  const { register, step, get } = await gateway();
  expect((await register(onSend())).body).toEqual({ ok: true, added: ["reply"], all: ["reply"] });
  await step("send");
  const { triggers, events } = await get("/triggers/state");
  expect(triggers).toMatchObject([{ detected_at: WALL_TIME, fired_at: WALL_TIME, last_failure_at: null }]);
  expect(events.map(({ ts }) => ts)).toEqual(Array(4).fill(WALL_TIME));
});

describe("/step", () => {
  test("it answers in MCP's form, for the role in the header", async () => {
    const { step } = await gateway();
    expect((await step("send", { arguments: { to: "é" } }, { "AgentEnv-Role": " ops " })).body).toEqual({
      content: [{ type: "text", text: '{"sent":{"to":"é"},"role":"ops"}' }],
      isError: false,
      changelog_id: null,
    });
    expect(await step("broken")).toMatchObject({ status: 200, body: { isError: true } });
  });

  test("each refusal has its status, and only a call that ran is in the trajectory", async () => {
    const { step, post, get, trajectory } = await gateway({ toolTimeoutSeconds: 0.02 });
    const rules = await post("/tools/disable", { role: "default", tools: ["send", "ghost"] });
    expect(rules).toEqual({ role: "default", disabled: ["ghost", "send"], allowed: [] });
    expect((await get("/state")).roles.default.disabled).toEqual(["ghost", "send"]);
    const statuses = [];
    for (const tool of ["send", "ghost", "deliver", "unheard", "hang"]) statuses.push((await step(tool)).status);
    expect(statuses).toEqual([403, 403, 403, 404, 504]);
    expect((await trajectory()).map(({ event_type }) => event_type)).toEqual(["tool_call", "tool_call_failed"]);
  });

  test("the trajectory has a hook's tag, the fire that it set off and a barrier's expiry", async () => {
    const { arm, register, step, trajectory } = await gateway();
    const barrier = { at: "provoking_call", timeout_seconds: 0.02 };
    await arm();
    await register(onSend({ barrier, actions: [NOTE, { ...NOTE, tool: "hang" }] }));
    await step("send", { source: "post_turn_hook", hook_artifact_id: "nudge" });
    expect(await trajectory()).toMatchObject([
      { event_id: "event_1", source: "post_turn_hook", hook_artifact_id: "nudge", timestamp_utc: WALL_TIME },
      { event_type: "tool_call_result", tool_call_event_id: "event_1", virtual_time: MONDAY },
      { event_type: "trigger_fired", trigger_id: "reply", provoking_tool: "send", source: "trigger_engine" },
      { event_type: "internal_tool_call", tool: "note", ok: true, result_len: 11 },
      { event_type: "trigger_barrier_timeout", trigger_ids: ["reply"], timeout_s: 0.02 },
    ]);
  });

  test("a queued call's fire is in the trajectory at the instant when it starts", async () => {
    const { arm, register, step, put, trajectory } = await gateway();
    await arm();
    await register(onSend({ actions: [{ ...NOTE, delay: "PT1H" }] }, { repeat: true }));
    await step("send");
    await step("send");
    await put("/clock/run-until", { virtual_time: "P1D" });
    const starts = (await trajectory()).filter(({ event_type }) => event_type === "trigger_fired");
    expect(starts.map(({ virtual_time }) => virtual_time)).toEqual([MONDAY, "2026-03-02T10:00:00Z"]);
  });
});

test("an agent's scheduled check is the next event, and is taken once", async () => {
  const { arm, post, step, get, put } = await gateway();
  await arm();
  await post("/notifications/config", { roles: ["default"] });
  await step("schedule_check", { arguments: { note: "look again", at: "PT5M" } });
  expect((await step("list_scheduled_checks", {}, { "AgentEnv-Role": "ops" })).status).toBe(403);
  expect((await get("/notifications/state?to=default")).next_due_at).toBe("2026-03-02T09:05:00Z");
  expect(await get("/clock/next")).toMatchObject({ cause: "check", trigger_id: null });
  await put("/clock/run-until", { virtual_time: "next" });
  expect((await post("/notifications/take", {})).items).toMatchObject([{ id: "check-1" }]);
  expect((await post("/notifications/take", {})).items).toEqual([]);
  await post("/notifications/clear");
  expect((await step("schedule_check")).status).toBe(404);
});

test("a snapshot moves a world to another gateway, and a damaged one changes nothing", async () => {
  const [first, second] = [await gateway(), await gateway()];
  await first.arm();
  await first.register({ id: "noise", when: { type: "time", every: { dist: "exp", mean: "PT1H" } }, actions: [] });
  const snapshot = await first.get("/snapshot");
  expect(await second.put("/snapshot", snapshot)).toMatchObject({ ok: true, t0: MONDAY });
  expect((await second.send("PUT", "/snapshot", { junk: true })).status).toBe(400);
  for (const { put } of [first, second]) await put("/clock/run-until", { virtual_time: "P1D" });
  expect(second.sim.state()).toEqual(first.sim.state());
});

describe("the stream of the firing log", () => {
  test("it resumes after a seq, follows live, and says when the log starts again", async () => {
    const { url, register, post } = await gateway();
    await register(at("a", "PT1H"), at("b", "PT1H"));
    const next = await eventsOf(`${url}/triggers/events?after=0`, { "Last-Event-ID": "1" });
    expect(await next()).toMatchObject({ id: "2", data: { seq: 2, trigger_id: "b", ts: WALL_TIME } });
    await post("/triggers/remove", { ids: ["a"] });
    expect(await next()).toMatchObject({ id: "3", data: { kind: "removed" } });
    await post("/triggers/clear");
    await register(at("c", "PT1H"));
    expect([await next(), await next()]).toMatchObject([{ event: "reset" }, { id: "1", data: { trigger_id: "c" } }]);
  });

  test("a reader that has stalled holds nothing up, and a late one is told what it missed", async () => {
    const { url, arm, register, put } = await gateway();
    const stalled = await fetch(`${url}/triggers/events`);
    await arm();
    await register({ when: { type: "time", every: "PT1S", count: 60_000 }, actions: [] });
    expect((await put("/clock/run-until", { virtual_time: "P1D" })).settled).toBe(true);
    const next = await eventsOf(`${url}/triggers/events`);
    const gap = await next();
    expect(gap.event).toBe("gap");
    expect((await next()).data.seq).toBe(gap.data.dropped + 1);
    await stalled.body.cancel();
  });
});

describe("bad input", () => {
  test("junk on any route that reads a body gets a 400 and changes nothing", async () => {
    const { sim, arm, register, send, get } = await gateway();
    await arm();
    await register(at("a", "PT1H"));
    const before = sim.snapshot();
    const { extensions } = (await get("/.well-known/agent-env.json")).capabilities;
    const routes = extensions.flatMap(({ params }) => Object.values(params.methods));
    const junk = ["{", "[]", "null", "7", '"next"', '{"untill":1}', '{"__proto__":{"x":1}}', "[".repeat(1e6)];
    for (const { method, endpoint } of routes.filter(({ method, request }) => request && method !== "GET")) {
      for (const body of junk) {
        const refused = { status: 400, body: { error: expect.any(String) } };
        expect(await send(method, endpoint, body), `${endpoint} ${body.slice(0, 20)}`).toMatchObject(refused);
      }
    }
    expect(sim.snapshot()).toEqual(before);
  });

  test.each([
    ["PUT", "/clock/advance", { virtual_time: 5 }, 400, /virtual_time.*5/],
    ["PUT", "/clock/set-time", { virtual_time: MONDAY, time_zone: "Mars/Base" }, 400, /Mars/],
    ["PUT", "/clock/run-until", { virtual_time: "soon" }, 400, /virtual_time.*soon/],
    ["PUT", "/clock/run-until", { virtual_time: "P1D" }, 400, /not armed/],
    ["PUT", "/clock/run-until", { virtual_time: "next" }, 400, /armed/],
    ["POST", "/step", { action: "call_tool", tool_name: "send", arguments: [] }, 400, /arguments/],
    ["POST", "/step", { action: "call_tool", tool_name: "send", source: "me" }, 400, /source/],
    ["POST", "/step", { action: "call_tool", tool_name: "send", source: "post_turn_hook" }, 400, /hook_artifact_id/],
    ["POST", "/tools/enable", { tools: "*" }, 400, /role/],
    ["POST", "/triggers/register", "[".repeat(65), 400, /64 deep/],
    ["GET", "/triggers/events?after=-1", undefined, 400, /after/],
    ["POST", "/clock/advance", {}, 405, /takes PUT/],
    ["GET", "/nowhere", undefined, 404, /nowhere/],
  ])("%s %s names the cause when given %j", async (method, path, body, status, cause) => {
    const { send } = await gateway();
    expect(await send(method, path, body)).toMatchObject({ status, body: { error: expect.stringMatching(cause) } });
  });

  test("a body past the limit is refused, whether or not it gives its length", async () => {
    const { url } = await gateway();
    const size = 64 * 2 ** 20 + 1;
    const refused = { status: 413, text: expect.stringContaining("64 MiB") };
    const declared = { method: "POST", headers: { "content-length": size } };
    expect(await rawRequest(`${url}/step`, declared, (sent) => sent.flushHeaders())).toEqual(refused);
    const chunked = (sent) => sent.write(Buffer.alloc(size, " "));
    expect(await rawRequest(`${url}/step`, { method: "POST" }, chunked)).toEqual(refused);
  });
});

test("marks that were due together share one line of the trajectory, and others have their own", async () => {
  const { arm, register, put, trajectory } = await gateway();
  const run = (virtual_time) => put("/clock/run-until", { virtual_time });
  await arm();
  await register({ when: { type: "time", every: "PT1H" }, actions: [] });
  await put("/clock/advance", { virtual_time: "2026-03-02T12:00:00Z" });
  await run("PT5H");
  await put("/clock/advance", { virtual_time: "2026-03-02T16:30:00Z" });
  await run("now");
  await arm();
  await run("PT1H");
  const times = (await trajectory()).map(({ virtual_time }) => virtual_time.slice(11, 16));
  expect(times).toEqual(["12:00", "13:00", "14:00", "16:30", "10:00"]);
});

test("null is not an object of arguments", async () => {
  expect((await (await gateway()).step("send", { arguments: null })).status).toBe(400);
});

test("the card's own URL is one that answers", async () => {
  const { url, get } = await gateway();
  const card = await get("/.well-known/agent-env.json");
  expect(card).toMatchObject({ url: "/mcp", preferredTransport: "mcp" });
  expect((await fetch(url + card.url)).status).not.toBe(404);
});
