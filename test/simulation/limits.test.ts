import { formatInstant } from "tickless";
import { expect, test } from "vitest";
import { noting, onCall, world } from "../support/world.js";

const quiet = { tools: { note: { run() {} } } };

test("more than a million triggers are refused before any is compiled", () => {
  expect(() => world({ triggers: new Array(1_000_001) })).toThrow("limit of 1000000 triggers");
});

test("a call that a full queue would have to keep is refused before its tool runs", async () => {
  let sent = 0;
  const when = onCall("send", { repeat: true, where: { keep: { equals: true } } });
  const { sim } = world({ tools: { send: { run: () => ++sent } }, triggers: [noting("a", when, { delay: "PT1H" })] });
  for (let call = 0; call <= 100_000; call++) await sim.callTool("send", { keep: true });
  expect(await sim.callTool("send", { keep: true })).toMatchObject({
    isError: true,
    failure: "refused",
    value: expect.stringContaining("100000"),
  });
  expect([sent, sim.trigger("a").pending]).toEqual([100_001, 100_000]);
  expect((await sim.callTool("send", { keep: false })).isError).toBe(false);
  await sim.runUntil();
  expect(sim.trigger("a").fire_count).toBe(100_001);
});

test("a deadline past the limit is logged as a failure, and the open ones still fire", async () => {
  const { sim } = world({
    ...quiet,
    triggers: [noting("a", { every: "PT1S", count: 100_001 }), noting("b", { after: "a", offset: "P9D", each: true })],
  });
  await sim.runUntil("P2D");
  expect(sim.logEntries().at(-1)).toMatchObject({
    kind: "failed",
    trigger_id: "b",
    detail: expect.stringContaining("100000 open deadlines"),
  });
  await sim.runUntil();
  expect(sim.trigger("b")).toMatchObject({ fire_count: 100_000, failure_count: 1 });
});

test("a notification past the limit fails its action", async () => {
  const { sim } = world({
    triggers: [
      { id: "a", when: { type: "time", every: "PT1S" }, actions: [{ type: "notify", channel: "Mail", text: "Hi" }] },
    ],
  });
  await sim.runUntil();
  expect(sim.trigger("a")).toMatchObject({ status: "failed", fire_count: 100_000 });
  expect(sim.takeNotifications().items).toHaveLength(100_000);
});

test("a run stops at maxEvents and names the busiest trigger, but may use them all", async () => {
  const { sim } = world({ triggers: [noting("calm", { every: "PT10S" }), noting("busy", { every: "PT1S" })] });
  await sim.runUntil("PT10S", { maxEvents: 11 });
  await expect(sim.runUntil(null, { maxEvents: 50 })).rejects.toThrow(
    'limit of 50 events (maxEvents); the busiest trigger is "busy"',
  );
  await sim.settled();
  expect(sim.trigger("calm").fire_count + sim.trigger("busy").fire_count).toBe(61);
});

test.each([
  ["synchronous tools", () => {}],
  ["asynchronous tools", async () => {}],
])("an endless run with %s lets a timer abort it", async (_, run) => {
  const { sim } = world({
    realTime: undefined,
    tools: { note: { run } },
    triggers: [noting("a", { every: "PT0.001S" })],
  });
  await expect(sim.runUntil(null, { signal: AbortSignal.timeout(20), maxEvents: Infinity })).rejects.toMatchObject({
    name: "TimeoutError",
  });
  expect(sim.isRunning).toBe(false);
});

test("a backlog of 10^12 marks lets timers and calls through", async () => {
  const { sim } = world({ ...quiet, realTime: undefined, triggers: [noting("a", { every: "PT0.000001S" })] });
  sim.advance("2026-03-14T00:00:00Z");
  await new Promise((resolve) => setTimeout(resolve, 20));
  expect((await sim.callTool("send")).isError).toBe(false);
  expect([sim.triggerStatus("a"), formatInstant(sim.nextEventAt)]).toEqual(["firing", "2026-03-14T00:00:00Z"]);
  sim.close();
});

test.each([999, 3333, 3334, 20_000])(
  "after %i fires the state has the log's first 1,000 and last 9,000 entries",
  async (count) => {
    const all = [];
    const triggers = [noting("a", { every: "PT1S", count })];
    const { sim } = world({ ...quiet, triggers });
    const heard = world({ ...quiet, triggers, listeners: [({ entry }) => entry && all.push(entry)] });
    await Promise.all([sim.runUntil(), heard.sim.runUntil()]);
    expect(all).toHaveLength(1 + 3 * count);
    expect(sim.state().events).toEqual(all.filter((_, index) => index < 1000 || index >= all.length - 9000));
    expect(sim.state().events_dropped).toBe(Math.max(0, all.length - 10_000));
  },
);
