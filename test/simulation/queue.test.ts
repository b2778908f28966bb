// The queue changes its layout with the number and the spread of its waits. Sorting them all is the reference.
import seedrandom from "seedrandom";
import { Simulation } from "tickless";
import { expect, test } from "vitest";

const periodsOf = {
  "spread evenly": (random) => 1e6 + Math.floor(random() * 59e6),
  "with many ties": (random) => 1e7 * (1 + Math.floor(random() * 4)),
  "from seconds to months": (random) => Math.floor(1e6 * 10 ** (random() * 7)),
  "in bursts far apart": (random) => 3e7 + Math.floor(random() * 50),
};

test.each(Object.keys(periodsOf).flatMap((shape) => [40, 700].map((size) => [size, shape])))(
  "%i recurrences %s fire in exact order through runs, jumps, churn and re-arms",
  async (size, shape) => {
    const random = seedrandom.alea(`${size} ${shape}`);
    const fired = [];
    const sim = new Simulation({ tools: { note: { run: (_, { triggerId }) => fired.push(triggerId) } } });
    const live = new Map();
    let serial = 0;
    const add = (count) => {
      const triggers = Array.from({ length: count }, () => {
        const [id, period] = [`t${serial++}`, periodsOf[shape](random)];
        const mark = sim.now + period;
        live.set(id, { period, mark, first: mark - sim.t0 });
        return {
          id,
          when: { type: "time", at: `PT${(mark - sim.t0) / 1e6}S`, every: `PT${period / 1e6}S` },
          actions: [{ type: "tool", tool: "note" }],
        };
      });
      sim.register({ triggers });
    };

    sim.setTime("1969-12-31T23:50:00Z");
    add(size);
    for (let round = 0; round < 40; round++) {
      const end = sim.now + Math.floor(random() * 9e7);
      const due = [];
      for (const [id, wait] of live) for (; wait.mark <= end; wait.mark += wait.period) due.push({ id, at: wait.mark });
      const expected = due.sort((a, b) => a.at - b.at).map(({ id }) => id);
      if (round % 3 === 0) expect(sim.advance(end).due).toEqual([...new Set(expected)]);
      await sim.runUntil(end);
      expect(fired.splice(0)).toEqual(expected);
      expect(sim.nextEventAt).toBe(Math.min(...[...live.values()].map(({ mark }) => mark)));

      const leaving = [...live.keys()].filter((_, index) => (round === 20 ? index > 2 : index > 0 && random() < 0.1));
      for (const id of sim.remove(leaving).removed) live.delete(id);
      if (round < 20 || round > 24) add(size - live.size);
      if (round % 13 !== 12) continue;
      sim.setTime(sim.now + (round === 12 ? -1e12 : 1e13));
      for (const wait of live.values()) wait.mark = sim.t0 + wait.first;
    }
  },
);
