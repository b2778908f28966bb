import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { formatInstant, Simulation } from "tickless";
import { fromSnapshot, toSnapshot } from "tickless/spec";
import { expect, test } from "vitest";
import { busyWorld, deskTools, futureOf } from "../fixtures/desk-world.js";
import { noting, pause, slowTool, world } from "../support/world.js";

const throughJson = (value) => JSON.parse(JSON.stringify(value));
const options = { tools: deskTools, executor() {} };
const stored = (name) => JSON.parse(readFileSync(new URL(`../fixtures/stored/${name}`, import.meta.url), "utf8"));

test("a snapshot has the same future in another process", async () => {
  const sim = await busyWorld(Simulation);
  const script = `
    import { readFileSync } from "node:fs";
    import { Simulation } from "tickless";
    import { deskTools, futureOf } from "./test/fixtures/desk-world.js";
    const sim = Simulation.restore(JSON.parse(readFileSync(0, "utf8")), { tools: deskTools, executor() {} });
    console.log(JSON.stringify(await futureOf(sim)));`;
  const printed = execFileSync(process.execPath, ["--input-type=module", "-e", script], {
    input: JSON.stringify(sim.snapshot()),
  });
  expect(JSON.parse(printed)).toEqual(await futureOf(sim));
});

test("a fork has the same future, takes its world along, and leaves its parent alone", async () => {
  const sim = await busyWorld(Simulation);
  const before = sim.snapshot();
  const future = await futureOf(sim.fork());
  expect(sim.snapshot()).toEqual(before);
  expect(await futureOf(sim)).toEqual(future);
});

test("a fork and a snapshot keep a long log while the parent writes on", async () => {
  const { sim } = world({ triggers: [noting("a", { every: "PT1S" })] });
  await sim.runUntil("PT3H");
  const before = sim.state();
  const copies = [sim.fork(), Simulation.restore(throughJson(sim.snapshot()), { tools: { note: { run() {} } } })];
  await sim.runUntil("PT4H");
  const soon = sim.state();
  await sim.runUntil("PT9H");
  for (const copy of copies) {
    expect(copy.state()).toEqual(before);
    await copy.runUntil("PT4H");
    expect(copy.state()).toEqual(soon);
  }
});

test("the stored snapshot of format 1 opens whole, and has the future that it had", async () => {
  const sim = Simulation.restore(stored("snapshot-1.json"), options);
  expect(await futureOf(sim)).toEqual(stored("snapshot-1-future.json"));
});

test("a running clock resumes from the saved instant", () => {
  const { sim, realTime } = world();
  sim.setRate(60);
  realTime.tick(1000);
  const snapshot = sim.snapshot();
  realTime.tick(99_000);
  const restored = Simulation.restore(snapshot, { realTime });
  realTime.tick(1000);
  expect(formatInstant(restored.now)).toBe("2026-03-02T09:02:00Z");
});

test("an unsettled simulation says so", async () => {
  const slow = slowTool();
  const { sim } = world({ tools: { slow }, triggers: [noting("a", { at: "PT0S" }, { tool: "slow" })] });
  await pause();
  for (const save of [sim.snapshot, sim.fork]) expect(() => save.call(sim)).toThrow("has not settled");
});

test("a store may reorder a snapshot's keys", async () => {
  const sim = await busyWorld(Simulation);
  const reversed = (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
  expect(Simulation.restore(JSON.parse(JSON.stringify(sim.snapshot(), reversed)), options).state()).toEqual(
    sim.state(),
  );
});

test.each([
  ["a changed number", (snapshot) => void snapshot.state.kernel.clock.now++, "damaged"],
  ["a lost trigger", (snapshot) => void snapshot.state.kernel.triggers.pop(), "damaged"],
  ["a newer format", (snapshot) => ({ ...snapshot, version: 2, more: 1 }), "version 2, newer than version 1"],
  ["some other JSON", () => ({ triggers: [] }), 'format: expected "tickless-snapshot"'],
])("a snapshot with %s is refused, and the running state stays", async (_, damage, message) => {
  const sim = await busyWorld(Simulation);
  const snapshot = sim.snapshot();
  await sim.runFor("PT1H");
  const before = sim.snapshot();
  expect(() => sim.load(damage(snapshot) ?? snapshot)).toThrow(message);
  expect(sim.snapshot()).toEqual(before);
});

test("a restore that would lose the world's saved state, or lacks its tools, is refused", async () => {
  const snapshot = (await busyWorld(Simulation)).snapshot();
  const forgetful = (context) => deskTools({ ...context, persist() {} });
  expect(() => Simulation.restore(snapshot, { ...options, tools: forgetful })).toThrow("persist");
  expect(() =>
    Simulation.restore(world({ triggers: [noting("a", { at: "PT1H" })] }).sim.snapshot(), { tools: {} }),
  ).toThrow('no tool "note"');
});

test.each([
  ["a clock that is text", ({ clock }) => Object.assign(clock, { now: "noon" }), "kernel.clock.now"],
  ["no mailbox", (kernel) => Object.assign(kernel, { mailbox: null }), "kernel.mailbox"],
  ["one trigger twice", ({ triggers }) => triggers.push(triggers[0]), "does not fit"],
  ["a fire past its last action", ({ triggers }) => triggers.find(({ fire }) => fire).fire.index++, "does not fit"],
])("a snapshot with %s is refused though its checksum is right", async (_, damage, message) => {
  const { sim } = world({ triggers: [noting("a", { at: "PT0S" }, { delay: "PT1H" })] });
  await sim.settled();
  const before = sim.snapshot();
  const saved = fromSnapshot(before);
  damage(saved.kernel);
  expect(() => sim.load(toSnapshot(saved))).toThrow(message);
  expect(sim.snapshot()).toEqual(before);
});

test("a snapshot whose triggers alone would pass 256 MiB is refused, and a fork is not", () => {
  const { sim } = world();
  const text = "x".repeat(2 ** 20);
  sim.register({ triggers: Array.from({ length: 256 }, () => noting(undefined, { at: "PT1H" }, { args: { text } })) });
  expect(() => sim.snapshot()).toThrow("limit of 256 MiB");
  expect(sim.fork().triggerIds()).toHaveLength(256);
});
