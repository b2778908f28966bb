import { sweep } from "tickless/sweep";
import { describe, expect, it } from "vitest";
import { agentThat, PAGER, seedsUpTo, sorted } from "../support/pager.js";
import { project } from "../support/project.js";

const NEVER = "await new Promise(() => {});";

async function expectOnlySevenBroke(files, options, end_reason, cause) {
  const { folder, lines } = project({ ...PAGER, ...files });
  const summary = await sweep("scenario.yaml", {
    cwd: folder,
    seeds: "1-12",
    threads: 1,
    out: "o",
    warn() {},
    ...options,
  });
  const results = sorted(lines("o/results.jsonl"));
  expect(results.map(({ seed, passed }) => [seed, passed])).toEqual(seedsUpTo(12).map((seed) => [seed, seed !== 7]));
  expect(results[6]).toMatchObject({ score: 0, end_reason, error: expect.stringContaining(cause) });
  expect(summary.agents).toMatchObject([{ runs: 12, passed: 11, errors: 1, worst: [{ seed: 7 }] }]);
}

describe("one bad run is recorded as an error with its seed, and the others pass", () => {
  it.each([
    ["throws", `throw new Error("no luck");`, {}, "agent_failed", "no luck"],
    ["never answers", NEVER, { timeoutSeconds: 2 }, "timeout", "within 2 s"],
    ["loops for ever", "for (;;);", { timeoutSeconds: 2 }, "timeout", "its thread was stopped"],
    ["exits", "process.exit(5);", { threads: 2 }, "thread_died", "code: 5"],
    ["exits on a thread that others share", "process.exit(0);", { concurrency: 4 }, "thread_died", "code: 0"],
    ["throws from a timer", `setTimeout(() => { throw new Error("stray"); }); ${NEVER}`, {}, "thread_died", "stray"],
    ["leaves a rejection unhandled", `Promise.reject(new Error("stray"));`, {}, "thread_died", "stray"],
  ])("when its agent %s", (_, statement, options, reason, cause) =>
    expectOnlySevenBroke({ "good.mjs": agentThat(7, statement) }, options, reason, cause),
  );

  it("when it loops past the scenario's own limit for a turn, on a thread that others share", () => {
    const files = {
      "good.mjs": agentThat(7, "for (;;);"),
      "scenario.yaml": `${PAGER["scenario.yaml"]}timeout_seconds: 1`,
    };
    return expectOnlySevenBroke(files, { concurrency: 3 }, "timeout", "its thread was stopped");
  });

  it("when its world cannot be made", () => {
    const tools = PAGER["tools.mjs"].replace("const pages", `if (seed === 7) throw new Error("no world"); const pages`);
    return expectOnlySevenBroke({ "tools.mjs": tools }, {}, "error", "no world");
  });
});

it("a module that hangs while it loads ends the sweep at the time limit, with no result", async () => {
  const { folder, lines } = project({ ...PAGER, "good.mjs": `${NEVER}\n${PAGER["good.mjs"]}` });
  const sweeping = sweep("scenario.yaml", { cwd: folder, seeds: "1-3", threads: 1, out: "o", timeoutSeconds: 1 });
  await expect(sweeping).rejects.toThrow(/cannot load scenario.yaml.*hung past its time limit/);
  expect(lines("o/results.jsonl")).toEqual([]);
});
