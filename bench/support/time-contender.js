// Times one contender at one size, in a process of its own, and prints its median of fires a second.
import { Bench } from "tinybench";
import { contenders } from "./contenders.js";
import { makeTimers } from "./workload.js";

const FIRES_A_SAMPLE = 200_000;

const [name, size] = process.argv.slice(2);
let fires = 0;
let samples = 0;
const run = await contenders[name](makeTimers(Number(size)), FIRES_A_SAMPLE, () => {
  fires += 1;
});

const bench = new Bench({ time: 600, iterations: 5, warmupTime: 300, warmupIterations: 3, throws: true });
bench.add(name, async () => {
  await run();
  samples += 1;
});
const [task] = await bench.run();
console.log(JSON.stringify((fires / samples / task.result.latency.p50) * 1000));
