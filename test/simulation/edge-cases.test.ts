// Inputs that other schedulers have got wrong.
import { formatInstant } from "tickless";
import { expect, test } from "vitest";
import { NEW_YORK, noting, onCall, pause, slowTool, world } from "../support/world.js";

const next = (sim) => formatInstant(sim.nextEventAt);

test("a long run drops no period, and gives the same log however it is split", async () => {
  const [whole, split] = [0, 1].map(() => world({ triggers: [noting("a", { every: "PT1H" })] }));
  await whole.sim.runUntil("2026-03-02T12:30:00Z");
  for (const end of ["PT1H", "PT61M", "PT61M", "PT210M"]) await split.sim.runUntil(end);
  expect(whole.notes).toEqual(["a 03-02T10:00", "a 03-02T11:00", "a 03-02T12:00"]);
  expect(next(whole.sim)).toBe("2026-03-02T13:00:00Z");
  expect(split.sim.state()).toEqual(whole.sim.state());
});

test.each([
  ["answers", ({ calls }) => calls[0].resolve(), "fired"],
  ["fails", ({ calls }) => calls[0].reject(new Error("no")), "failed"],
  ["times out", (_, realTime) => realTime.tick(600_000), "failed"],
])("the clock stays where it is until an action's tool %s", async (_, end, status) => {
  const slow = slowTool();
  const triggers = [noting("first", { at: "PT0S" }, { tool: "slow" }), noting("later", { at: "PT1H" })];
  const { sim, notes, realTime } = world({ tools: { slow }, triggers });
  const run = sim.runUntil("PT2H");
  await pause();
  realTime.tick(0);
  expect([formatInstant(sim.now), next(sim), notes]).toEqual(["2026-03-02T09:00:00Z", "2026-03-02T10:00:00Z", []]);
  end(slow, realTime);
  await run;
  expect([sim.triggerStatus("first"), notes]).toEqual([status, ["later 03-02T10:00"]]);
});

test("ties go in registration order", async () => {
  const { sim, notes } = world({ triggers: [noting("a", { every: "PT1H" }), noting("b", { at: "PT2H" })] });
  await sim.runUntil("PT2H");
  expect(notes).toEqual(["a 03-02T10:00", "a 03-02T11:00", "b 03-02T11:00"]);
});

test("the end instant is run whole, and once", async () => {
  const { sim, notes } = world({ triggers: [noting("a", { at: "PT1H" }), noting("b", { at: "PT1H" })] });
  await sim.runUntil("PT1H");
  expect(notes).toHaveLength(2);
  await sim.runUntil("PT1H");
  expect(notes).toHaveLength(2);
});

test.each([
  ["fractions do not drift", {}, { every: "PT1.005S", count: 2 }, ["09:00:01.005000", "09:00:02.010000"]],
  [
    "intervals do not snap to the clock face",
    { t0: "2026-03-02T09:00:07Z" },
    { every: "PT20S", count: 2 },
    ["09:00:27", "09:00:47"],
  ],
  ["a repeat does not outlive its end", {}, { every: "PT90S", until: "2026-03-02T09:03:00Z" }, ["09:01:30", "09:03"]],
  ["a fraction of an hour counts", {}, { at: "PT9.5H" }, ["18:30"]],
])("%s", async (_, options, when, times) => {
  const { sim, notes } = world({ ...options, triggers: [noting("a", when)] });
  await sim.runUntil();
  expect(notes).toEqual(times.map((time) => `a 03-02T${time}`));
  expect([sim.nextEventAt, sim.triggerStatus("a")]).toEqual([null, "fired"]);
});

test.each([
  [{ every: "PT0S" }, 'when.every: expected a duration above zero, got "PT0S"'],
  [{ at: "P" }, '"P" is not an ISO 8601 duration'],
  [{ at: "PD" }, '"PD" is not an ISO 8601 duration'],
  [{ at: "P1M" }, '"P1M" counts months or years'],
  [{ at: "2026-02-30T09:00:00Z" }, "is not a real date and time"],
  [{ at: "2026-03-02T09:00:00" }, "has no offset or Z"],
])("%j is refused with its cause", (when, cause) => {
  expect(() => world({ triggers: [noting("a", when)] })).toThrow(cause);
});

test("a real sleep of 30 days does not overflow the timer", async () => {
  const { sim, notes, realTime } = world({ triggers: [noting("a", { at: "P30D" })] });
  const setTimer = realTime.setTimer.bind(realTime);
  const delays = [];
  realTime.setTimer = (callback, ms) => {
    delays.push(ms);
    return setTimer(callback, ms);
  };
  sim.setRate(1);
  await pause();
  realTime.tick(2 ** 31 - 1);
  expect(notes).toEqual([]);
  realTime.tick(30 * 86_400_000 - (2 ** 31 - 1));
  expect(notes).toEqual(["a 04-01T09:00"]);
  expect(Math.max(...delays)).toBeLessThan(2 ** 31);
});

test("one trigger's arrivals depend on no other trigger, no call and no read", async () => {
  const a = noting("a", { every: { dist: "exp", mean: "PT1H" }, seed: 5 });
  const alone = world({ triggers: [a] });
  const busy = world({ triggers: [noting("b", { every: { dist: "exp", mean: "PT10M" }, seed: 6 }), a] });
  await alone.sim.runUntil("P1D");
  while (await busy.sim.runToNext({ end: "P1D" })) await busy.sim.callTool("send", busy.sim.trigger("a"));
  expect(alone.notes.length).toBeGreaterThan(10);
  expect(busy.notes.filter((note) => note.startsWith("a"))).toEqual(alone.notes);
});

test("a day is 24 hours across daylight saving, and a daily mark keeps local time", async () => {
  const daily = { daily: "09:00", time_zone: "America/New_York" };
  const { sim, notes } = world({
    t0: "2026-03-07T14:00:00Z",
    triggers: [noting("fixed", { every: "P1D" }), noting("daily", { every: daily })],
  });
  await sim.runUntil("P1D");
  expect(notes).toEqual(["daily 03-08T13:00", "fixed 03-08T14:00"]);
});

const sunday = (start) => ({ start, end: "06:00", days: ["Sunday"], time_zone: "America/New_York" });
const fridayNight = { start: "21:00", end: "9:00", days: ["FRI"], time_zone: "America/New_York" };

test.each([
  ["an opening in a skipped hour", sunday("02:30"), "03-08T05:00", undefined, "03-08T07:00"],
  ["an opening in a repeated hour", sunday("01:30"), "11-01T04:00", undefined, "11-01T05:30"],
  ["the second pass of a repeated hour", sunday("01:30"), "11-01T06:15", undefined, "11-01T06:15"],
  ["a Saturday night", NEW_YORK, "03-07T23:29", undefined, "03-09T13:00"],
  ["Friday's closing time", NEW_YORK, "03-06T22:00", undefined, "03-09T13:00"],
  ["a night shift after midnight", fridayNight, "03-07T07:00", undefined, "03-07T07:00"],
  ["the morning before a night shift", fridayNight, "03-06T07:00", undefined, "03-07T02:00"],
  ["a delay and then hours", NEW_YORK, "03-06T21:00", "PT4H", "03-09T13:00"],
  ["a delay in working time", NEW_YORK, "03-06T21:00", { working: "PT4H", hours: NEW_YORK }, "03-09T16:00"],
])("an executor is instructed once, and on time, given %s", async (_, hours, due, delay, expected) => {
  const { sim, notes } = world({
    registration: { executor: { role: "desk", hours } },
    triggers: [
      { id: "a", when: { type: "time", at: `2026-${due}Z` }, actions: [{ type: "nl", instruction: "Reply.", delay }] },
    ],
  });
  await sim.runUntil();
  expect(notes).toEqual([`a ${expected}`]);
});

test("a scheduled check is the next event, so a wait does not sleep through it", async () => {
  const { sim } = world();
  sim.configureNotifications({ roles: ["default"] });
  await sim.callTool("schedule_check", { note: "Look", at: "2026-03-02T09:05:00Z" });
  await sim.runFor("PT1H", { stopWhen: () => sim.hasNotifications() });
  expect(formatInstant(sim.now)).toBe("2026-03-02T09:05:00Z");
});

test("a random delay runs at its own printed resumes_at, for every seed", async () => {
  for (let seed = 0; seed < 300; seed++) {
    const { sim, notes } = world({
      seed,
      triggers: [noting("a", { at: "PT0S" }, { delay: { dist: "exp", mean: "PT3H" } })],
    });
    await sim.settled();
    expect(sim.advance(sim.trigger("a").resumes_at).due).toEqual(["a"]);
    await sim.settled();
    expect(notes).toHaveLength(1);
  }
});

test.each([
  ["fixed", "PT1H"],
  ["random", { dist: "exp", mean: "PT1H" }],
  ["daily", { daily: "09:00" }],
])("re-arming at the present replays nothing of a %s recurrence", async (_, every) => {
  const { sim } = world({ triggers: [noting("a", { at: "2026-03-02T10:00:00Z", every })] });
  for (const fires of [1, 2, 3]) {
    await sim.runToNext();
    for (const _ of [1, 2]) {
      sim.setTime(sim.now);
      await sim.settled();
      expect(sim.trigger("a").fire_count).toBe(fires);
    }
  }
});

test("a follow-up counts from a fire that came before it was registered", async () => {
  const { sim, notes } = world({ triggers: [noting("anchor", { every: "PT1H", count: 2 })] });
  await sim.runUntil("PT150M");
  sim.register({ triggers: [noting("late", { after: "anchor", offset: "PT2H" })] });
  await sim.runUntil();
  expect(notes.at(-1)).toBe("late 03-02T12:00");
});

test("a follow-up of a fire on an unarmed clock counts from the next t0", async () => {
  const follower = (id) => noting(id, { after: "anchor", offset: "PT1H" });
  const { sim, notes } = world({ t0: null, triggers: [noting("anchor", onCall("send")), follower("early")] });
  await sim.callTool("send");
  sim.setTime("2026-03-03T00:00:00Z");
  sim.setTime("2026-03-03T00:30:00Z");
  sim.register({ triggers: [follower("late")] });
  await sim.runUntil();
  expect(notes).toEqual(["anchor unarmed", "early 03-03T01:00", "late 03-03T01:00"]);
});

test("the follow-ups of a failed anchor are cancelled, also those registered later", async () => {
  const { sim } = world({
    triggers: [noting("a", { at: "PT1H" }, { tool: "fail" }), noting("b", { after: "a", offset: "PT0S" })],
  });
  await sim.runUntil();
  sim.register({
    triggers: [noting("d", { after: "c", offset: "PT0S" }), noting("c", { after: "b", offset: "PT0S" })],
  });
  expect(sim.state().triggers.map((row) => row.status)).toEqual(["failed", "cancelled", "cancelled", "cancelled"]);
});

test("a tool that waits on its own world is answered or refused, and never hangs", async () => {
  const seen = {};
  const nested = {
    async run(_, { callTool }) {
      seen.call = await callTool("send", { n: 1 });
      seen.run = await sim.runFor("PT1H").catch((error) => error.code);
    },
  };
  const held = { ...noting("held", onCall("send")), barrier: { at: "provoking_call" } };
  const { sim } = world({ tools: { nested }, triggers: [held, noting("a", { at: "PT1H" }, { tool: "nested" })] });
  await sim.runUntil();
  expect(seen).toEqual({ call: { isError: false, value: { n: 1 } }, run: "conflict" });
  expect([sim.triggerStatus("a"), sim.triggerStatus("held")]).toEqual(["fired", "armed"]);
});

test("a run holds a running clock, refuses other clock writes, and then restores the rate", async () => {
  const slow = slowTool();
  const { sim, notes, realTime } = world({
    tools: { slow },
    triggers: [noting("a", { at: "PT1M" }, { tool: "slow" }), noting("b", { at: "PT2M" })],
  });
  sim.setRate(60);
  const run = sim.runUntil("PT3M");
  await pause();
  await expect(sim.runUntil("PT4M")).rejects.toMatchObject({ code: "conflict" });
  for (const write of [
    () => sim.advance(sim.now),
    () => sim.setRate(0),
    () => sim.setTime(sim.now),
    () => sim.clearClock(),
  ]) {
    expect(write).toThrow("a run is under way");
  }
  realTime.tick(500_000);
  slow.calls[0].resolve();
  await run;
  realTime.tick(1000);
  expect([notes, formatInstant(sim.now)]).toEqual([["b 03-02T09:02"], "2026-03-02T09:04:00Z"]);
});

test("cancelling the head of 100,000 links cancels them all", async () => {
  const links = Array.from({ length: 100_000 }, (_, n) => noting(`t${n + 1}`, { after: `t${n}`, offset: "PT1S" }));
  const { sim } = world({ triggers: [noting("t0", { at: "PT1H", unless: { tool: "send" } }), ...links] });
  await sim.callTool("send");
  expect(new Set(sim.triggerIds().map((id) => sim.triggerStatus(id)))).toEqual(new Set(["cancelled"]));
});
