import { spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { readRecord } from "tickless/record";
import { sweep } from "tickless/sweep";
import { describe, expect, it } from "vitest";
import { outcomeOf, ROOT } from "../support/cli.js";
import { agentThat, PAGER, seedsUpTo, sorted } from "../support/pager.js";
import { project } from "../support/project.js";

const BOTH = ["good.mjs", "sleepy.mjs"];

describe("a sweep", () => {
  it("gives the same results on one thread and on two, and every agent the same arrivals", async () => {
    const { folder, lines } = project(PAGER);
    for (const threads of [1, 2]) {
      await sweep("scenario.yaml", { cwd: folder, seeds: "1-60", agent: BOTH, threads, out: `on-${threads}` });
    }
    const results = sorted(lines("on-1/results.jsonl"));
    expect(sorted(lines("on-2/results.jsonl"))).toEqual(results);
    expect(results.map(({ seed, agent, score }) => [seed, agent, score])).toEqual(
      seedsUpTo(60).flatMap((seed) => [
        [seed, "good.mjs", 1],
        [seed, "sleepy.mjs", seed % 2 ? 0 : 1],
      ]),
    );
    const arrivals = results.map(({ verdicts }) => verdicts.map(({ opened_at }) => opened_at).join());
    expect(arrivals.filter((_, index) => index % 2)).toEqual(arrivals.filter((_, index) => index % 2 === 0));
    expect(new Set(arrivals).size).toBe(60);
  });

  it("sums up pass rates, verdicts, lateness, paired differences and the worst seeds", async () => {
    const { folder, lines, read } = project(PAGER);
    const summary = await sweep("scenario.yaml", {
      cwd: folder,
      seeds: seedsUpTo(20),
      agent: BOTH,
      threads: 1,
      out: "o",
    });
    const [good, sleepy] = summary.agents;
    const near = (value, low, high) => ({ value, low: expect.closeTo(low, 3), high: expect.closeTo(high, 3) });
    // Wilson's intervals for 20 of 20 and 10 of 20, and Student's for ten each of -1 and 0.
    expect(good).toMatchObject({ runs: 20, passed: 20, pass_rate: near(1, 0.8389, 1), worst: [] });
    expect(sleepy.pass_rate).toEqual(near(0.5, 0.2993, 0.7007));
    expect(summary.comparisons).toMatchObject([
      {
        agent: "sleepy.mjs",
        against: "good.mjs",
        seeds: 20,
        better: 0,
        worse: 10,
        score: near(-0.5, -0.7401, -0.2599),
      },
    ]);

    const late = lines("o/results.jsonl")
      .flatMap(({ verdicts }) => verdicts.filter(({ verdict }) => verdict === "late"))
      .map(({ off_by_seconds }) => off_by_seconds)
      .sort((a, b) => a - b);
    expect(sleepy.expectations).toEqual([
      {
        id: "acks",
        verdicts: { on_time: 30, late: 20, missed: 10 },
        late_by_seconds: { p50: late[9], p90: late[17], p99: late[19], max: late[19] },
      },
    ]);
    expect(sleepy.worst.map(({ seed }) => seed)).toEqual([1, 3, 5, 7, 9]);
    expect(JSON.parse(read("o/summary.json"))).toEqual(summary);
    expect(read("o/summary.html")).toContain("50.0% (29.9% to 70.1%)");
  });

  it.each([
    ["failed", [1]],
    ["all", [1, 2]],
    ["none", []],
  ])("keeps the whole records of %s runs", async (records, seeds) => {
    const { folder, lines, path } = project(PAGER);
    await sweep("scenario.yaml", { cwd: folder, seeds: [1, 2], agent: "sleepy.mjs", threads: 1, out: "o", records });
    const kept = lines("o/results.jsonl").filter(({ record }) => record);
    expect(kept.map(({ record }) => [...readRecord(path(`o/${record}`))][0].seed)).toEqual(seeds);
  });

  it("loads the scenario once in a thread, and overlaps as many runs as its concurrency", async () => {
    // No run ends until four are under way, and none passes if a fifth joins them.
    const gate = `let open, inside = 0; const full = new Promise((resolve) => { open = resolve; });
      export default ({ onClose }) => {
        if (++inside > 4) throw new Error("too many");
        if (inside === 4) open();
        onClose(() => inside--);
        return async (turn) => { await full; return (await import("./good.mjs")).default()(turn); };
      };`;
    const { folder } = project({ ...PAGER, "gate.mjs": gate });
    const options = { cwd: folder, seeds: "1-12", agent: "gate.mjs", threads: 1, concurrency: 4 };
    expect((await sweep("scenario.yaml", options)).agents).toMatchObject([{ passed: 12 }]);
  });

  it.each([
    [{ seeds: "10-1" }, "ends before it starts"],
    [{ seeds: "1-1,000" }, "such as 1-1000"],
    [{ seeds: "one" }, "such as 1-1000"],
    [{ seeds: "1-99999999999" }, "at most 10,000,000"],
    [{ seeds: [1.5] }, "not a whole number"],
    [{ seeds: [] }, "there are none"],
    [{ threads: 0 }, "threads"],
    [{ records: "some" }, "failed, all or none"],
    [{ agent: [() => {}] }, "by their paths"],
    [{ agent: ["good.mjs", "./good.mjs"] }, "given twice"],
    [{ agent: "absent.mjs" }, "absent.mjs"],
  ])("refuses %j", async (options, cause) => {
    const sweeping = sweep("scenario.yaml", { cwd: project(PAGER).folder, seeds: "1", threads: 1, ...options });
    await expect(sweeping).rejects.toMatchObject({ name: "InputError", message: expect.stringContaining(cause) });
  });
});

describe("tickless sweep", () => {
  it("prints a command that repeats a failed seed, and keeps a record that replays", async () => {
    const { run, lines } = project(PAGER);
    const { code, stdout } = await run("sweep", "scenario.yaml", "--seeds", "2, 3", "--agent", ...BOTH, "--out", "o");
    expect(code).toBe(1);
    const [failed] = lines("o/results.jsonl").filter(({ passed }) => !passed);
    const [, command] = /tickless (run .*)/.exec(stdout);
    expect(JSON.parse((await run(...command.split(" "), "--json")).stdout).verdicts).toEqual(failed.verdicts);
    expect((await run("replay", `o/${failed.record}`)).code).toBe(0);
  });

  it("keeps what an agent prints or throws out of its JSON, the terminal and the page", async () => {
    const loud = agentThat(1, `console.log("hello"); throw new Error("\\u001b[2J<img src=x>");`);
    const { run, read } = project({ ...PAGER, "loud.mjs": loud });
    const args = ["sweep", "scenario.yaml", "--seeds", "1", "--agent", "loud.mjs", "--out", "o"];
    expect(JSON.parse((await run(...args, "--json")).stdout).agents).toMatchObject([{ errors: 1 }]);
    const { code, stdout } = await run(...args);
    expect(code).toBe(3);
    expect(stdout).toContain("\\u001b[2J<img src=x>");
    expect(read("o/summary.html")).not.toContain("<img");
  });

  it("writes no key that an agent's command line holds", async () => {
    const { run, folder } = project(PAGER);
    const { stdout } = await run(
      "sweep",
      "scenario.yaml",
      "--seeds",
      "1",
      "--agent",
      "cmd:true --api-key hunter2",
      "--out",
      "o",
    );
    expect(stdout).toContain("--agent 'cmd:true --api-key HIDDEN'");
    const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    expect(files.filter(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes("hunter2"))).toEqual(
      [],
    );
  });

  it("gives the install line for --redis when BullMQ is missing", async () => {
    const hooks = `export const resolve = (name, context, next) => next(name === "bullmq" ? "absent-package" : name, context);`;
    const hide = `import { register } from "node:module"; register("./hooks.mjs", import.meta.url);`;
    const { folder } = project({ "hooks.mjs": hooks, "hide.mjs": hide });
    const args = ["--import", "./hide.mjs", join(ROOT, "dist/cli/main.js"), "worker", "--redis", "redis://127.0.0.1:0"];
    const { code, stderr } = await outcomeOf(spawn(process.execPath, args, { cwd: folder }));
    expect([code, stderr]).toEqual([2, expect.stringContaining("npm install bullmq ioredis")]);
  });
});
