// Sizes at which a cost of the square of the input would run into the test's time limit.
import seedrandom from "seedrandom";
import { expect, test } from "vitest";
import { NEW_YORK, noting, onCall, pause, slowTool, world } from "../support/world.js";

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

test("each of many small jumps over a backlog names only what it reached", async () => {
  const { sim, notes } = world({ triggers: many(30_000, (index) => noting(`t${index}`, { at: `PT${index + 1}S` })) });
  const due = many(30_000, () => sim.advance(sim.now + 1e6).due.join());
  expect(due).toEqual(sim.triggerIds());
  await sim.settled();
  expect(notes).toHaveLength(30_000);
});

test("due stays exact while a backlog drains, triggers come and go, and the clock is re-armed", async () => {
  const random = seedrandom.alea("backlog");
  const slow = slowTool();
  const every = () => `PT${1 + Math.floor(random() * 300)}S`;
  const { sim } = world({
    tools: { slow },
    triggers: many(60, (index) => noting(`t${index}`, { every: every() }, { tool: "slow" })),
  });
  for (let round = 0; round < 600; round++) {
    const to = sim.now + Math.floor(random() * 4) * 1e6;
    const marks = sim.triggerIds().map((id) => ({ id, at: Date.parse(sim.trigger(id).next_mark) * 1000 }));
    const reached = marks.filter(({ at }) => at <= to).sort((left, right) => left.at - right.at);
    expect(sim.advance(to).due).toEqual(reached.map(({ id }) => id));
    if (round % 7 === 0) sim.remove([sim.triggerIds()[Math.floor(random() * 40)]]);
    if (round % 7 === 3) sim.register({ triggers: [noting(`r${round}`, { every: every() }, { tool: "slow" })] });
    if (round % 150 === 149) sim.setTime(sim.now - 1e8);
    for (let answers = round % 100 === 99 ? 200 : round % 2; answers > 0; answers--) {
      slow.calls.shift()?.resolve();
      await pause();
    }
  }
});

test("an opening that is stuck in a backlog is judged afresh by every jump", async () => {
  const { sim } = world({
    tools: { slow: slowTool() },
    registration: { executor: { role: "desk", hours: NEW_YORK } },
    triggers: [
      { id: "ask", when: { type: "time", at: "PT0S" }, actions: [{ type: "nl", instruction: "Go." }] },
      noting("stuck", { at: "PT0S" }, { tool: "slow" }),
    ],
  });
  await pause();
  expect(sim.advance("2026-03-02T15:00:00Z").due).toEqual(["ask"]);
  for (let jump = 0; jump < 100; jump++) sim.advance(sim.now + 1);
  sim.advance("2026-03-02T23:00:00Z");
  expect(sim.trigger("ask").resumes_at).toBe("2026-03-03T14:00:00Z");
});

test("many calls may be held by a barrier, and many may wait for the world to settle", async () => {
  let done = 0;
  const when = onCall("send", { repeat: true });
  const { sim } = world({
    tools: { note: { run: async () => ++done } },
    triggers: [{ ...noting("a", when), barrier: { at: "provoking_call" } }],
  });
  const held = many(30_000, (index) => sim.callTool("send").then(() => done > index));
  const settled = many(30_000, () => sim.settled().then(() => done === 30_000));
  expect(await Promise.all([...held, ...settled])).not.toContain(false);
});

test("the status of a trigger with many open deadlines may be read after each call", async () => {
  const { sim } = world({
    triggers: [noting("a", onCall("send", { repeat: true })), noting("b", { after: "a", offset: "P1D", each: true })],
  });
  const statuses = new Set();
  for (let call = 0; call < 50_000; call++) {
    await sim.callTool("send");
    statuses.add(sim.triggerStatus("b"));
  }
  sim.advance("2026-03-03T09:00:00Z");
  expect([...statuses, sim.triggerStatus("b")]).toEqual(["armed", "firing"]);
  sim.close();
});
