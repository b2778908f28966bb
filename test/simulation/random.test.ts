import seedrandom from "seedrandom";
import { namedRandom } from "tickless";
import { expect, test } from "vitest";
import { noting, world } from "../support/world.js";

test("a stream is exactly seedrandom's alea", () => {
  for (const seed of [0, 1, 11, -7]) {
    const draws = (next) => Array.from({ length: 5000 }, () => next());
    expect(draws(namedRandom(seed)("mail"))).toEqual(draws(seedrandom.alea(`${seed}:name:mail`)));
  }
});

// Stored runs depend on these.
test("the first draws of each distribution never change", async () => {
  const { sim, notes } = world({
    seed: 7,
    triggers: [
      noting("exp", { every: { dist: "exp", mean: "PT1H" }, count: 2 }),
      noting("uniform", { every: { dist: "uniform", min: "PT1H", max: "PT2H" }, seed: 1, count: 2 }),
      noting("lognormal", { every: { dist: "lognormal", median: "PT1H", sigma: 0.5 }, count: 2 }),
      noting("delay", { at: "PT0S" }, { delay: { dist: "exp", mean: "PT1H" } }),
    ],
  });
  await sim.runUntil();
  expect(notes).toMatchInlineSnapshot(`
    [
      "exp 03-02T09:01:23.984067",
      "delay 03-02T09:15:05.713536",
      "uniform 03-02T10:02:22.340791",
      "lognormal 03-02T10:20:04.389895",
      "exp 03-02T10:53:51.135288",
      "lognormal 03-02T10:54:11.168709",
      "uniform 03-02T11:46:23.878597",
    ]
  `);
});

test("equal seeds give equal draws, and the run's seed changes them", async () => {
  const marks = (seed) => {
    const triggers = ["a", "b"].map((id) => noting(id, { every: { dist: "exp", mean: "PT1H" }, seed: 3 }));
    return world({ seed, triggers })
      .sim.state()
      .triggers.map((row) => row.next_mark);
  };
  expect(marks(1)[0]).toBe(marks(1)[1]);
  expect(marks(1)[0]).not.toBe(marks(11)[0]);
});
