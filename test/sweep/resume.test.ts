import { cpSync, existsSync } from "node:fs";
import { sweep } from "tickless/sweep";
import { describe, expect, it, vi } from "vitest";
import { agentThat, PAGER, seedsUpTo, sorted } from "../support/pager.js";
import { project } from "../support/project.js";

const RESULTS = "o/results.jsonl";

function pager(files = {}) {
  const made = project({ ...PAGER, ...files });
  const defaults = { cwd: made.folder, seeds: "1-3", agent: "good.mjs", threads: 1, out: "o" };
  return { ...made, again: (options = {}) => sweep("scenario.yaml", { ...defaults, ...options }) };
}

describe("resuming a sweep", () => {
  it("does only what is missing, for more seeds and for another agent", async () => {
    const { again, lines, read } = pager();
    await again();
    const before = read(RESULTS);
    expect(await again({ seeds: "1-5", agent: ["./good.mjs", "sleepy.mjs"] })).toMatchObject({ done: 10, resumed: 3 });
    expect(read(RESULTS).startsWith(before)).toBe(true);
    expect(lines(RESULTS).filter(({ agent }) => agent === "good.mjs")).toHaveLength(5);
    expect(await again({ seeds: "2" })).toMatchObject({ total: 1, resumed: 1 });
  });

  it("does again a run whose line was cut short, but not one that lacks only its line break", async () => {
    const { again, read, write } = pager();
    await again();
    const whole = read(RESULTS);
    for (const [cut, resumed] of [
      [20, 2],
      [1, 3],
    ]) {
      write(RESULTS, whole.slice(0, -cut));
      expect(await again()).toMatchObject({ resumed });
      expect(read(RESULTS)).toBe(whole);
    }
  });

  it("overwrites no file that a sweep did not write", async () => {
    const { again, read } = pager({ "o/summary.html": "mine" });
    await expect(again()).rejects.toThrow("unknown origin");
    expect(read("o/summary.html")).toBe("mine");
  });

  it("lets a run that it stops end what it started, and records no result for it", async () => {
    const agent = `import { writeFileSync } from "node:fs";
      const mark = (name) => writeFileSync(new URL(name, import.meta.url), "");
      export default ({ onClose }) => { onClose(() => mark("closed")); return () => new Promise(() => mark("began")); };`;
    const { again, path } = pager({ "good.mjs": agent });
    const stop = new AbortController();
    const sweeping = again({ signal: stop.signal });
    await vi.waitUntil(() => existsSync(path("began")), 30_000);
    stop.abort();
    expect(await sweeping).toMatchObject({ done: 0, agents: [] });
    expect(existsSync(path("closed"))).toBe(true);
  });

  it.each(["SIGKILL", "SIGINT"])(
    "has each run once after %s, and lets no second command in meanwhile",
    async (signal) => {
      const stall = `if (!(await import("node:fs")).existsSync("go")) await new Promise(() => {});`;
      const { start, run, lines, write } = pager({ "good.mjs": agentThat(300, stall) });
      const args = ["sweep", "scenario.yaml", "--seeds", "1-400", "--threads", "2", "--out", "o"];
      const { child, ended } = start(...args);
      await vi.waitUntil(() => lines(RESULTS).length > 100, 30_000);
      expect(await run(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining("is sweeping into") });
      child.kill(signal);
      await ended;
      expect(lines(RESULTS).length).toBeLessThan(400);
      write("go", "");
      expect((await run(...args)).code).toBe(0);
      expect(sorted(lines(RESULTS)).map(({ seed }) => seed)).toEqual(seedsUpTo(400));
    },
  );

  it.each([
    ["scenario.yaml", "scenario.yaml"],
    ["tools.mjs", "tools.mjs"],
    ["lib/answers.mjs", "lib/answers.mjs"],
    ["good.mjs", "the agent good.mjs"],
  ])("is refused once %s has changed", async (file, named) => {
    const { again, read, write } = pager();
    await again();
    const before = read(RESULTS);
    write(file, `${PAGER[file]}\n${file.endsWith("yaml") ? "max_turns: 9" : "export const more = 1;"}\n`);
    await expect(again({ seeds: "1-4" })).rejects.toThrow(`Changed since: ${named}.`);
    expect(read(RESULTS)).toBe(before);
  });

  it("is refused with other flags, with one agent in another's place, and with a damaged line", async () => {
    const { again, read, write } = pager();
    await again();
    await expect(again({ thinkTime: "PT1M" })).rejects.toThrow("the flags");
    await expect(again({ agent: "sleepy.mjs" })).rejects.toThrow("it was good.mjs, and is sleepy.mjs");
    write(RESULTS, `{"seed"\n${read(RESULTS)}`);
    await expect(again()).rejects.toThrow("line 1");
  });

  it("goes on in a copy of the project with other line endings", async () => {
    const original = pager();
    await original.again();
    const copy = pager(
      Object.fromEntries(Object.entries(PAGER).map(([name, text]) => [name, text.replaceAll("\n", "\r\n")])),
    );
    cpSync(original.path("o"), copy.path("o"), { recursive: true });
    expect(await copy.again({ seeds: "1-4" })).toMatchObject({ done: 4, resumed: 3 });
  });
});
