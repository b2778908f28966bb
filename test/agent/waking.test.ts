import { setTimeout as sleep } from "node:timers/promises";
import { formatInstant, toInstant } from "tickless";
import { localEnv, Timeline } from "tickless/agent";
import { describe, expect, test } from "vitest";
import {
  at,
  byNotification,
  connect,
  deliver,
  FRI,
  MON,
  mailWorld,
  nextEvent,
  notify,
  OUR_ADDITIONS,
  serveWithout,
  THU,
  TUE,
  talk,
  WAYS,
  WEEK,
} from "./stage.js";

const MINUTE = 60_000_000;
const LOUD_WEEK = [at("tuesday", TUE, deliver("tuesday"), notify("New mail.")), WEEK[1]];

describe.each(Object.entries(WAYS))("waking %s", (_, reach) => {
  test("only a notification or the user's timed message wakes the agent, and the rest happens in silence", async () => {
    const sim = mailWorld(LOUD_WEEK, { timeZone: "America/Los_Angeles" });
    const params = { end_time: FRI, person_messages: [{ at: "2026-03-04T18:00:00Z", text: "Any news?" }] };
    const run = await talk(await reach(sim), { hooks: [{ file_artifact_id: "advance-to-next-event", params }] });

    expect(run.wakes).toEqual([MON, TUE, "2026-03-04T18:00:00Z"]);
    expect(run.said.slice(1)).toEqual(["[Tue Mar 3, 1:00 AM PST · Mail] New mail.", "Any news?"]);
    expect(run.messages[2].parts[0].metadata.agentenv).toEqual({
      id: "notification-1",
      to: "default",
      at: TUE,
      times: 1,
      source: "trigger",
      source_id: "tuesday",
      channel: "Mail",
      env_id: "env",
    });
    expect([run.endReason, sim.triggerStatus("thursday"), sim.now]).toEqual([
      "no_pending_events",
      "fired",
      toInstant(FRI),
    ]);
  });

  test("a check that the agent schedules wakes it", async () => {
    const sim = mailWorld(WEEK);
    sim.configureNotifications({ roles: ["default"] });
    const turn = async ({ number, callTool }) => {
      if (number === 1) await callTool("schedule_check", { note: "look again", at: "P2D" });
      return "Done.";
    };
    const run = await talk(await reach(sim), { turn, hooks: [byNotification()] });
    expect(run.said[1]).toBe("[Wed Mar 4, 8:00 AM UTC · your scheduled check] look again");
    expect(run.turns).toBe(2);
  });

  test("the wait tool stops at a notification, at the agent's limit and at the end", async () => {
    const sim = mailWorld([...LOUD_WEEK, at("beyond", "P6D")]);
    const results = [];
    const turn = async ({ callTool }) => {
      for (const args of [{}, { until: "PT1H" }, { until: "P30D" }, {}])
        results.push((await callTool("wait", args)).value);
      return "Done.";
    };
    await talk(await reach(sim), { turn, hooks: [], maxTurns: 1, waitTool: true, end: FRI });
    expect(results).toEqual([
      { current_time: TUE, woken_by: "notification", notifications: ["[Tue Mar 3, 9:00 AM UTC · Mail] New mail."] },
      { current_time: "2026-03-03T10:00:00Z", woken_by: "time_limit", notifications: [] },
      { current_time: FRI, woken_by: "end", notifications: [] },
      { current_time: FRI, woken_by: "end", notifications: [] },
    ]);
    expect([sim.triggerStatus("thursday"), sim.triggerStatus("beyond")]).toEqual(["fired", "armed"]);
  });

  test("think time is charged event to event, and what comes due meanwhile wakes the agent straight afterwards", async () => {
    const sim = mailWorld([at("a", TUE), at("b", "2026-03-03T09:04:00Z")]);
    const run = await talk(await reach(sim), { thinkTime: 10 * MINUTE });
    expect(run.stamps.map((time) => time.slice(8, 16))).toEqual([
      "02T08:00",
      "02T08:10",
      "03T09:00",
      "03T09:10",
      "03T09:10",
      "03T09:20",
    ]);
    expect(sim.logEntries().findLast(({ kind }) => kind === "fired").virtual_time).toBe("2026-03-03T09:04:00Z");
    expect(run.entries.filter(({ type }) => type === "think").map(({ micros }) => micros)).toEqual(
      Array(3).fill(10 * MINUTE),
    );
  });
});

test("thinking stops at the end, with the events on the way there fired and the agent never asked", async () => {
  const sim = mailWorld([at("a", "PT30M"), at("beyond", "PT61M")]);
  const turn = () => expect.unreachable();
  const run = await talk(sim, { turn, thinkTime: 600 * MINUTE, hooks: [nextEvent({ end_time: "PT1H" })] });
  expect([run.stamps, formatInstant(sim.now), sim.triggerStatus("a")]).toEqual([
    [MON],
    "2026-03-02T09:00:00Z",
    "fired",
  ]);
  expect([run.endReason, sim.triggerStatus("beyond")]).toEqual(["end_time", "armed"]);
});

test.each([
  [10, "fired"],
  [4, "cancelled"],
])("after %i minutes of thinking, a call leaves a deadline at 5 %s", async (minutes, status) => {
  const deadline = { id: "d", when: { type: "time", at: "PT5M", unless: { tool: "send" } }, actions: [deliver("d")] };
  const sim = mailWorld([deadline]);
  await talk(sim, { turn: ({ callTool }) => callTool("send").then(() => "Done."), thinkTime: minutes * MINUTE });
  expect(sim.triggerStatus("d")).toBe(status);
});

test("measured think time puts each call, and the reply, as late as it was made", async () => {
  const instants = [];
  const sim = mailWorld([], { tools: { mark: { run: (_, { now }) => instants.push(now - toInstant(MON)) } } });
  const turn = async ({ callTool }) => {
    await sleep(5);
    await callTool("mark");
    await sleep(5);
    await Promise.all([callTool("mark"), callTool("mark")]);
    return sleep(5, "Done.");
  };
  const run = await talk(sim, { thinkTime: "measured", turn });
  const [first, second, last] = run.entries.filter(({ type }) => type === "think").map(({ micros }) => micros);
  expect(Math.min(first, second, last)).toBeGreaterThan(3000);
  expect(instants).toEqual([first, first + second, first + second]);
  expect(run.stamps[1]).toBe(formatInstant(toInstant(MON) + first + second + last));
});

test("a wait that a measured turn leaves behind ends with the turn", async () => {
  const turn = ({ callTool }) => callTool("wait") && "Done.";
  const sim = mailWorld(WEEK);
  const run = await talk(sim, { thinkTime: "measured", waitTool: true, turn, hooks: [], maxTurns: 1, end: FRI });
  expect([run.endReason, sim.triggerStatus("tuesday")]).toEqual(["max_turns", "armed"]);
});

test("timed messages come in order of time, together when they tie, and none after the end", async () => {
  const person_messages = [
    { at: "P9D", text: "late" },
    { at: FRI, text: "last" },
    { at: TUE, text: "one" },
    { at: TUE, text: "two" },
  ];
  const run = await talk(mailWorld(LOUD_WEEK), { hooks: [byNotification({ person_messages })] });
  expect(run.said.slice(1)).toEqual(["[Tue Mar 3, 9:00 AM UTC · Mail] New mail.\none\ntwo", "last"]);
  expect(run.endReason).toBe("end_time");
});

test("a notification's time is local, at midnight and noon and across a change of the clocks", async () => {
  const times = ["2026-03-03T05:05:00.000001Z", "2026-03-09T16:00:00Z"];
  const sim = mailWorld(
    times.map((time) => at(time, time, notify("Hi."))),
    { timeZone: "America/New_York" },
  );
  const run = await talk(sim, { hooks: [byNotification({ end_time: null })] });
  expect(run.said.slice(1)).toEqual(["[Tue Mar 3, 12:05 AM EST · Mail] Hi.", "[Mon Mar 9, 12:00 PM EDT · Mail] Hi."]);
});

test("a repeating check that came due several times says so", async () => {
  const sim = mailWorld();
  sim.configureNotifications({ roles: ["default"] });
  await sim.callTool("schedule_check", { note: "look", every: "PT1H", until: "PT3H" });
  const run = await talk(sim, { hooks: [byNotification()], thinkTime: 200 * MINUTE });
  expect(run.said[1]).toBe("[Mon Mar 2, 9:00 AM UTC · your scheduled check] look (came due 3 times)");
});

test("a batch whose answer was lost on the way is taken again", async () => {
  let takes = 0;
  const edit = (path, answer) => (path === "/notifications/take" && ++takes === 1 ? null : answer);
  const env = await connect(await serveWithout(mailWorld(LOUD_WEEK), OUR_ADDITIONS, { edit }));
  expect((await talk(env, { hooks: [byNotification()] })).said[1]).toContain("New mail.");
  expect(takes).toBe(2);
});

describe("the wait tool", () => {
  const waitOnce = async (sim, args, options = {}) => {
    let result = null;
    const turn = async ({ number, callTool }) => {
      if (number === 1) result = await callTool("wait", args);
      return "Done.";
    };
    const run = await talk(sim, { turn, waitTool: true, hooks: [byNotification()], ...options });
    return { ...result, run };
  };

  test("is not there unless asked for", async () => {
    const sim = mailWorld(WEEK);
    expect((await waitOnce(sim, {}, { waitTool: false, hooks: [], maxTurns: 1 })).isError).toBe(true);
    expect(sim.now).toBe(toInstant(MON));
  });

  test("does not sleep through a check that the agent scheduled", async () => {
    const sim = mailWorld();
    sim.configureNotifications({ roles: ["default"] });
    await sim.callTool("schedule_check", { note: "look", at: "PT5M" });
    expect((await waitOnce(sim, { until: "PT1H" })).value.current_time).toBe("2026-03-02T08:05:00Z");
  });

  test("stops for the user's timed message, which follows the reply", async () => {
    const hooks = [byNotification({ person_messages: [{ at: TUE, text: "Hello?" }] })];
    const { value, run } = await waitOnce(mailWorld(), {}, { hooks });
    expect([value.current_time, run.said[1], run.wakes[1]]).toEqual([TUE, "Hello?", TUE]);
  });

  test.each([
    [{ until: "soon" }, /until/],
    [{ hours: 2 }, /hours/],
    [{ until: "2026-01-01T00:00:00Z" }, /in the past/],
  ])("gives the agent an error for %j", async (args, message) => {
    expect(await waitOnce(mailWorld(), args)).toMatchObject({ isError: true, value: expect.stringMatching(message) });
  });

  test("does not move the clock once the turn is over", async () => {
    const sim = mailWorld(WEEK);
    const turn = ({ callTool }) => {
      callTool("wait");
      return "Done.";
    };
    await talk(sim, { turn, waitTool: true, hooks: [], maxTurns: 1 });
    expect(sim.now).toBe(toInstant(MON));
  });

  test("is refused beside a world's own tool of that name", async () => {
    await expect(waitOnce(mailWorld([], { tools: { wait: { run: () => 1 } } }), {})).rejects.toThrow(
      /own tool named "wait"/,
    );
  });
});

describe.each(Object.entries(WAYS))("two agents on one clock %s", (_, reach) => {
  test("the clock does not move while either is in a turn", async () => {
    const sim = mailWorld(WEEK);
    const timeline = new Timeline([await reach(sim)]);
    const drift = [];
    const slow = async ({ now }) => {
      await sleep(15);
      drift.push(sim.now - now);
      return "Done.";
    };
    const runs = await Promise.all([talk(timeline), talk(timeline, { turn: slow })]);
    expect(drift).toEqual([0, 0, 0]);
    for (const run of runs) expect(run.stamps).toEqual([MON, MON, TUE, TUE, THU, THU]);
  });

  test("one that waits in a turn and one that waits between turns each wake for their own notifications", async () => {
    const sim = mailWorld([at("a", TUE, notify("crew", { to: "crew" }))]);
    sim.register({
      triggers: [
        {
          id: "b",
          when: { type: "action", tool: "send", roles: ["crew"] },
          actions: [notify("ops", { to: "ops", delay: "PT1H" })],
        },
      ],
    });
    const timeline = new Timeline([await reach(sim)]);
    const crew = async ({ callTool }) => {
      await callTool("wait");
      await callTool("send");
      return "Done.";
    };
    const [first, second] = await Promise.all([
      talk(timeline, { role: "crew", turn: crew, waitTool: true, hooks: [], maxTurns: 1 }),
      talk(timeline, { role: "ops", hooks: [byNotification({ end_time: null })] }),
    ]);
    expect([first.error, second.error]).toEqual([undefined, undefined]);
    expect(first.stamps).toEqual([MON, TUE]);
    expect(second.wakes).toEqual([MON, "2026-03-03T10:00:00Z"]);
  });
});

test("a caller that lends its seat keeps the clock from jumping after its conversation, and can still add an event", async () => {
  const sim = mailWorld([WEEK[1]]);
  const timeline = new Timeline([localEnv(sim)]);
  const seat = timeline.join();
  const other = talk(timeline);
  await talk(timeline, { seat, hooks: [], maxTurns: 1 });
  await sleep(5);
  sim.register({ triggers: [WEEK[0]] });
  timeline.leave(seat);
  expect((await other).wakes).toEqual([MON, TUE, THU]);
});

test("an event that another party adds just before it leaves is not jumped over", async () => {
  for (let ticks = 0; ticks < 100; ticks++) {
    const sim = mailWorld();
    const timeline = new Timeline([localEnv(sim)]);
    const release = timeline.hold();
    const run = talk(timeline);
    for (let tick = 0; tick < ticks; tick++) await null;
    sim.register({ triggers: WEEK });
    release();
    expect((await run).wakes, `after ${ticks} ticks`).toEqual([MON, TUE, THU]);
  }
});

test("an agent that fails gives up its seat, so the other goes on", async () => {
  const timeline = new Timeline([localEnv(mailWorld(WEEK))]);
  const failing = () => sleep(5).then(() => Promise.reject(new Error("no")));
  const runs = await Promise.all([talk(timeline), talk(timeline, { turn: failing })]);
  expect(runs.map(({ endReason }) => endReason)).toEqual(["no_pending_events", "agent_failed"]);
});

test("time spent waiting for another party does not count toward a turn's limit", async () => {
  const timeline = new Timeline([localEnv(mailWorld(WEEK))]);
  setTimeout(timeline.hold(), 450);
  const turn = ({ callTool }) => callTool("wait", { until: TUE }).then(() => "Done.");
  const run = await talk(timeline, { turn, waitTool: true, hooks: [], maxTurns: 1, timeoutSeconds: 0.3 });
  expect(run.stamps).toEqual([MON, TUE]);
});

test.each(["in process", "over HTTP"])("%s, a silent run may outlast the limit of one instant", async (way) => {
  const tick = {
    id: "tick",
    when: { type: "time", every: "PT1H", count: 30 },
    actions: [{ type: "tool", tool: "slow" }],
  };
  const sim = mailWorld([tick], { tools: { slow: { run: () => sleep(30) } } });
  const run = await talk(await WAYS[way](sim), { hooks: [byNotification({ settle_timeout_seconds: 0.5 })] });
  expect([run.records.map(({ timed_out }) => timed_out), sim.trigger("tick").fire_count]).toEqual([[{}], 30]);
});
