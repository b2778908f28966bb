// Each case is a script, with what AgentEnv's own engine answered at each step.
import { readFileSync } from "node:fs";
import { formatInstant, InputError, Simulation } from "tickless";
import { instantSchema, parseWith, rateSchema } from "tickless/spec";
import { describe, expect, test } from "vitest";
import { StandInTime } from "../../src/testing/stand-in-time.js";

const read = (file) =>
  readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

function stage() {
  const effects = [];
  const store = new Map();
  const realTime = new StandInTime();
  const stamp = (now) => (now === null ? null : formatInstant(now));
  let serial = 0;
  const behaviours = {
    note: () => ({ ok: true, id: `r${++serial}` }),
    send: () => behaviours.note(),
    broken() {
      throw new Error("broken");
    },
    put({ key, value }) {
      store.set(key, value);
      return { ok: true };
    },
  };
  const tools = { get: { readOnly: true, run: ({ key }) => ({ value: store.get(key) ?? null }) } };
  for (const [tool, behave] of Object.entries(behaviours)) {
    tools[tool] = {
      run(args, { now, triggerId }) {
        if (triggerId !== null && "by" in args) effects.push({ trigger: triggerId, tool, args, at: stamp(now) });
        return behave(args);
      },
    };
  }
  const remoteExecutor = ({ triggerId, executor, now }) =>
    effects.push({ trigger: triggerId, executor, at: stamp(now) });
  const sim = new Simulation({ tools, realTime, remoteExecutor });

  // On the wire an instant is text, and the rate is 1 unless it is given.
  const instant = (body) => parseWith(instantSchema, body.virtual_time);
  const rate = (body, schema) => parseWith(schema, body.virtual_seconds_per_real_second);
  const operations = {
    set_time: (body) => sim.setTime(instant(body), { rate: rate(body, rateSchema.default(1)) }),
    set_rate: (body) => sim.setRate(body.virtual_seconds_per_real_second),
    advance: (body) => sim.advance(instant(body)),
    clear_clock: () => sim.clearClock(),
    register: (body) => sim.register(JSON.parse(JSON.stringify(body).replaceAll("EXECUTOR_URL", "http://127.0.0.1"))),
    remove: (body) => sim.remove(body.ids),
    clear_triggers: () => sim.clearTriggers(),
    call: (body, role) => sim.callTool(body.tool_name, body.arguments, { role }),
    tick: (body) => realTime.tick(body.seconds * 1000),
  };

  return async ({ op, body, role }) => {
    const seen = { ok: true };
    try {
      const answer = await operations[op](body, role);
      if (op === "advance") seen.due = answer.due.toSorted();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      seen.ok = false;
    }
    await sim.settled();
    sim.enableTools("*", "*");
    const { triggers, next_event_at } = sim.state();
    return {
      ...seen,
      virtual_time: stamp(sim.now),
      t0: stamp(sim.t0),
      next_event_at,
      triggers: Object.fromEntries(triggers.map((row) => [row.id, row])),
      effects: effects.splice(0).sort((a, b) => a.trigger.localeCompare(b.trigger)),
    };
  };
}

function comparable(seen) {
  const rows = Object.entries(seen.triggers).map(([id, row]) => {
    const { status, fire_count, failure_count, pending, waiting, resumes_at } = row;
    // AgentEnv's mark is stale at other times.
    const next_mark = status === "armed" && seen.t0 !== null ? row.next_mark : null;
    return { id, status, fire_count, failure_count, pending, waiting, resumes_at, next_mark };
  });
  return { ...seen, triggers: rows.sort((a, b) => a.id.localeCompare(b.id)) };
}

async function play({ steps }) {
  const perform = stage();
  for (const [index, step] of steps.entries()) {
    expect(comparable(await perform(step)), `step ${index}, ${step.op}`).toEqual(comparable(step.expect));
  }
}

describe("the named cases", () => {
  test.each(read(new URL("../fixtures/agentenv-cases.jsonl", import.meta.url)))("$about", play);
});

const reference = process.env.TICKLESS_REFERENCE;
if (reference) {
  describe("the random cases", () => {
    test.each(read(`${reference}/conformance/random.jsonl`))("$name", play);
  });
}
