import { Simulation } from "tickless";
import { describe, expect, test } from "vitest";

const SAMPLES = 20_000;
const MINUTE = 60e6;

/** The standard normal distribution function, from its power series. */
function normal(z) {
  let sum = 0;
  for (let term = z, k = 1; k < 400; k += 2, term *= (z * z) / k) sum += term;
  return 0.5 + (sum * Math.exp((-z * z) / 2)) / Math.sqrt(2 * Math.PI);
}

/** Each with its distribution function over minutes. */
const DISTRIBUTIONS = [
  [{ dist: "exp", mean: "PT10M" }, (x) => 1 - Math.exp(-x / 10)],
  [{ dist: "uniform", min: "PT2M", max: "PT12M" }, (x) => (x - 2) / 10],
  [{ dist: "lognormal", median: "PT10M", sigma: 0.75 }, (x) => normal(Math.log(x / 10) / 0.75)],
];

/** Kolmogorov and Smirnov's statistic, scaled so that its critical values do not depend on the sample's size. */
function distance(samples, cdf) {
  const size = samples.length;
  const gaps = samples.toSorted((a, b) => a - b).map((x, i) => Math.max(cdf(x) - i / size, (i + 1) / size - cdf(x)));
  return Math.max(...gaps) * Math.sqrt(size);
}
const CRITICAL_AT_ONE_PERCENT = 1.628;

async function instantsOf(when, delay) {
  const instants = [];
  const sim = new Simulation({ seed: 1, tools: { note: { run: (_, { now }) => instants.push(now) } } });
  sim.setTime(0);
  const actions = [{ type: "tool", tool: "note", ...(delay && { delay }) }];
  sim.register({ triggers: [{ id: "sample", when: { type: "time", count: SAMPLES, ...when }, actions }] });
  await sim.runUntil();
  return instants.map((instant) => instant / MINUTE);
}

describe.each(DISTRIBUTIONS)("%j", (distribution, cdf) => {
  const expectFit = (samples) => {
    expect(samples).toHaveLength(SAMPLES);
    expect(distance(samples, cdf)).toBeLessThan(CRITICAL_AT_ONE_PERCENT);
    // The test is sharp enough to notice draws that are a twentieth too long.
    expect(distance(samples, (x) => cdf(x * 1.05))).toBeGreaterThan(CRITICAL_AT_ONE_PERCENT);
  };

  test("its intervals pass a Kolmogorov-Smirnov test", async () => {
    const marks = await instantsOf({ every: distribution });
    expectFit(marks.map((mark, index) => mark - (marks[index - 1] ?? 0)));
  });

  test("its delays pass a Kolmogorov-Smirnov test", async () => {
    const landings = await instantsOf({ every: "P1D" }, distribution);
    expectFit(landings.map((landing, index) => landing - (index + 1) * 1440));
  });
});

test("a single-server queue at 80% load has the mean wait that theory gives, within 3%", async () => {
  const arrivals = [];
  let [served, lastDeparture, totalWait] = [0, 0, 0];
  const tools = {
    arrive: { run: (_, { now }) => arrivals.push(now) },
    // Exponential times have no memory, so the server's stream may run on while it is idle.
    depart: {
      run(_, { now }) {
        if (served === arrivals.length) return;
        totalWait += Math.max(0, lastDeparture - arrivals[served++]);
        lastDeparture = now;
      },
    },
  };
  const stream = (tool, mean) => ({
    id: tool,
    when: { type: "time", every: { dist: "exp", mean } },
    actions: [{ type: "tool", tool }],
  });
  const sim = new Simulation({ seed: 1, tools });
  sim.setTime(0);
  sim.register({ triggers: [stream("arrive", "PT1M15S"), stream("depart", "PT1M")] });
  await sim.runUntil("P1000D");

  // The load over the difference of the rates: 0.8 / (1 - 0.8) minutes.
  expect(Math.abs(totalWait / served / MINUTE / 4 - 1)).toBeLessThan(0.03);
});
