import { Temporal } from "@js-temporal/polyfill";
import { formatInstant, Simulation } from "tickless";
import { describe, expect, test } from "vitest";
import { noting, onCall, pause, slowTool, world } from "../support/world.js";

const names = (sim, role) => sim.listTools(role).map(({ name }) => name);

describe("calls", () => {
  test("a throw is an error result, and a caller gets a copy of a value", async () => {
    const inbox = [];
    const { sim } = world({ tools: { list: { run: () => inbox } } });
    expect(await sim.callTool("fail")).toEqual({ isError: true, value: "it broke" });
    const { value } = await sim.callTool("list");
    inbox.push("from the future");
    expect(value).toEqual([]);
  });

  test("a caller's call that hangs fails at its limit, and sets nothing off", async () => {
    const { sim, realTime, notes } = world({ tools: { slow: slowTool() }, triggers: [noting("a", onCall("slow"))] });
    const call = sim.callTool("slow");
    realTime.tick(600_000);
    expect(await call).toMatchObject({ isError: true, failure: "timeout" });
    expect(notes).toEqual([]);
  });

  test("a tool's own calls are its caller's: triggers hear them, and role rules bind them", async () => {
    const tools = { relay: { run: ({ to }, { callTool }) => callTool(to) }, secret: { hidden: true, run: () => 1 } };
    const { sim, notes } = world({ tools, triggers: [noting("a", onCall("send"))] });
    await sim.callTool("relay", { to: "send" });
    expect(notes).toHaveLength(1);
    expect((await sim.callTool("relay", { to: "secret" })).value).toMatchObject({ isError: true, failure: "disabled" });
  });

  test("an executor is aborted at its time limit, and its calls carry their cause", async () => {
    const events = [];
    const signals = [];
    const desk = async (request) => {
      signals.push(request.signal);
      await request.callTool("send");
      await new Promise(() => {});
    };
    const { sim, realTime } = world({
      executors: { desk },
      listeners: [(event) => events.push(event)],
      triggers: [
        {
          id: "a",
          when: { type: "time", at: "PT0S" },
          actions: [{ type: "nl", executor: "desk", instruction: "Go." }],
        },
      ],
    });
    await pause();
    realTime.tick(120_000);
    expect([signals[0].aborted, sim.triggerStatus("a")]).toEqual([true, "failed"]);
    expect(events.find(({ type }) => type === "call")).toMatchObject({
      role: "desk",
      caused_by: [{ trigger_id: "a", action_index: 0, fire: 1 }],
    });
  });

  test("get_time is there while the clock is armed, in whole seconds", async () => {
    const { sim } = world({ t0: null });
    expect(names(sim)).not.toContain("get_time");
    sim.setTime("2026-03-02T09:00:00.9Z");
    expect((await sim.callTool("get_time", { time_zone: "Asia/Kolkata" })).value).toEqual({
      current_time: "2026-03-02T09:00:00Z",
      time_zone: "Asia/Kolkata",
      local_time: "2026-03-02T14:30:00+05:30",
    });
  });

  test("an instant may be text, a Date, a Temporal.Instant or microseconds", () => {
    const sim = new Simulation();
    const text = "2026-03-02T09:00:00Z";
    for (const instant of [text, new Date(text), Temporal.Instant.from(text), Date.parse(text) * 1000]) {
      sim.setTime(instant);
      expect(formatInstant(sim.now)).toBe(text);
    }
    for (const junk of [1.5, new Date("x"), null, {}]) expect(() => sim.setTime(junk)).toThrow("expected an instant");
  });
});

describe("role rules", () => {
  test("the most specific rule decides, and a rule for every role overwrites each role's", () => {
    const { sim } = world({ t0: null });
    sim.disableTools("ops", "*");
    expect(sim.enableTools("ops", ["send"])).toEqual({ role: "ops", disabled: ["*"], allowed: ["send"] });
    expect([names(sim, "ops"), names(sim, "other")]).toEqual([["send"], ["note", "send", "fail"]]);
    sim.disableTools("*", ["send"]);
    expect([names(sim, "ops"), names(sim, "other")]).toEqual([[], ["note", "fail"]]);
    sim.enableTools("*", "*");
    expect(sim.roleRules()).toEqual({ "*": { disabled: [], allowed: ["*"] } });
  });

  test("a hidden tool serves triggers, ignores catch-alls, and appears when a permission names it", async () => {
    const grant = { type: "permission", action: "enable", role: "default", tools: ["secret"] };
    const { sim } = world({
      tools: { secret: { hidden: true, run: () => 1 } },
      triggers: [{ id: "a", when: { type: "time", at: "PT1H" }, actions: [{ type: "tool", tool: "secret" }, grant] }],
    });
    sim.enableTools("*", "*");
    expect(await sim.callTool("secret")).toMatchObject({ isError: true, failure: "disabled" });
    await sim.runUntil();
    expect(await sim.callTool("secret")).toEqual({ isError: false, value: 1 });
  });
});

describe("notifications and scheduled checks", () => {
  function configured(options) {
    const stage = world(options);
    stage.sim.configureNotifications({ roles: ["default", "ops"], max_active: 2 });
    return stage;
  }

  test("items come once, oldest first, and a repeating check that was missed is one item", async () => {
    const notify = { type: "notify", channel: "Mail", text: "Number ${fire.number}" };
    const { sim } = configured({ triggers: [{ id: "a", when: { type: "time", at: "PT90M" }, actions: [notify] }] });
    await sim.callTool("schedule_check", { note: "Look", every: "PT1H", until: "PT4H" });
    await sim.runUntil("PT3H");
    const batch = sim.takeNotifications({ take_id: "one" });
    expect(batch.items).toMatchObject([
      { id: "check-1", at: "2026-03-02T10:00:00Z", times: 3, source: "scheduled_check" },
      { id: "notification-2", at: "2026-03-02T10:30:00Z", source_id: "a", parts: [{ kind: "text", text: "Number 1" }] },
    ]);
    expect([sim.takeNotifications().items, sim.takeNotifications({ take_id: "one" })]).toEqual([[], batch]);
    await sim.runUntil();
    sim.takeNotifications();
    expect(sim.notificationsState().checks).toMatchObject([{ status: "done", fired: 4, next: null }]);
  });

  test.each([
    [{}, "give at, every or both"],
    [{ at: "PT0S" }, "must be after now"],
    [{ every: "PT1M" }, "at least PT1H"],
    [{ at: "PT1H", until: "PT2H" }, "until goes with every"],
    [{ every: "PT2H", until: "PT1H" }, "until is before the first check"],
  ])("schedule_check refuses %j", async (args, reason) => {
    expect(await configured().sim.callTool("schedule_check", { note: "Look", ...args })).toEqual({
      isError: true,
      value: expect.stringContaining(reason),
    });
  });

  test("a role has its own checks, up to its limit, and loses them with the tools", async () => {
    const { sim } = configured();
    const schedule = (role) => sim.callTool("schedule_check", { note: "Look", at: "PT1H" }, { role });
    expect((await Promise.all(["ops", "ops", "ops", "guest"].map(schedule))).map(({ isError }) => isError)).toEqual([
      false,
      false,
      true,
      true,
    ]);
    expect((await sim.callTool("list_scheduled_checks")).value).toEqual({ checks: [] });
    expect((await sim.callTool("cancel_scheduled_check", { check_id: "check-1" })).isError).toBe(true);
    sim.configureNotifications({ roles: ["default"] });
    expect([sim.nextEventAt, sim.notificationsState("ops").checks.map(({ status }) => status)]).toEqual([
      null,
      ["cancelled", "cancelled"],
    ]);
  });
});

describe("the event stream", () => {
  test("a call's result comes before what it sets off", async () => {
    const events = [];
    const { sim } = world({ triggers: [noting("a", onCall("send"), { args: { n: "${args.n}" } })] });
    sim.subscribe((event) => events.push(event));
    await sim.callTool("send", { n: 1 });
    expect(events.map((event) => event.entry?.kind ?? event.type)).toEqual([
      "call",
      "result",
      "detected",
      "action_call",
      "action_ok",
      "fired",
    ]);
    expect(events.at(-1).fire).toEqual({ number: 1, args: { n: 1 }, result: { n: 1 }, results: [{ n: 1 }] });
  });

  test("a listener that throws ends the run with its error, and nothing more happens", async () => {
    const { sim, notes } = world({ triggers: [noting("a", { every: "PT1H" })] });
    sim.subscribe(({ entry }) => {
      if (entry?.kind === "fired") throw new Error("the disk is full");
    });
    await expect(sim.runUntil("P1D")).rejects.toThrow("the disk is full");
    await expect(sim.callTool("note")).rejects.toThrow("the disk is full");
    expect(notes).toHaveLength(1);
  });
});

test("a running clock fires on the system's own timer", async () => {
  const fired = new Promise((run) => {
    const { sim } = world({
      realTime: undefined,
      tools: { note: { run: (_, { now }) => run(now - sim.t0) } },
      triggers: [noting("a", { at: "PT1M" })],
    });
    sim.setRate(6000);
  });
  expect(await fired).toBeGreaterThanOrEqual(60e6);
});
