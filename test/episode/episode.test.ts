import { Episode, loadScenario, runScenario } from "tickless/scenario";
import { describe, expect, it } from "vitest";
import { PAGER } from "../support/pager.js";
import { project } from "../support/project.js";

const pager = (extra = "") => project({ ...PAGER, "scenario.yaml": PAGER["scenario.yaml"] + extra });

/** What `sleepy.mjs` does, from outside the loop. */
async function playSleepily(episode, seed) {
  const steps = [await episode.reset(seed)];
  while (steps.at(-1).message !== null) {
    const { pages } = (await episode.callTool("pending")).value;
    for (const id of seed % 2 ? pages.slice(0, -1) : pages) await episode.callTool("ack", { id });
    steps.push(await episode.step("Done."));
  }
  return steps;
}

describe("an episode", () => {
  it.each([{ wait_tool: true }, { think_time: "measured" }])("with %j takes agents only in turn", async (more) => {
    const talk = (id, depends_on) => ({ id, type: "prompt_agent", prompt: "Go.", depends_on });
    const start = (after) => new Episode({ steps: [talk("one", []), talk("two", after)], ...more }).reset();
    await expect(start([])).rejects.toThrow('"one" and "two" cannot run side by side');
    expect((await start(["one"])).message).toBe("Go.");
  });

  it("starts with the prompt, the time and the tools that the agent may call", async () => {
    const episode = new Episode(pager().path("scenario.yaml"));
    const first = await episode.reset(1);
    expect(first).toMatchObject({
      message: "Acknowledge every page.",
      systemPrompt: "You are on call.",
      turn: 1,
      now: Date.parse("2026-03-02T08:00:00Z") * 1000,
    });
    expect(first.tools.map(({ name }) => name).sort()).toEqual(["ack", "get_time", "pending"]);
    expect((await episode.callTool("page", { id: 1 })).isError).toBe(true);
    await episode.close();
  });

  it.each([1, 2])("gives the score and the very record that a run gives, on seed %i", async (seed) => {
    const { path, folder } = pager();
    const run = await runScenario(await loadScenario("scenario.yaml", { cwd: folder, agent: "sleepy.mjs" }), { seed });
    const episode = new Episode(path("scenario.yaml"));
    const steps = await playSleepily(episode, seed);

    expect(steps.map(({ reward }) => reward)).toEqual([0, 0, 0, 0, seed % 2 ? 0 : 1]);
    expect(steps.at(-1)).toMatchObject({
      reward: run.score,
      verdicts: run.verdicts,
      terminated: true,
      truncated: false,
    });
    expect(episode.result.entries).toEqual(run.entries);
  });

  it("makes a fresh world at each reset, also in mid-episode", async () => {
    const episode = new Episode(pager().path("scenario.yaml"));
    await episode.reset(2);
    const { now } = await episode.step("");
    expect((await episode.callTool("pending")).value.pages).toEqual([1]);
    await episode.reset(2);
    expect((await episode.callTool("pending")).value.pages).toEqual([]);
    expect((await episode.step("")).now).toBe(now);
    await episode.reset(3);
    expect((await episode.step("")).now).not.toBe(now);
    await episode.close();
  });

  it("shares one loaded scenario with others that run at the same time", async () => {
    const scenario = await loadScenario(pager().path("scenario.yaml"));
    const played = await Promise.all([1, 2, 3, 4].map((seed) => playSleepily(new Episode(scenario), seed)));
    expect(played.map((steps) => steps.at(-1).reward)).toEqual([0, 1, 0, 1]);
  });

  it("is truncated by the cap on turns, and still graded to the scenario's end", async () => {
    const steps = await playSleepily(new Episode(pager("max_turns: 2\n").path("scenario.yaml")), 2);
    expect(steps.at(-1)).toMatchObject({ truncated: true, terminated: false, endReason: "max_turns", reward: 1 / 3 });
  });

  it("is truncated with the error when a hook fails", async () => {
    const { path, write } = pager("post_turn_hooks: [./hook.mjs]\n");
    write("hook.mjs", `export default () => { throw new Error("no luck"); };`);
    const [, end] = await playSleepily(new Episode(path("scenario.yaml")), 2);
    expect(end).toMatchObject({ truncated: true, reward: 0, passed: false, error: expect.stringContaining("no luck") });
  });

  it("refuses a step out of turn, a bad reply and a bad seed, and goes on", async () => {
    const episode = new Episode(pager().path("scenario.yaml"));
    await expect(episode.step("")).rejects.toThrow("await reset first");
    await episode.reset(2);
    await expect(episode.reset(1.5)).rejects.toThrow("whole number");
    await expect(episode.step(42)).rejects.toThrow("the reply");
    const stepping = episode.step("");
    await expect(episode.step("")).rejects.toThrow("needs an open turn");
    expect((await stepping).turn).toBe(2);
    await playSleepily(episode, 2);
    await expect(episode.callTool("pending")).rejects.toThrow("once an episode has ended");
  });
});

describe("tickless episode", () => {
  it("answers each line with one line, whatever a module prints or a request gets wrong", async () => {
    const noisy = `console.log("loading"); process.stdout.write("still loading\\n");\n${PAGER["tools.mjs"]}`;
    const { child, ended } = project({ ...PAGER, "tools.mjs": noisy }).start("episode", "scenario.yaml");
    const requests = [
      '\uFEFF{"op":"reset","seed":2}',
      "not json",
      "",
      '{"op":"stop"}',
      '{"op":"step","reply":"Ready."}',
      '{"op":"call_tool","tool":"ack","args":{"id":1}}',
      ...Array(3).fill('{"op":"step"}'),
    ];
    child.stdin.end(requests.join("\r\n"));
    const { code, stdout, stderr } = await ended;

    expect(stdout.trimEnd().split("\n").map(JSON.parse)).toMatchObject([
      { ok: true, message: "Acknowledge every page.", now: "2026-03-02T08:00:00Z", system_prompt: "You are on call." },
      { ok: false, error: expect.stringContaining("not one line of JSON") },
      { ok: false, error: expect.stringContaining("op") },
      { ok: true, turn: 2, reward: 0, terminated: false },
      { ok: true, is_error: false, value: "ok" },
      { turn: 3 },
      { turn: 4 },
      { message: null, reward: 1 / 3, terminated: true, end_reason: "no_pending_events" },
    ]);
    expect([code, stderr]).toEqual([0, "loading\nstill loading\n"]);
  });

  it("refuses a bad scenario before it reads a request", async () => {
    const { code, stdout, stderr } = await project({ "bad.yaml": "start: soon\nprompt: Hi" }).run(
      "episode",
      "bad.yaml",
    );
    expect([code, stdout]).toEqual([2, ""]);
    expect(stderr).toContain("soon");
  });
});
