// Zoned triggers against fixed intervals with the same marks a day. Each run starts in the same year.
import { Simulation } from "../dist/runtime/index.js";
import { median, printTable } from "./support/measure.js";

const FIRES = 500_000;
const ROUNDS = 5;
const time_zone = "America/New_York";
const hours = { start: "09:00", end: "17:00", days: ["mon", "tue", "wed", "thu", "fri"], time_zone };

const minuteOf = (index) => (index * 619) % 1440;
const clockFace = (minute) => new Date(minute * 60_000).toISOString().slice(11, 16);

const FORMS = {
  fixed: (index) => ({ at: `PT${minuteOf(index)}M`, every: "P1D" }),
  daily: (index) => ({ every: { daily: clockFace(minuteOf(index)), time_zone } }),
  // Five sevenths of eight hours is about a day's worth of working time.
  hours: (index) => ({ every: `PT${310 + (index % 60)}M`, hours }),
};

async function firesPerMicrosecond(form, size) {
  let fires = 0;
  const sim = new Simulation({ tools: { count: { run: () => ++fires } } });
  sim.setTime("2026-03-02T00:00:00Z");
  const actions = [{ type: "tool", tool: "count" }];
  const triggers = Array.from({ length: size }, (_, index) => ({ when: { type: "time", ...form(index) }, actions }));
  sim.register({ triggers });
  const start = process.cpuUsage();
  await sim.runUntil(`P${FIRES / size}D`);
  const { user, system } = process.cpuUsage(start);
  return fires / (user + system);
}

const rows = [];
for (const size of [10, 1000, 100_000]) {
  const speeds = { fixed: [], daily: [], hours: [] };
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, form] of Object.entries(FORMS)) speeds[name].push(await firesPerMicrosecond(form, size));
  }
  const fixed = median(speeds.fixed);
  const beside = (speed) => `${speed.toFixed(1)} (${(speed / fixed).toFixed(2)}x)`;
  const [daily, working] = [speeds.daily, speeds.hours].map((all) => beside(median(all)));
  rows.push({ triggers: size, fixed: fixed.toFixed(1), "daily, zoned": daily, "working hours": working });
}
printTable("Calendar triggers, in millions of fires a second of processor time", rows);
