import seedrandom from "seedrandom";

export const T0 = "2026-03-02T09:00:00Z";

/** Recurring timers with periods of 1 to 60 s, in whole milliseconds. Every other one is exponential. */
export function makeTimers(count, seed = 0) {
  const random = seedrandom.alea(`workload ${seed}`);
  return Array.from({ length: count }, (_, index) => ({
    periodMs: 1000 + Math.floor(random() * 59_001),
    random: index % 2 === 1,
  }));
}

/** How long the timers take to fire this many times between them. */
export function spanMs(timers, fires) {
  return Math.ceil(fires / timers.reduce((perMs, { periodMs }) => perMs + 1 / periodMs, 0));
}

export function asTriggers(timers) {
  return timers.map(({ periodMs, random }, index) => {
    const period = `PT${periodMs / 1000}S`;
    return {
      id: `timer-${index}`,
      when: { type: "time", every: random ? { dist: "exp", mean: period } : period },
      actions: [{ type: "tool", tool: "tick" }],
    };
  });
}
