import { setTimeout as sleep } from "node:timers/promises";
import { toInstant } from "tickless";
import { localEnv } from "tickless/agent";
import { describe, expect, test } from "vitest";
import {
  at,
  CLOCK,
  connect,
  deliver,
  FRI,
  MON,
  mailWorld,
  never,
  nextEvent,
  notify,
  OUR_ADDITIONS,
  onSend,
  serveWithout,
  THU,
  TUE,
  talk,
  WAYS,
  WEEK,
} from "./stage.js";

const sendOnce =
  (turnNumber) =>
  async ({ number, callTool }) => {
    if (number === turnNumber) await callTool("send");
    return "Done.";
  };

describe.each(Object.entries(WAYS))("next-env-event %s", (_, reach) => {
  test("events on Tuesday and Thursday give the prompt and one wake each, and the clock ends on Friday", async () => {
    const sim = mailWorld(WEEK);
    const seen = [];
    const turn = async ({ callTool }) => {
      seen.push((await callTool("read")).value);
      return "Done.";
    };
    const run = await talk(await reach(sim, { id: "mail", stepId: "deploy" }), { turn });

    expect(run.stamps).toEqual([MON, MON, TUE, TUE, THU, THU]);
    expect(run.messages[2].env_clock).toEqual([{ env_id: "mail", env_step_id: "deploy", virtual_time: TUE }]);
    expect(seen).toEqual([[], ["tuesday"], ["tuesday", "thursday"]]);
    expect(run.said[1]).toBe(`It is now ${TUE}. Check whether anything needs your attention.`);
    expect(run.endReason).toBe("no_pending_events");
    expect(sim.clockState()).toMatchObject({ t0: MON, virtual_time: FRI });
    expect(run.records).toEqual([
      { hook: "next-env-event", turn: 1, virtual_time: TUE, due: { mail: ["tuesday"] }, failed: {}, timed_out: {} },
      { hook: "next-env-event", turn: 2, virtual_time: THU, due: { mail: ["thursday"] }, failed: {}, timed_out: {} },
      {
        hook: "next-env-event",
        turn: 3,
        virtual_time: FRI,
        due: {},
        failed: {},
        timed_out: {},
        end: "no_pending_events",
      },
    ]);
    expect(run.metadata.env_trigger_state.mail).toMatchObject({
      statuses: { tuesday: "fired", thursday: "fired" },
      capture_is_final: true,
    });
  });

  test("two envs share one timeline", async () => {
    const sims = [mailWorld([WEEK[1]]), mailWorld([WEEK[0]])];
    const run = await talk([await reach(sims[0], { id: "a" }), localEnv(sims[1], { id: "b" })]);

    const stamps = run.messages.map(({ env_clock }) => env_clock.map(({ virtual_time }) => virtual_time));
    expect(stamps).toEqual([MON, MON, TUE, TUE, THU, THU].map((time) => [time, time]));
    expect(run.records.map(({ due }) => due)).toEqual([{ b: ["tuesday"] }, { a: ["thursday"] }, {}]);
    for (const sim of sims) expect(sim.clockState()).toMatchObject({ t0: MON, virtual_time: FRI });
  });

  test("a delayed action lands with a wake of its own, even when nothing follows it", async () => {
    const run = await talk(await reach(mailWorld([at("late", TUE, deliver("late", { delay: "PT2H" }))])));
    expect(run.wakes).toEqual([MON, TUE, "2026-03-03T11:00:00Z"]);
    expect(run.records[1].due).toEqual({ env: ["late"] });
  });

  test("what a turn sets off through a slow tool lands before the next event is chosen", async () => {
    const tools = { slow: { run: () => sleep(20) } };
    const reply = onSend("reply", { type: "tool", tool: "slow" }, deliver("re", { delay: "PT2H" }));
    const run = await talk(await reach(mailWorld([...WEEK, reply], { tools })), { turn: sendOnce(3) });
    expect(run.wakes).toEqual([MON, TUE, THU, "2026-03-05T16:00:00Z"]);
  });

  test("triggers that are due together share a wake, and a failure is recorded", async () => {
    const tools = { broken: { run: () => Promise.reject(new Error("no")) } };
    const run = await talk(
      await reach(mailWorld([at("a", TUE), at("b", TUE, { type: "tool", tool: "broken" })], { tools })),
    );
    expect(run.wakes).toEqual([MON, TUE]);
    expect(run.records[0]).toMatchObject({ due: { env: ["a", "b"] }, failed: { env: ["b"] } });
  });

  test("an event at the end instant gets its wake, and a later one ends the run as end_time", async () => {
    const sim = mailWorld([at("last", FRI), at("beyond", "P6D")]);
    const run = await talk(await reach(sim));
    expect(run.wakes).toEqual([MON, FRI]);
    expect(run.endReason).toBe("end_time");
    expect(sim.triggerStatus("beyond")).toBe("armed");
  });

  test("without an armed clock the run ends, and its messages carry no env_clock", async () => {
    const run = await talk(await reach(mailWorld([], { armed: false })));
    expect(run.endReason).toBe("no_armed_env_clock");
    expect(run.messages.map(Object.keys)).toEqual([
      ["role", "parts"],
      ["role", "parts"],
    ]);
  });

  test("an executor that does not answer in time is recorded, and the run goes on", async () => {
    const ask = at("ask", TUE, { type: "nl", instruction: "Reply.", executor: "bob" });
    const sim = mailWorld([ask, WEEK[1]], { executors: { bob: never } });
    const run = await talk(await reach(sim), { hooks: [nextEvent({ end_time: FRI, settle_timeout_seconds: 0.05 })] });
    expect(run.wakes).toEqual([MON, TUE, THU]);
    expect(run.records[0].timed_out).toEqual({ env: ["ask"] });
    expect(sim.triggerStatus("thursday")).toBe("fired");
    expect(run.metadata.env_trigger_state.env.capture_is_final).toBe(false);
  });

  test("events that are stuck behind a tool that hangs get one wake each, and the run still ends", async () => {
    const sim = mailWorld([at("hang", "PT1H", { type: "tool", tool: "hang" }), ...WEEK], {
      tools: { hang: { run: never } },
    });
    const run = await talk(await reach(sim), { hooks: [nextEvent({ end_time: FRI, settle_timeout_seconds: 0.02 })] });
    expect(run.wakes).toEqual([MON, "2026-03-02T09:00:00Z", TUE, THU]);
    expect(run.records[0].timed_out).toEqual({ env: ["hang"] });
    expect(sim.now).toBe(toInstant(FRI));
  });

  test("on a running clock a fast recurrence does not keep the hook from settling or ending", async () => {
    const tools = { slow: { run: () => sleep(3) } };
    const tick = { id: "tick", when: { type: "time", every: "PT0.002S" }, actions: [{ type: "tool", tool: "slow" }] };
    const run = await talk(await reach(mailWorld([tick], { tools, rate: 1 })), { maxTurns: 3 });
    expect(run).toMatchObject({ endReason: "max_turns", turns: 3 });
    expect(run.records.map(({ timed_out }) => timed_out)).toEqual([{}, {}]);
  });

  test("a mark that comes due during a turn wakes the agent straight afterwards", async () => {
    const sim = mailWorld([at("soon", "PT1M"), WEEK[0]]);
    const turn = async ({ number }) => {
      if (number === 1) {
        sim.setRate(86400);
        await sleep(5);
        sim.setRate(0);
      }
      return "Done.";
    };
    const run = await talk(await reach(sim), { turn });
    expect(run.wakes).toEqual([MON, run.stamps[1], TUE]);
    expect(run.records[0].due).toEqual({ env: ["soon"] });
  });

  test("a notification that the last wake's turn sets off is not lost", async () => {
    const run = await talk(await reach(mailWorld([WEEK[0], onSend("ack", notify("Sent."))])), { turn: sendOnce(2) });
    expect([run.wakes, run.said[2]]).toEqual([[MON, TUE, TUE], expect.stringContaining("Sent.")]);
  });

  test("a notification that the turn sets off is delivered before any jump", async () => {
    const run = await talk(await reach(mailWorld([onSend("ack", notify("Sent."))])), { turn: sendOnce(1) });
    expect(run.wakes).toEqual([MON, MON]);
    expect(run.said[1]).toMatch(/^\[Mon Mar 2, 8:00 AM UTC · Mail\] Sent\.\nIt is now/);
  });
});

test("without an end_time the clock stays at the last event", async () => {
  const sim = mailWorld(WEEK);
  const run = await talk(sim, { hooks: ["next-env-event"] });
  expect([run.endReason, sim.now]).toEqual(["no_pending_events", toInstant(THU)]);
});

test("end_time may be a duration from t0, and the nudge may be the user's own", async () => {
  const sim = mailWorld(WEEK);
  const run = await talk(sim, { hooks: [nextEvent({ end_time: "P2D", nudge: "{virtual_time}: $& {virtual_time}" })] });
  expect(run.said).toEqual(["Look after the inbox.", `${TUE}: $& ${TUE}`]);
  expect([run.endReason, sim.now]).toEqual(["end_time", toInstant("2026-03-04T08:00:00Z")]);
});

test("an event at t0 has landed when the prompt arrives", async () => {
  const tools = { slow: { run: () => sleep(5) } };
  const sim = mailWorld([at("first", "PT0S", { type: "tool", tool: "slow" }, deliver("first"))], { tools });
  const run = await talk(sim, { turn: async ({ callTool }) => String((await callTool("read")).value) });
  expect(run.messages.map(({ parts }) => parts[0].text)).toEqual(["Look after the inbox.", "first"]);
});

test("the last turn moves the clock to the end, but not to an event that it could not wake for", async () => {
  const [enough, short] = [mailWorld(WEEK), mailWorld(WEEK)];
  expect((await talk(enough, { maxTurns: 3 })).endReason).toBe("no_pending_events");
  expect((await talk(short, { maxTurns: 2 })).endReason).toBe("max_turns");
  expect([enough.now, short.now]).toEqual([toInstant(FRI), toInstant(TUE)]);
});

test("a call that the last turn does not wait for still lands", async () => {
  const tools = { send: { run: () => sleep(10) } };
  const turn = ({ number, callTool }) => {
    if (number === 1) callTool("send");
    return "Done.";
  };
  const run = await talk(mailWorld([onSend("reply", deliver("re", { delay: "PT1H" }))], { tools }), { turn });
  expect(run.wakes).toEqual([MON, "2026-03-02T09:00:00Z"]);
});

test("only a clock that is behind is advanced", async () => {
  const ahead = mailWorld();
  ahead.setTime("2026-03-04T00:00:00Z");
  const run = await talk([localEnv(mailWorld(WEEK), { id: "a" }), localEnv(ahead, { id: "b" })]);
  expect(run.messages[2].env_clock.map(({ virtual_time }) => virtual_time)).toEqual([TUE, "2026-03-04T00:00:00Z"]);
  expect(ahead.now).toBe(toInstant(FRI));
});

test("a running clock that passes the end during a turn earns one more wake, and no more", async () => {
  const tick = { id: "tick", when: { type: "time", every: "PT10S" }, actions: [] };
  const sim = mailWorld([tick]);
  const turn = async () => {
    sim.setRate(86400);
    return sleep(5, "Done.");
  };
  const run = await talk(sim, { turn, hooks: [nextEvent({ end_time: "PT1M" })] });
  expect(run).toMatchObject({ endReason: "end_time", turns: 2 });
});

test.each(["advance", "next_event_at"])("a gateway without %s gets a warning, and no jump", async (missing) => {
  const sim = mailWorld(WEEK);
  const paths = [];
  const warnings = [];
  const env = await connect(await serveWithout(sim, [...OUR_ADDITIONS, missing], { paths }), { id: "old" });
  const run = await talk(env, { warn: (message) => warnings.push(message), thinkTime: 1_000_000 });

  expect(warnings).toEqual([expect.stringMatching(new RegExp(`"old".*${env.instanceId}.*no ${missing}`))]);
  expect(run).toMatchObject({ endReason: "unsupported_gateway", turns: 1 });
  expect(run.error).toBeUndefined();
  expect(sim.now).toBe(toInstant(MON));
  expect(paths).not.toContain("/clock/set-time");
});

test("a gateway with run-until is not polled, however slow its tools", async () => {
  const count = async (delayMs) => {
    const paths = [];
    const sim = mailWorld([at("a", TUE, { type: "tool", tool: "slow" })], {
      tools: { slow: { run: () => sleep(delayMs) } },
    });
    await talk(await connect(await serveWithout(sim, [], { paths })), { captureTriggerState: false });
    expect(paths).not.toContain("/triggers/state");
    return paths.length;
  };
  expect(await count(80)).toBe(await count(0));
});

test("a wait that a gateway rounds to just before its true end does not hold the run for ever", async () => {
  const sim = mailWorld([at("late", "2026-03-03T09:00:00.000001Z")]);
  const edit = (_, answer) => (answer.next_event_at ? { ...answer, next_event_at: TUE } : answer);
  const env = await connect(await serveWithout(sim, OUR_ADDITIONS, { edit }));
  expect((await talk(env)).wakes).toEqual([MON, "2026-03-03T09:00:00.000001Z"]);
  expect(await env.invoke(CLOCK, "state")).toMatchObject({ virtual_time: FRI });
});
