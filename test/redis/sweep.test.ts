import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { Redis } from "ioredis";
import { sweep } from "tickless/sweep";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { agentThat, PAGER, seedsUpTo, sorted } from "../support/pager.js";
import { project } from "../support/project.js";

const RESULTS = "o/results.jsonl";
const until = (condition) => vi.waitUntil(condition, { timeout: 45_000, interval: 20 });

async function listening() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  return { server, port: server.address().port };
}

async function freePort() {
  const { server, port } = await listening();
  await once(server.close(), "close");
  return port;
}

async function startRedis() {
  const port = await freePort();
  const server = spawn("redis-server", ["--bind", "127.0.0.1", "--port", String(port), "--save", ""]);
  onTestFinished(() => void server.kill("SIGKILL"));
  await once(server, "spawn");
  let output = "";
  server.stdout.on("data", (text) => {
    output += text;
  });
  await until(() => output.includes("Ready to accept"));
  const url = `redis://127.0.0.1:${port}`;
  const client = new Redis(url, { retryStrategy: null }).on("error", () => {});
  onTestFinished(() => client.disconnect());
  return { url, server, client };
}

/** Each worker has a copy of its own. */
async function startWorker(url, files, ...flags) {
  const worker = project(files).start("worker", "--redis", url, "--threads", "1", ...flags);
  await until(() => worker.output.stderr.includes("ready"));
  return worker;
}

const sweepOf = (seeds, url, ...flags) => [
  "sweep",
  "scenario.yaml",
  "--seeds",
  seeds,
  "--out",
  "o",
  "--redis",
  url,
  ...flags,
];

describe("a sweep through Redis", () => {
  it("gives on two workers the results and the records that threads give, faults included", async () => {
    const { url, client } = await startRedis();
    const files = { ...PAGER, "exits.mjs": agentThat(7, "process.exit(1);") };
    const agents = ["--agent", "exits.mjs", "--agent", "sleepy.mjs"];
    const workers = await Promise.all([startWorker(url, files), startWorker(url, files)]);
    const { run, lines, read } = project(files);
    await run(...sweepOf("1-50", url, ...agents));
    await run("sweep", "scenario.yaml", "--seeds", "1-50", "--out", "local", "--threads", "2", ...agents);

    const results = sorted(lines(RESULTS));
    expect(results).toHaveLength(100);
    expect(results).toEqual(sorted(lines("local/results.jsonl")));
    const { record } = results.find(({ record }) => record);
    expect(read(`o/${record}/record.jsonl`)).toBe(read(`local/${record}/record.jsonl`));
    expect(await client.zcard("bull:tickless:completed")).toBe(0);
    for (const { child } of workers) child.kill("SIGTERM");
    expect(await Promise.all(workers.map(({ ended }) => ended))).toMatchObject([{ code: 0 }, { code: 0 }]);
  });

  it("has each run exactly once after a worker is killed, and then the coordinator", async () => {
    const { url } = await startRedis();
    const slow = `await new Promise((resolve) => setTimeout(resolve, 10));`;
    const files = { ...PAGER, "good.mjs": agentThat("seed", slow) };
    const [doomed] = await Promise.all([startWorker(url, files), startWorker(url, files)]);
    const { start, run, lines } = project(files);
    const coordinator = start(...sweepOf("1-200", url));
    await until(() => lines(RESULTS).length >= 20);
    doomed.child.kill("SIGKILL");
    await until(() => lines(RESULTS).length >= 60);
    coordinator.child.kill("SIGKILL");
    await coordinator.ended;
    expect(lines(RESULTS).length).toBeLessThan(200);

    expect((await run(...sweepOf("1-200", url))).code).toBe(0);
    expect(sorted(lines(RESULTS)).map(({ seed, score }) => [seed, score])).toEqual(
      seedsUpTo(200).map((seed) => [seed, 1]),
    );
  });

  it("is refused by a worker whose copy differs, and finished by one whose copy is true", async () => {
    const { url } = await startRedis();
    const { start, lines } = project(PAGER);
    const coordinator = start(...sweepOf("1-5", url));
    const stale = await startWorker(url, { ...PAGER, "lib/answers.mjs": `export const OK = "fine";` });
    expect(await stale.ended).toMatchObject({ code: 2, stderr: expect.stringContaining("differs from the sweep's") });
    await until(() => coordinator.output.stderr.includes("Not the same: lib/answers.mjs"));
    expect(lines(RESULTS)).toEqual([]);

    await startWorker(url, PAGER);
    expect((await coordinator.ended).code).toBe(0);
    expect(lines(RESULTS)).toHaveLength(5);
  });

  it("puts no command, value or code in a job, so a worker must be given those itself", async () => {
    const { url, client } = await startRedis();
    const flags = ["--agent", "cmd:echo private-reply", "--set", "token=private-value"];
    const coordinator = project(PAGER).start(...sweepOf("1", url, ...flags));
    const id = await until(() => client.lindex("bull:tickless:wait", 0));
    const job = await client.hget(`bull:tickless:${id}`, "data");
    expect(job).toContain("scenario.yaml");
    expect(job).not.toMatch(/private|export|Acknowledge/);

    expect((await (await startWorker(url, PAGER)).ended).stderr).toContain("give the worker the same one");
    await startWorker(url, PAGER, ...flags);
    expect((await coordinator.ended).code).toBe(1);
  });

  it("takes its jobs back at Ctrl-C, and those of a killed sweep stop no worker", async () => {
    const { url, client } = await startRedis();
    const waiting = () => client.llen("bull:tickless:wait");
    for (const [signal, left] of [
      ["SIGINT", 0],
      ["SIGKILL", 3],
    ]) {
      const { child, ended } = project({ ...PAGER, "lib/answers.mjs": "export const OK = 1;" }).start(
        ...sweepOf("1-3", url),
      );
      await until(async () => (await waiting()) === 3);
      child.kill(signal);
      await ended;
      expect(await waiting()).toBe(left);
    }
    const worker = await startWorker(url, PAGER);
    await until(() => worker.output.stderr.includes("no longer running"));
    expect((await project(PAGER).run(...sweepOf("1-3", url))).code).toBe(0);
  });

  it("records nothing when it is stopped while it is still adding jobs", async () => {
    const { url, client } = await startRedis();
    const { folder, lines } = project(PAGER);
    const stop = new AbortController();
    // The warning that no worker is connected comes just before the first job.
    const warn = () => setImmediate(() => stop.abort());
    await sweep("scenario.yaml", { cwd: folder, seeds: "1-500", out: "o", redis: url, signal: stop.signal, warn });
    expect(lines(RESULTS)).toEqual([]);
    expect(await client.llen("bull:tickless:wait")).toBe(0);
  });

  it.each([
    ["goes away while jobs are being added", "SIGKILL"],
    ["falls silent", "SIGSTOP"],
  ])("ends with a clear error, and no result, when Redis %s", async (_, signal) => {
    const { url, server, client } = await startRedis();
    const { start, lines } = project(PAGER);
    const { ended } = start(...sweepOf("1-1000", url));
    await until(async () => (await client.llen("bull:tickless:wait")) > 0);
    server.kill(signal);
    expect(await ended).toMatchObject({ code: 3, stderr: expect.stringContaining("lost Redis") });
    expect(lines(RESULTS)).toEqual([]);
  });

  it("names the address and not the password of a Redis that is not there, or that says nothing", async () => {
    const silent = await listening();
    onTestFinished(() => void silent.server.close());
    const { run } = project(PAGER);
    for (const port of [await freePort(), silent.port]) {
      const url = `redis://:hunter2@127.0.0.1:${port}`;
      for (const { code, stderr } of await Promise.all([run(...sweepOf("1", url)), run("worker", "--redis", url)])) {
        expect(code).toBe(3);
        expect(stderr).toContain(`cannot reach Redis at 127.0.0.1:${port}`);
        expect(stderr).not.toContain("hunter2");
      }
    }
  });
});
