// `node bench/soak.js [SECONDS]` keeps one gateway busy with concurrent clients: five minutes by default.
// It fails if a fire is lost or doubled, or if memory grows.
import assert from "node:assert/strict";
import { once } from "node:events";
import { get } from "node:http";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { mcpClient, startGateway } from "./support/gateway.js";
import { median, printTable } from "./support/measure.js";

const seconds = Number(process.argv[2] ?? 300);
assert(seconds >= 1 && seconds <= 3600, "The duration is in seconds, from 1 to 3600");

const RATE = 300;
const PERIODS = [1, 2, 3, 5, 7, 11, 13, 60];
const SAMPLES = 10;
/** In a shorter soak the log's tail is still filling, so memory is shown but not judged. */
const LEVELLING_SECONDS = 150;
/** The log's kept tail moves between two sizes, and is worth a few MiB. */
const ALLOWED_GROWTH_MIB = 8;

const gateway = await startGateway();
const { url, send, call } = gateway;
const actions = [{ type: "tool", tool: "count", args: { number: "${fire.number}" } }];
await send("POST", "/triggers/register", {
  triggers: [
    ...PERIODS.map((period) => ({ id: `every-${period}`, when: { type: "time", every: `PT${period}S` }, actions })),
    { id: "pinged", when: { type: "action", tool: "ping", repeat: true }, actions },
  ],
});

const linesOf = (response) => createInterface({ input: Readable.fromWeb(response.body) }).on("error", () => {});
const stream = { lastSeq: 0, faults: 0 };
linesOf(await fetch(`${url}/triggers/events`)).on("line", (line) => {
  if (!line.startsWith("id: ")) return;
  if (Number(line.slice(4)) !== stream.lastSeq + 1) stream.faults += 1;
  stream.lastSeq = Number(line.slice(4));
});
// This reader never reads.
const [stalled] = await once(get(`${url}/triggers/events`), "response");

await send("PUT", "/clock/set-time", { virtual_time: "2026-03-02T09:00:00Z", virtual_seconds_per_real_second: RATE });

const end = performance.now() + seconds * 1000;
let pings = 0;
let rounds = 0;
async function repeat(pauseMs, work) {
  for (; performance.now() < end; rounds++) {
    await work();
    await sleep(pauseMs);
  }
}
const ping = (perform) => async () => {
  await perform();
  pings += 1;
};

const client = await mcpClient(url);
const memory = [];
await Promise.all([
  ...[1, 2, 3].map((n) =>
    repeat(
      10,
      ping(() => call("ping", { n })),
    ),
  ),
  repeat(
    10,
    ping(() => client.callTool({ name: "ping" })),
  ),
  repeat(200, async () => {
    const brief = await mcpClient(url);
    await brief.listTools();
    await brief.transport.terminateSession();
    await brief.close();
  }),
  repeat(20, async () => {
    const churn = { when: { type: "time", at: "P3000D" }, actions };
    const { added } = await send("POST", "/triggers/register", { triggers: [churn] });
    await send("POST", "/triggers/remove", { ids: added });
  }),
  repeat(50, async () => {
    const { version } = await send("GET", "/clock/state");
    const watching = send("GET", `/clock/watch?after=${version}`);
    await send("PUT", "/clock/run-until", { virtual_time: "next" });
    await watching;
  }),
  repeat(100, async () => (await fetch(`${url}/triggers/events`)).body.cancel()),
  repeat(2000, () => send("GET", "/triggers/state")),
  repeat((seconds * 1000) / SAMPLES, async () => memory.push((await call("report")).liveBytes / 2 ** 20)),
]);

await send("PUT", "/clock/set-rate", { virtual_seconds_per_real_second: 0 });
const clock = await send("PUT", "/clock/run-until", { virtual_time: "now" });
const lived = (Date.parse(clock.virtual_time) - Date.parse(clock.t0)) / 1000;
const owed = { ...Object.fromEntries(PERIODS.map((p) => [`every-${p}`, Math.floor(lived / p)])), pinged: pings };
const fires = Object.values(owed).reduce((sum, count) => sum + count);
const { counts, outOfOrder } = await call("report");
let written = 0;
// Each fire makes one call. Marks that were due together share one `trigger_fired` line.
for await (const line of linesOf(await fetch(`${url}/trajectory`))) {
  if (line.includes('"internal_tool_call"')) written += 1;
}
const lastSeq = (await send("GET", "/triggers/state")).events.at(-1).seq;

// The first samples are taken while the log's tail is still filling.
const growth = median(memory.slice(-3)) - median(memory.slice(3, 6));
printTable(`A soak of ${seconds} s`, [
  { "client rounds": rounds, "fires owed": fires, "in the trajectory": written, "entries streamed": stream.lastSeq },
]);
printTable("Live memory of the gateway, in MiB", [Object.fromEntries(memory.map((mib, index) => [`#${index}`, mib]))]);
stalled.destroy();
await client.close();
await gateway.stop();

assert.deepEqual({ counts, outOfOrder, written }, { counts: owed, outOfOrder: 0, written: fires });
assert.deepEqual(stream, { lastSeq, faults: 0 });
console.log("\nNo fire was lost or doubled.");
if (seconds >= LEVELLING_SECONDS) {
  assert(growth < ALLOWED_GROWTH_MIB, `Memory grew by ${growth.toFixed(1)} MiB`);
  console.log("Memory stayed flat.");
}
