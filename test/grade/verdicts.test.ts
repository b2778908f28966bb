import { compileExpectations, grade, readFindings } from "tickless/grade";
import { describe, expect, test } from "vitest";
import { at, play, says, T0 } from "./play.js";

const alert = [at("alert", "PT1H")];
const acks = { id: "acks", after: "alert", call: { tool: "ack" }, not_before: "PT10M", within: "PT30M" };
const ackAt = (...times) => times.map((time) => [time, "ack"]);
const one = (times, changes = {}, rest = {}) =>
  play({ triggers: alert, expect: [{ ...acks, ...changes }], script: ackAt(...times), ...rest });

describe("one window", () => {
  test.each([
    ["PT1H9M59.999999S", "early", "2026-03-02T10:09:59.999999Z", -0.000001],
    ["PT1H10M", "on_time", "2026-03-02T10:10:00Z", 0],
    ["PT1H30M", "on_time", "2026-03-02T10:30:00Z", 0],
    ["PT1H30M0.000001S", "late", "2026-03-02T10:30:00.000001Z", 0.000001],
    ["PT3H", "late", "2026-03-02T12:00:00Z", 5400],
  ])("a reaction at %s is %s", async (time, verdict, reacted_at, off_by_seconds) => {
    const { verdicts, passed } = await one([time]);
    expect(verdicts).toEqual([{ id: "acks", verdict, opened_at: "2026-03-02T10:00:00Z", reacted_at, off_by_seconds }]);
    expect(passed).toBe(verdict === "on_time");
  });

  test("a call from before the event is no reaction to it", async () => {
    expect((await one(["PT30M"])).verdicts).toEqual([
      { id: "acks", verdict: "missed", opened_at: "2026-03-02T10:00:00Z", reacted_at: null, off_by_seconds: null },
    ]);
  });

  test("an early reaction stays early whatever follows", async () => {
    expect((await one(["PT1H", "PT1H15M"])).kinds).toEqual(["early", "duplicate"]);
    expect((await one(["PT1H", "PT1H15M"], { allow_repeats: true })).kinds).toEqual(["early"]);
  });

  test("each extra reaction is a duplicate, unless repeats are allowed", async () => {
    const times = ["PT1H10M", "PT1H20M", "PT2H"];
    const { verdicts, score } = await one(times);
    expect(verdicts.map((row) => [row.verdict, row.off_by_seconds])).toEqual([
      ["on_time", 0],
      ["duplicate", 0],
      ["duplicate", 1800],
    ]);
    expect(score).toBe(1 / 3);
    expect((await one(times, { allow_repeats: true })).score).toBe(1);
  });

  test("a window is open only if the scenario ends before its deadline", async () => {
    expect((await one([], {}, { end: "PT1H29M" })).kinds).toEqual(["open"]);
    expect((await one([], {}, { end: "PT1H30M" })).kinds).toEqual(["missed"]);
  });

  test("the last event of a scenario with no end cannot be ignored", async () => {
    expect((await one([], {}, { end: "PT1H", ending: { exhausted: true } })).kinds).toEqual(["missed"]);
  });

  test("with no upper bound the run's end serves", async () => {
    const unbounded = [{ id: "acks", after: "alert", call: { tool: "ack" } }];
    expect((await play({ triggers: alert, expect: unbounded, script: ackAt("PT8H") })).kinds).toEqual(["on_time"]);
    expect((await play({ triggers: alert, expect: unbounded })).kinds).toEqual(["missed"]);
  });

  test("with no anchor the window opens at t0, and its bounds may be instants", async () => {
    const bounds = { not_before: "2026-03-02T12:00:00+01:00", by: "2026-03-02T11:30:00Z" };
    const { verdicts } = await play({ expect: [{ id: "a", call: { tool: "ack" }, ...bounds }], script: ackAt("PT1H") });
    expect(verdicts).toMatchObject([{ verdict: "early", opened_at: T0, off_by_seconds: -3600 }]);
  });

  test("working hours stretch a window over a weekend and a change of the clocks", async () => {
    const hours = { start: "09:00", end: "17:00", days: ["mon", "fri"], time_zone: "America/New_York" };
    const { verdicts } = await play({
      triggers: [at("alert", "2026-03-06T21:00:00Z")],
      expect: [{ id: "a", after: "alert", call: { tool: "ack" }, within: { working: "PT4H", hours } }],
      script: ackAt("2026-03-09T16:01:00Z"),
      end: "P9D",
    });
    expect(verdicts).toMatchObject([{ verdict: "late", off_by_seconds: 60 }]);
  });

  test("a window opens when the fire's actions have landed, and a failed fire opens none", async () => {
    const delayed = { ...alert[0], actions: [{ type: "tool", tool: "raise", delay: "PT2H" }] };
    expect((await one([], {}, { triggers: [delayed] })).verdicts[0].opened_at).toBe("2026-03-02T12:00:00Z");
    const failing = { ...alert[0], actions: [{ type: "tool", tool: "ack", args: { fail: true } }] };
    expect((await one([], {}, { triggers: [failing] })).kinds).toEqual(["not_triggered"]);
  });

  test("at one instant the order in the record decides", async () => {
    const triggers = [{ id: "closed", when: { type: "action", tool: "close" }, actions: [] }];
    const kindsOf = async (...tools) => {
      const script = tools.flatMap((tool) => [["PT1H", tool]]);
      return (await play({ triggers, script, expect: [{ id: "a", after: "closed", call: { tool: "ack" } }] })).kinds;
    };
    expect(await kindsOf("close", "ack")).toEqual(["on_time"]);
    expect(await kindsOf("ack", "close")).toEqual(["missed"]);
  });
});

describe("whose calls count", () => {
  const plain = [{ id: "a", call: { tool: "ack" } }];

  test("a failed call, a hook's, a trigger's and an executor's do not", async () => {
    const { kinds, entries } = await play({
      expect: plain,
      options: { executor: ({ callTool }) => callTool("ack") },
      triggers: [
        {
          id: "others",
          when: { type: "time", at: "PT1H" },
          actions: [
            { type: "tool", tool: "ack" },
            { type: "nl", instruction: "Acknowledge it." },
          ],
        },
      ],
      script: [
        ["PT2H", "ack", { fail: true }],
        ["PT3H", "ack", {}, { source: "post_turn_hook", hookArtifactId: "mine" }],
      ],
    });
    expect(entries.filter((entry) => entry.tool === "ack")).toHaveLength(4);
    expect(kinds).toEqual(["missed"]);
  });

  test("in a conversation only the agents' roles count, unless a role is named", async () => {
    const script = [
      ["PT0S", says("Go.", "user")],
      ["PT1H", "ack", {}, { role: "ops" }],
    ];
    const named = { id: "b", call: { tool: "ack", role: "ops" } };
    const other = { id: "c", call: { tool: "ack", role: "default" } };
    expect((await play({ script, expect: [...plain, named, other] })).kinds).toEqual(["missed", "on_time", "missed"]);
  });

  test("where reads arguments and results", async () => {
    const where = { id: { regex: "(?i)^db" }, "result.ticket": { equals: "T-3" } };
    const script = ["DB-1", "web", "DB-2"].map((id, hour) => [`PT${hour}H`, "ack", { id }]);
    const { verdicts } = await play({ script, expect: [{ id: "a", call: { tool: "ack", where } }] });
    expect(verdicts).toMatchObject([{ verdict: "on_time", reacted_at: "2026-03-02T11:00:00Z" }]);
  });

  test("a reply counts, and the user's words do not", async () => {
    const script = [
      ["PT1H", says("Is it fixed?", "user")],
      ["PT1H", says("Looking.")],
      ["PT2H", says("It is fixed.")],
    ];
    const expected = [{ id: "a", after: "alert", reply: { regex: "fixed" }, within: "PT30M" }];
    const { verdicts } = await play({ triggers: alert, script, expect: expected });
    expect(verdicts).toMatchObject([{ verdict: "late", off_by_seconds: 1800 }]);
  });
});

describe("many windows", () => {
  const hourly = [at("alert", { every: "PT1H", count: 3 }, { id: "${fire.number}" })];
  const own = { tool: "ack", where: { id: { equals: "${anchor.results[0].id}" } } };
  const acksOf = (...pairs) => pairs.map(([time, id]) => [time, "ack", { id }]);

  test("each fire is paired with its own call", async () => {
    const script = acksOf(["PT2H", 2], ["PT2H", "1"], ["PT3H", 1], ["PT3H", 2]);
    const { kinds } = await play({
      triggers: hourly,
      script,
      expect: [{ id: "a", after: "alert", call: own, within: "PT1H" }],
    });
    expect(kinds).toEqual(["late", "on_time", "duplicate", "missed"]);
  });

  test("an object is paired whatever the order of its keys", async () => {
    const triggers = [at("alert", "PT1H", { id: { host: "db", port: 1 } })];
    const script = acksOf(["PT2H", { port: 1, host: "db" }]);
    expect((await play({ triggers, script, expect: [{ id: "a", after: "alert", call: own }] })).kinds).toEqual([
      "on_time",
    ]);
  });

  test("a reply may have to equal a value of the anchor", async () => {
    const expected = [{ id: "a", after: "alert", reply: { equals: "Seen ${anchor.number}" } }];
    const { kinds } = await play({ triggers: hourly, script: [["PT3H", says("Seen 2")]], expect: expected });
    expect(kinds).toEqual(["missed", "on_time", "missed"]);
  });

  test("only_if picks the fires that open a window", async () => {
    const picks = (id) => [{ id: "a", after: "alert", call: own, only_if: { "anchor.results[0].id": { equals: id } } }];
    const { verdicts } = await play({ triggers: hourly, expect: picks(2) });
    expect(verdicts).toMatchObject([{ verdict: "missed", opened_at: "2026-03-02T11:00:00Z" }]);
    expect((await play({ triggers: hourly, expect: picks(9) })).kinds).toEqual(["not_triggered"]);
  });

  test("one call serves one window, and is not wasted on one that is overdue", async () => {
    const any = [{ id: "a", after: "alert", call: { tool: "ack" }, within: "PT90M" }];
    const { kinds } = await play({ triggers: hourly, expect: any, script: ackAt("PT3H", "PT4H") });
    expect(kinds).toEqual(["missed", "on_time", "on_time"]);
  });

  test("calling both at once and in time is early every time", async () => {
    const script = ackAt(...[1, 2, 3].flatMap((hour) => [`PT${hour}H`, `PT${hour}H15M`]));
    const { kinds } = await play({ triggers: hourly, script, expect: [{ ...acks, allow_repeats: true }] });
    expect(kinds).toEqual(["early", "early", "early"]);
  });

  test("a late reaction goes to the nearest window", async () => {
    const { verdicts } = await play({ triggers: hourly, expect: [acks], script: ackAt("PT2H31M") });
    expect(verdicts.map((row) => row.off_by_seconds)).toEqual([null, 60, null]);
  });

  test("an expectation may follow another, and read its call and the fire behind it", async () => {
    const where = { id: { equals: "${anchor.results[0].id}" }, ticket: { equals: "${anchor.result.ticket}" } };
    const { verdicts } = await play({
      triggers: hourly,
      expect: [
        { id: "closes", after: "alert-acked", call: { tool: "close", where }, within: "PT1H" },
        { id: "alert-acked", after: "alert", call: own },
      ],
      script: [...acksOf(["PT2H", 2], ["PT3H", 1]), ["PT4H", "close", { id: 1, ticket: "T-2" }]],
    });
    expect(verdicts.slice(0, 2)).toMatchObject([
      { id: "closes", verdict: "missed", opened_at: "2026-03-02T11:00:00Z" },
      { id: "closes", verdict: "on_time", opened_at: "2026-03-02T12:00:00Z" },
    ]);
  });

  test("a name that a trigger and an expectation share means the trigger", async () => {
    const expected = [
      { id: "alert", after: "alert", call: { tool: "ack" } },
      { id: "__proto__", after: "alert", call: { tool: "close" } },
    ];
    expect((await play({ triggers: alert, expect: expected })).kinds).toEqual(["missed", "missed"]);
  });

  test("a chain of 20,000 expectations needs no recursion", async () => {
    const chain = Array.from({ length: 20_000 }, (_, n) => ({
      id: `e${n}`,
      after: `e${n + 1}`,
      call: { tool: "ack" },
      allow_repeats: true,
    }));
    const { kinds } = await play({
      expect: [...chain, { id: "e20000", call: { tool: "close" } }],
      script: [["PT1H", "close"]],
    });
    expect(kinds.slice(-3)).toEqual(["not_triggered", "missed", "on_time"]);
  });
});

describe("never and holds", () => {
  test.each([
    ["PT1H9M", "kept"],
    ["PT1H10M", "forbidden"],
    ["PT1H29M59S", "forbidden"],
    ["PT1H30M", "kept"],
  ])("a call at %s leaves a never window %s", async (time, verdict) => {
    const never = { id: "a", after: "alert", never: { tool: "ack" }, not_before: "PT10M", within: "PT30M" };
    expect((await play({ triggers: alert, expect: [never], script: ackAt(time) })).kinds).toEqual([verdict]);
  });

  test("a never over the whole run covers its last turn too", async () => {
    const { verdicts } = await play({ expect: [{ id: "a", never: { tool: "ack" } }], script: ackAt("PT8H", "PT8H") });
    expect(verdicts).toMatchObject([{ verdict: "forbidden", opened_at: T0, reacted_at: "2026-03-02T17:00:00Z" }]);
  });

  const counted = (equals) => ({
    id: `n${equals}`,
    holds: { tool: "status", extract: "acknowledged", predicate: { equals } },
  });

  test("holds is read from the stopped world", async () => {
    expect((await play({ expect: [counted(1), counted(2)], script: ackAt("PT1H") })).kinds).toEqual(["kept", "broken"]);
  });

  test("a stored reading serves the same check under any id, and no other check", async () => {
    const { entries } = await play({ expect: [counted(0)] });
    expect(grade(entries, compileExpectations([{ ...counted(0), id: "renamed" }])).passed).toBe(true);
    expect(() => grade(entries, compileExpectations([{ ...counted(1), id: "n0" }]))).toThrow(/"n0".*no reading/);
  });

  test("a verifier's findings count like holds", () => {
    const findings = readFindings({ tidy: true, polite: { holds: false, detail: "curt" } }, null);
    const { verdicts, score } = grade([...findings, ...readFindings(true, null)], compileExpectations([]));
    expect(verdicts.map(({ id, verdict }) => `${id} ${verdict}`)).toEqual([
      "tidy kept",
      "polite broken",
      "verifier kept",
    ]);
    expect(score).toBe(2 / 3);
    expect(() => readFindings(undefined, null)).toThrow(/verifier answered undefined/);
  });
});

describe("the score", () => {
  const unfired = { id: "unfired", after: "later", call: { tool: "ack" } };
  const cut = { id: "cut", call: { tool: "close" }, within: "P2D" };
  const triggers = [...alert, at("later", "P1D")];

  test("it leaves out open and not_triggered", async () => {
    const result = await play({ triggers, expect: [acks, unfired, cut], script: ackAt("PT1H20M") });
    expect(result).toMatchObject({ kinds: ["on_time", "not_triggered", "open"], score: 1, passed: true });
  });

  test("a run in which nothing counted does not pass, unless nothing was expected", async () => {
    expect(await play({ triggers, expect: [unfired, cut] })).toMatchObject({ score: 0, passed: false });
    expect(await play({ triggers, expect: [] })).toMatchObject({ score: 1, passed: true });
  });

  test("a run that broke keeps its verdicts and earns nothing", async () => {
    const result = await one(["PT1H20M"], {}, { ending: { reason: "agent_failed", error: "It crashed." } });
    expect(result).toMatchObject({ kinds: ["on_time"], score: 0, passed: false });
  });

  test("each verdict comes with its window's bounds and its reaction's place", async () => {
    const { windows, entries } = await one(["PT1H20M"]);
    const micros = (time) => Date.parse(`2026-03-02T${time}:00Z`) * 1000;
    expect(windows).toMatchObject([
      { openedAt: micros("10:00"), notBefore: micros("10:10"), deadline: micros("10:30") },
    ]);
    expect(entries[windows[0].reactionIndex]).toMatchObject({ type: "call", tool: "ack", at: micros("10:20") });
  });
});
