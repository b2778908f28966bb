import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, it } from "vitest";
import { ROOT } from "../support/cli.js";
import { PAGER } from "../support/pager.js";
import { project } from "../support/project.js";

const MAIN = join(ROOT, "dist/cli/main.js");
const example = (path) => join(ROOT, "docs/examples", path);

/** Runs a script that takes the command for Tickless as its arguments, and gives the JSON lines that it prints. */
async function python(script, cwd) {
  const env = { ...process.env, PYTHONPATH: example("python"), PYTHONDONTWRITEBYTECODE: "1" };
  const { stdout } = await promisify(execFile)("python3", ["-S", script, process.execPath, MAIN], { cwd, env });
  return stdout.trimEnd().split("\n").map(JSON.parse);
}

const FORGETFUL = `export default () => async ({ callTool }) => {
  for (const { from, subject } of (await callTool("read_inbox")).value) {
    if (subject.includes("please confirm")) await callTool("send_email", { to: from, subject: "Confirmed" });
  }
  return "Done.";
};`;

const SLIPS = `import json, sys
from tickless_env import TicklessEnv, TicklessError

def refusal(action):
    try:
        action()
    except TicklessError as error:
        return str(error)

with TicklessEnv("scenario.yaml", command=sys.argv[1:]) as env:
    print(json.dumps(refusal(lambda: env.step("Too soon."))))
    drawn = [[env.reset(seed=5)[0], env.reset()[1]["seed"]] for _ in range(2)]
    print(json.dumps(drawn))
    print(json.dumps(env.step("Voilà\\n\\u2028")[1:4]))
with TicklessEnv("absent.yaml", command=sys.argv[1:]) as env:
    print(json.dumps(refusal(env.reset)))
`;

describe("the Python client", () => {
  it("scores an agent as tickless run does", async () => {
    const { folder, run } = project({ "forgetful.mjs": FORGETFUL });
    const played = await python(example("python/play.py"), folder);
    expect(played.map(({ seed, reward }) => [seed, reward])).toEqual([
      [1, 0.75],
      [2, 0.75],
    ]);
    for (const { seed, verdicts } of played) {
      const flags = ["--agent", "forgetful.mjs", "--seed", String(seed), "--json"];
      expect(verdicts).toEqual(
        JSON.parse((await run("run", example("inbox-week/scenario.yaml"), ...flags)).stdout).verdicts,
      );
    }
  });

  it("raises refusals, draws seeds as Gymnasium does, and says when Tickless has stopped", async () => {
    const [tooSoon, drawn, stepped, stopped] = await python(
      "slips.py",
      project({ ...PAGER, "slips.py": SLIPS }).folder,
    );
    expect(tooSoon).toContain("reset first");
    expect(drawn).toEqual([["Acknowledge every page.", drawn[0][1]], drawn[0]]);
    expect(drawn[0][1]).not.toBe(5);
    expect(stepped).toEqual([0, false, false]);
    expect(stopped).toContain("exit code 2");
  });
});
