import { describe, expect, test, vi } from "vitest";
import { at, gateway, MONDAY, NOTE } from "./stage.js";

/** Real time that moves only when told, and whose timers can be counted. */
function standInTime() {
  const timers = new Set();
  let now = 0;
  return {
    timers,
    nowMs: () => now,
    setTimer(callback, delayMs) {
      const timer = { callback, due: now + delayMs };
      timers.add(timer);
      return () => timers.delete(timer);
    },
    pass(ms) {
      now += ms;
      for (const timer of [...timers]) if (timer.due <= now && timers.delete(timer)) timer.callback();
    },
  };
}

describe("the clock's routes", () => {
  test("an unarmed clock has no time, and an armed one runs at rate 1 unless told otherwise", async () => {
    const { send, get, put, post, url } = await gateway();
    expect(await send("GET", "/clock/time")).toMatchObject({ status: 404, body: { ok: false } });
    await put("/clock/set-time", { virtual_time: MONDAY, time_zone: "America/Chicago", wait_followers_s: 5 });
    expect(await get("/clock/state")).toMatchObject({
      t0: MONDAY,
      virtual_seconds_per_real_second: 1,
      time_zone: "America/Chicago",
      env_get_time_url: `${url}/clock/time`,
    });
    expect(Object.keys(await get("/clock/time"))).toEqual(["virtual_time"]);
    expect(await post("/clock/clear")).toEqual({ ok: true, armed: false, version: expect.any(String) });
  });

  test("a clock held through set-up starts at its armed time, and once stopped keeps each later mark", async () => {
    const realTime = standInTime();
    const { arm, register, put, get } = await gateway({ realTime });
    const setRate = (rate) => put("/clock/set-rate", { virtual_seconds_per_real_second: rate });
    await arm();
    await register(at("first", "PT1M"), at("second", "PT2M"));
    realTime.pass(3_600_000);
    expect(await setRate(60)).toMatchObject({ virtual_time: MONDAY, due: [] });
    realTime.pass(1500);
    await setRate(0);
    realTime.pass(3_600_000);
    expect((await get("/triggers/state")).triggers).toMatchObject([
      { status: "fired" },
      { status: "armed", next_mark: "2026-03-02T09:02:00Z" },
    ]);
  });

  test("an idle gateway holds no timer, and a running one holds one for its next mark", async () => {
    const realTime = standInTime();
    const { arm, register, put, get } = await gateway({ realTime });
    await arm();
    await register(at("later", "PT1H"));
    await get("/clock/next");
    expect(realTime.timers.size).toBe(0);
    await put("/clock/set-rate", { virtual_seconds_per_real_second: 1 });
    expect([...realTime.timers].map(({ due }) => Math.round(due / 1000))).toEqual([3600]);
  });

  test("a watch answers at once for an old version, and otherwise at the next write, whoever makes it", async () => {
    const { sim, arm, get } = await gateway();
    const { version } = (await arm()).body;
    expect(await get("/clock/watch?after=old")).toMatchObject({ version, received: expect.any(Number) });
    const watching = get(`/clock/watch?after=${version}&follower=mail`);
    await get("/clock/state");
    sim.advance("2026-03-02T10:00:00Z");
    expect(await watching).toMatchObject({ virtual_time: "2026-03-02T10:00:00Z" });
    expect((await watching).version).not.toBe(version);
  });
});

describe("run-until and next", () => {
  test("each step to the next event says what was due, what acted and what comes after", async () => {
    const { arm, register, put, get } = await gateway();
    const next = (extra = {}) => put("/clock/run-until", { virtual_time: "next", ...extra });
    await arm();
    await register(at("slow", "PT1H", [{ ...NOTE, delay: "PT2H" }]), at("bad", "P1D", [{ ...NOTE, tool: "broken" }]));
    expect(await get("/clock/next")).toMatchObject({ cause: "mark", trigger_id: "slow", settled: true });
    expect(await next()).toMatchObject({ due: ["slow"], acted: [], stopped: "event" });
    expect(await get("/clock/next")).toMatchObject({ cause: "delay", next_event_at: "2026-03-02T12:00:00Z" });
    expect(await next()).toMatchObject({ acted: ["slow"], next_event_at: "2026-03-03T09:00:00Z", settled: true });
    expect(await next({ end_time: "PT5H" })).toMatchObject({ virtual_time: "2026-03-02T14:00:00Z", stopped: "time" });
    expect(await put("/clock/run-until", { virtual_time: "P2D" })).toMatchObject({
      t0: MONDAY,
      virtual_time: "2026-03-04T09:00:00Z",
      failed: ["bad"],
      next_event_at: null,
    });
  });

  test("a run stops at a notification for the roles named, and gives the log since a seq", async () => {
    const { arm, register, put, post } = await gateway();
    const notify = (to) => [{ type: "notify", channel: "Mail", text: "hello", to }];
    await arm();
    await register(at("other", "PT1H", notify("ops")), at("mine", "PT2H", notify("default")));
    const answer = await put("/clock/run-until", {
      virtual_time: "P1D",
      stop_on_notification: ["default"],
      events_after: 2,
    });
    expect(answer).toMatchObject({ virtual_time: "2026-03-02T11:00:00Z", stopped: "notification", events_dropped: 0 });
    expect(answer.events[0].seq).toBe(3);
    expect(answer.events.at(-1)).toMatchObject({ seq: answer.last_seq, kind: "fired", fire: { number: 1 } });
    expect((await post("/notifications/take")).items).toMatchObject([{ source_id: "mine" }]);
  });

  test("a run that meets its real-time limit names the trigger that is still at work", async () => {
    const { arm, register, put } = await gateway();
    await arm();
    await register(at("stuck", "PT1H", [{ ...NOTE, tool: "hang" }]));
    const answer = await put("/clock/run-until", { virtual_time: "P1D", timeout_seconds: 0.05 });
    expect(answer).toMatchObject({ stopped: "timeout", busy: ["stuck"], settled: false });
  });

  test("a long run refuses clock writes, lets reads through, and ends when its connection drops", async () => {
    const { sim, url, arm, register, send } = await gateway();
    await arm();
    await register({ when: { type: "time", every: "PT1S" }, actions: [] });
    const drop = new AbortController();
    const body = JSON.stringify({ virtual_time: "P1000D" });
    fetch(`${url}/clock/run-until`, { method: "PUT", body, signal: drop.signal }).catch(() => {});
    await vi.waitUntil(() => sim.isRunning, 20_000);
    expect((await send("PUT", "/clock/advance", { virtual_time: "2100-01-01T00:00:00Z" })).status).toBe(409);
    expect((await send("GET", "/clock/time")).status).toBe(200);
    drop.abort();
    await vi.waitUntil(() => !sim.isRunning, 20_000);
  });

  test("a huge backlog does not stop other requests", async () => {
    const { arm, register, put, get, post } = await gateway();
    await arm();
    await register({ id: "tick", when: { type: "time", every: "PT0.001S" }, actions: [] });
    expect((await put("/clock/advance", { virtual_time: "2027-03-02T09:00:00Z" })).due).toEqual(["tick"]);
    expect((await get("/clock/next")).settled).toBe(false);
    expect(await post("/triggers/remove", { ids: ["tick"] })).toEqual({ ok: true, removed: ["tick"] });
  });
});
