import { describe, expect, test } from "vitest";
import { NEW_YORK, noting, onCall, pause, slowTool, world } from "../support/world.js";

const note = (args, more = {}) => ({ type: "tool", tool: "note", args, ...more });

describe("order", () => {
  test("what a jump passes runs late, oldest first, and an overdue delay takes its own turn", async () => {
    const { sim, notes } = world({
      triggers: [noting("slow", { at: "PT1H" }, { delay: "PT90M" }), noting("beat", { every: "PT1H" })],
    });
    expect(sim.advance("2026-03-02T12:00:00Z").due).toEqual(["slow", "beat"]);
    expect([notes, sim.triggerStatus("beat")]).toEqual([[], "firing"]);
    await sim.settled();
    expect(notes.map((line) => line.split(" ")[0])).toEqual(["beat", "beat", "slow", "beat"]);
  });

  test("a mark that a jump reached still fires if the clock is re-armed before its turn", async () => {
    const { sim, notes } = world({ triggers: [noting("a", { at: "PT1H" })] });
    sim.advance("2026-03-02T10:00:00Z");
    sim.setTime("2026-03-09T09:00:00Z");
    await sim.runUntil();
    expect(notes).toEqual(["a 03-09T09:00"]);
  });

  test("the log is the same with slow tools as with quick ones, and with a listener as without", async () => {
    const triggers = [
      noting("a", { every: "PT1H" }),
      { id: "b", when: { type: "time", every: "PT30M" }, actions: [note({}), note({}, { delay: "PT30M" })] },
    ];
    const worlds = [{}, { tools: { note: { run: pause } } }, { listeners: [() => {}] }].map((options) =>
      world({ triggers, ...options }),
    );
    for (const { sim } of worlds) await sim.runUntil("PT5H");
    expect(worlds[1].sim.state()).toEqual(worlds[0].sim.state());
    expect(worlds[2].sim.state()).toEqual(worlds[0].sim.state());
  });

  test("executors overlap, and hold up neither each other nor the tools", async () => {
    const desk = slowTool();
    const ask = (id) => ({
      id,
      when: { type: "time", at: "PT1H" },
      actions: [{ type: "nl", executor: "desk", instruction: id }],
    });
    const { sim, notes } = world({
      executors: { desk: desk.run },
      triggers: [ask("a"), ask("b"), noting("c", { at: "PT1H" })],
    });
    const run = sim.runUntil("PT2H");
    await pause();
    expect([desk.calls.length, notes]).toEqual([2, ["c 03-02T10:00"]]);
    for (const call of desk.calls.toReversed()) call.resolve();
    await run;
    expect(
      sim
        .logEntries()
        .filter((entry) => entry.kind === "fired")
        .map((entry) => entry.trigger_id),
    ).toEqual(["c", "b", "a"]);
  });
});

describe("a deadline for each fire", () => {
  const alert = {
    id: "alert",
    when: onCall("send", { repeat: true }),
    actions: [{ type: "tool", tool: "send", args: { id: "${args.id}", level: "${args.level}" } }],
  };
  const escalate = (actions) => ({
    id: "escalate",
    when: {
      type: "time",
      after: "alert",
      offset: "PT15M",
      each: true,
      only_if: { "anchor.results[0].level": { equals: "high" } },
      unless: { tool: "note", where: { id: { equals: "${anchor.results[0].id}" } } },
    },
    actions,
  });

  test("unless cancels only the deadline that it matches, and only_if picks which open", async () => {
    const { sim, noted } = world({
      triggers: [
        alert,
        escalate([note({ page: "${anchor.args.id}", alert: "${anchor.number}", n: "${fire.number}" })]),
      ],
    });
    for (const [id, level] of [
      [1, "high"],
      [2, "low"],
      [3, "high"],
      [4, "high"],
    ])
      await sim.callTool("send", { id, level });
    await sim.callTool("note", { id: 3 });
    expect(sim.trigger("escalate")).toMatchObject({
      status: "armed",
      open_deadlines: 2,
      next_mark: "2026-03-02T09:15:00Z",
    });
    await sim.runUntil();
    expect(noted.slice(1)).toEqual([
      { page: 1, alert: 1, n: 1 },
      { page: 4, alert: 4, n: 2 },
    ]);
    expect(sim.trigger("escalate")).toMatchObject({ status: "armed", fire_count: 2, open_deadlines: 0 });
  });

  test("one deadline's delay does not hold up the next", async () => {
    const { sim, notes } = world({ triggers: [alert, escalate([note({}), note({}, { delay: "PT1H" })])] });
    for (const id of [1, 2]) {
      await sim.callTool("send", { id, level: "high" });
      await sim.runFor("PT5M");
    }
    await sim.runUntil();
    expect(notes).toEqual(["09:15", "09:20", "10:15", "10:20"].map((time) => `escalate 03-02T${time}`));
  });
});

describe("templates", () => {
  test("a whole placeholder keeps null, a bare word stays, and substituted text is not scanned again", async () => {
    const args = { nothing: "${args.nothing}", home: "${HOME}/${args.text}", list: "is ${args.list[*]}" };
    const { sim, noted } = world({ triggers: [noting("a", onCall("send"), { args })] });
    await sim.callTool("send", { nothing: null, text: "${args.list}", list: [1, "b"] });
    expect(noted).toEqual([{ nothing: null, home: "${HOME}/${args.list}", list: 'is [1,"b"]' }]);
  });

  test("an action reads an earlier one's result as it was, though the tool has changed it since", async () => {
    const ticket = { id: 7 };
    const actions = [{ type: "tool", tool: "open" }, note({ id: "${fire.results[0].id}" }, { delay: "PT1H" })];
    const { sim, noted } = world({
      tools: { open: { run: () => ticket } },
      triggers: [{ when: { type: "time", at: "PT0S" }, actions }],
    });
    await sim.settled();
    ticket.id = 8;
    await sim.runUntil();
    expect(noted).toEqual([{ id: 7 }]);
  });

  test("a tool may keep and change its arguments without touching the next fire's", async () => {
    const seen = [];
    const grab = { run: (args) => seen.push(JSON.stringify(args)) && Object.assign(args.deep ?? args, { read: true }) };
    const shapes = [undefined, { flat: 1 }, { deep: {} }];
    const { sim } = world({
      tools: { grab },
      triggers: shapes.map((args, n) => noting(`t${n}`, { every: "PT1H" }, { tool: "grab", args })),
    });
    await sim.runUntil("PT2H");
    expect(seen.slice(3)).toEqual(["{}", '{"flat":1}', '{"deep":{}}']);
  });

  test("__proto__ is an ordinary id, key and step of a path, and inherited names are missing", async () => {
    const trigger =
      JSON.parse(`{"id": "__proto__", "actions": [{"type": "tool", "tool": "note", "args": {"__proto__": "\${args.__proto__}", "c": "\${args.constructor?}"}}],
      "when": {"type": "action", "tool": "send", "where": {"__proto__": {"equals": {"x": 1}}}}}`);
    const { sim, noted } = world({ triggers: [trigger] });
    await sim.callTool("send", {});
    await sim.callTool("send", JSON.parse('{"__proto__": {"x": 1}}'));
    expect(JSON.stringify(noted)).toBe('[{"__proto__":{"x":1}}]');
    expect({}.x).toBeUndefined();
  });

  test("a pattern that would make a backtracking engine hang is answered", async () => {
    const { sim, notes } = world({
      triggers: [noting("a", onCall("send", { where: { text: { regex: "(?i)^(a+)+$" } } }))],
    });
    await sim.callTool("send", { text: `${"a".repeat(50_000)}!` });
    expect(notes).toEqual([]);
    await sim.callTool("send", { text: "AAa" });
    expect(notes).toHaveLength(1);
  });
});

describe("barriers", () => {
  const held = (id, barrier = {}) => ({
    ...noting(id, onCall("send", { repeat: true }), { tool: "slow" }),
    barrier: { at: "provoking_call", ...barrier },
  });

  async function call(triggers) {
    const slow = slowTool();
    const events = [];
    const stage = {
      ...world({ tools: { slow }, triggers, listeners: [(event) => events.push(event)] }),
      slow,
      events,
      answered: false,
    };
    stage.sim.callTool("send").then(() => Object.assign(stage, { answered: true }));
    await pause();
    return stage;
  }

  test.each([
    ["ends", ({ slow }) => slow.calls[0].resolve()],
    ["fails", ({ slow }) => slow.calls[0].reject(new Error("no"))],
    ["is removed", ({ sim }) => sim.remove(["a"])],
  ])("the answer is held until the fire %s", async (_, end) => {
    const stage = await call([held("a")]);
    expect(stage.answered).toBe(false);
    end(stage);
    await pause();
    expect(stage.answered).toBe(true);
  });

  test("the longest timeout applies, an omitted one counts as 30 s, and the fire carries on", async () => {
    const stage = await call([held("b", { timeout_seconds: 1 }), held("a")]);
    stage.realTime.tick(29_999);
    await pause();
    expect(stage.answered).toBe(false);
    stage.realTime.tick(1);
    await pause();
    expect([stage.answered, stage.sim.triggerStatus("b")]).toEqual([true, "firing"]);
    expect(stage.events.at(-1)).toMatchObject({ type: "barrier_timeout", trigger_ids: ["a", "b"], timeout_s: 30 });
  });
});

describe("state triggers", () => {
  const watching = {
    triggers: [noting("a", { type: "state", check: { tool: "slow", extract: "done", predicate: { equals: true } } })],
  };

  test("writes during a check cause one more check", async () => {
    const slow = slowTool();
    const { sim, notes } = world({ tools: { slow }, ...watching });
    for (const _ of [1, 2, 3]) await sim.callTool("send");
    expect(sim.trigger("a")).toMatchObject({ status: "armed", evaluating: true });
    slow.calls[0].resolve({ done: false });
    await pause();
    slow.calls[1].resolve('{"done": true}');
    await sim.settled();
    expect([slow.calls.length, notes.length]).toEqual([2, 1]);
  });

  test("a check that never answers is logged and counted, and the trigger stays armed", async () => {
    const { sim, realTime, kinds } = world({ tools: { slow: slowTool() }, toolTimeoutSeconds: 2, ...watching });
    await sim.callTool("send");
    realTime.tick(2000);
    expect(kinds("a")).toEqual(["added", "eval_error"]);
    expect(sim.trigger("a")).toMatchObject({ status: "armed", evaluating: false, failure_count: 1 });
  });
});

describe("calendar time", () => {
  test("a recurrence with hours counts working time, and skips closing time, weekends and holidays", async () => {
    const hours = { ...NEW_YORK, holidays: ["2026-03-09"] };
    const { sim, notes } = world({
      t0: "2026-03-06T14:00:00Z",
      triggers: [noting("a", { every: "PT4H", hours, count: 3 })],
    });
    await sim.runUntil();
    expect(notes).toEqual(["a 03-06T18:00", "a 03-10T13:00", "a 03-10T17:00"]);
  });

  test("re-arming keeps such a recurrence's phase in working time", async () => {
    const { sim, notes } = world({
      triggers: [noting("a", { at: "2026-03-02T14:00:00Z", every: "PT3H", hours: NEW_YORK, count: 1 })],
    });
    sim.setTime("2026-03-03T00:00:00Z");
    await sim.runUntil();
    expect(notes).toEqual(["a 03-03T15:00"]);
  });

  test("an offset may be in working time", async () => {
    const { sim, notes } = world({
      triggers: [
        noting("a", { at: "2026-03-06T21:00:00Z" }),
        noting("b", { after: "a", offset: { working: "PT4H", hours: NEW_YORK } }),
      ],
    });
    await sim.runUntil();
    expect(notes[1]).toBe("b 03-09T16:00");
  });
});

describe("the ends of time", () => {
  test("a mark or a delay past the range never comes, and a later until is no bound", async () => {
    const { sim, notes } = world({
      t0: "2199-12-31T00:00:00Z",
      triggers: [
        noting("far", { at: "P2D" }),
        noting("slow", { at: "PT0S" }, { delay: "P2D" }),
        noting("beat", { every: "PT10H", until: "9999-01-01T00:00:00Z" }),
      ],
    });
    await sim.runUntil("9999-01-01T00:00:00Z");
    expect(notes).toEqual(["beat 2199-12-31T10:00", "beat 2199-12-31T20:00"]);
    expect(sim.nextEventAt).toBeNull();
  });

  test("a running clock stops at the end of the range", () => {
    const { sim, realTime } = world({ t0: "2199-12-31T00:00:00Z" });
    sim.setRate(86_400);
    realTime.tick(5000);
    expect(sim.clockState().virtual_time).toBe("2199-12-31T23:59:59.999999Z");
  });

  test("instants before 1970 keep their microseconds, and elapsed time may not pass 2^53", async () => {
    const { sim, notes } = world({ t0: "1700-01-01T00:00:00.0000019Z", triggers: [noting("a", { at: "PT1S" })] });
    await sim.runUntil();
    expect(notes).toEqual(["a 1700-01-01T00:00:01.000001"]);
    for (const write of [sim.advance, sim.setTime])
      expect(() => write.call(sim, "2100-01-01T00:00:00Z")).toThrow("2^53");
  });
});

test.each([0, 50])("work follows each answer at once, though the executors took %i ms", async (ms) => {
  const desk = slowTool();
  const ask = (id) => ({
    id,
    when: { type: "time", at: "PT1H" },
    actions: [{ type: "nl", instruction: id }, note({})],
  });
  const { sim, realTime } = world({ executor: desk.run, triggers: ["a", "b", "c", "d", "e", "f"].map(ask) });
  const run = sim.runUntil();
  await pause();
  const before = sim.logEntries().length;
  realTime.tick(ms);
  for (const call of desk.calls) call.resolve();
  await run;
  expect(
    sim
      .logEntries(before)
      .map((entry) => entry.trigger_id)
      .join(""),
  ).toBe("aaabbbcccdddeeefff");
});
