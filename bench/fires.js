// Trigger throughput against the JavaScript peers.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { contenders } from "./support/contenders.js";
import { median, printTable } from "./support/measure.js";

const SIZES = [10, 1000, 100_000];
const ROUNDS = 3;
const script = fileURLToPath(new URL("support/time-contender.js", import.meta.url));

const names = Object.keys(contenders);
const rates = new Map();
for (const size of SIZES) {
  const samples = new Map(names.map((name) => [name, []]));
  // The contenders take turns, so that a slow spell of the machine falls on all of them.
  for (let round = 0; round < ROUNDS; round++) {
    for (const name of names) {
      samples.get(name).push(JSON.parse(execFileSync(process.execPath, ["--no-warnings", script, name, size])));
    }
  }
  rates.set(size, Object.fromEntries(names.map((name) => [name, median(samples.get(name))])));
}

const row = (label, figure) => ({
  "": label,
  ...Object.fromEntries(SIZES.map((size) => [`${size.toLocaleString("en-US")} triggers`, figure(rates.get(size))])),
});
const times = (ratio) => `${ratio.toFixed(1)}x`;

printTable("Millions of fires a second", [
  ...names.map((name) => row(name, (rate) => rate[name] / 1e6)),
  row("against fake-timers", (rate) => times(rate.tickless / rate["@sinonjs/fake-timers"])),
  row("against the fastest peer", (rate) => times(rate.tickless / Math.max(rate.simjs, rate["node:test"]))),
]);
