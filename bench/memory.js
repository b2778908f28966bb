// What a trigger costs in memory, and that firing costs none.
import { Simulation } from "tickless";
import { liveBytes, printTable } from "./support/measure.js";
import { asTriggers, makeTimers, spanMs, T0 } from "./support/workload.js";

const COUNT = 100_000;
const timers = makeTimers(COUNT);
let fires = 0;

/** The triggers' JSON lives only in this call, so it is not counted. */
function world(makeTriggers) {
  const sim = new Simulation({ tools: { tick: { run: () => void fires++ } } });
  sim.setTime(T0);
  sim.register({ triggers: makeTriggers() });
  return sim;
}

const kept = [];
function bytesEach(makeTriggers) {
  const before = liveBytes();
  kept.push(world(makeTriggers));
  return (liveBytes() - before) / COUNT;
}

const withOwnArguments = (trigger, index) => ({
  ...trigger,
  actions: [{ type: "tool", tool: "tick", args: { index } }],
});

printTable("Bytes a trigger, at 100,000", [
  { triggers: "one action between them", bytes: bytesEach(() => asTriggers(timers)) },
  { triggers: "each with its own arguments", bytes: bytesEach(() => asTriggers(timers).map(withOwnArguments)) },
]);

kept.length = 1;
const rows = [];
for (let stretch = 0; stretch < 5; stretch++) {
  await kept[0].runFor(spanMs(timers, 10_000_000) * 1000);
  rows.push({ "millions of fires": fires / 1e6, "MB in use": liveBytes() / 1e6 });
}
printTable("Memory over a long run", rows);
