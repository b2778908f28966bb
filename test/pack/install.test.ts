// What a user gets, outside the checkout. The package is built from the last commit.
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ROOT } from "../support/cli.js";

const INSTALL_MS = 600_000;
const scratch = mkdtempSync(join(tmpdir(), "tickless-pack-"));
const manifest = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const entryPoints = Object.keys(manifest.exports)
  .filter((path) => !path.endsWith(".json"))
  .map((path) => `tickless${path.slice(1)}`);
const tarball = join(scratch, `tickless-${manifest.version}.tgz`);

// npm hands its own settings down to scripts, and a user's shell has none of them.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("npm_")));
const run = (cwd, command, ...args) => promisify(execFile)(command, args, { cwd, env });
const tool = (name) => join(ROOT, "node_modules/.bin", name);

beforeAll(async () => {
  // A clone, since packing builds, and other tests are running the checkout's own build.
  const clone = join(scratch, "clone");
  await run(scratch, "git", "clone", "--quiet", ROOT, clone);
  await run(clone, "npm", "ci", "--include=dev", "--prefer-offline", "--ignore-scripts");
  await run(clone, "npm", "pack", "--pack-destination", scratch);
}, INSTALL_MS);

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test("publint finds nothing", async () => {
  expect((await run(scratch, tool("publint"), "--strict", tarball)).stdout).toContain("All good");
});

describe.each([
  ["a tarball", tarball],
  ["a git URL", `git+${pathToFileURL(join(scratch, "clone"))}`],
])("installed from %s", (_, source) => {
  const project = mkdtempSync(join(scratch, "project-"));
  const install = (...packages) => run(project, "npm", "install", "--prefer-offline", ...packages);
  const tickless = (...args) => run(project, join(project, "node_modules/.bin/tickless"), ...args);
  const node = (code) => run(project, "node", "--input-type=module", "-e", code);

  beforeAll(async () => {
    writeFileSync(join(project, "package.json"), "{}");
    await install(source);
  }, INSTALL_MS);

  test("the starter scenario previews, passes, replays and sweeps", async () => {
    await tickless("init");
    await tickless("preview", "scenario.yaml");
    expect((await tickless("run", "scenario.yaml", "--out", "first")).stdout).toContain("Passed");
    await tickless("replay", "first");
    await tickless("sweep", "scenario.yaml", "--seeds", "1-4", "--out", "many");
    expect(readFileSync(join(project, "many/results.jsonl"), "utf8").trim().split("\n")).toHaveLength(4);
  });

  test("a missing optional peer gives its install line", async () => {
    await expect(node('await import("tickless/testing")')).rejects.toThrow("npm install");
    await expect(tickless("worker", "scenario.yaml", "--redis", "redis://127.0.0.1:1")).rejects.toThrow("npm install");
  });

  test("every entry point imports, with its types", { timeout: INSTALL_MS }, async () => {
    await install("fast-check@4", "@types/node@20");
    const imports = entryPoints.map((name, index) => `export * as entry${index} from "${name}";`).join("\n");
    const misuse = 'import { Simulation } from "tickless";\n// @ts-expect-error\nnew Simulation({ seed: "7" });';
    writeFileSync(join(project, "use.mts"), `${imports}\n${misuse}\n`);
    await node(imports);
    const checked = run(
      project,
      tool("tsc"),
      "--noEmit",
      "--strict",
      "--module",
      "nodenext",
      "--types",
      "node",
      "use.mts",
    );
    expect((await checked.catch((error) => error)).stdout).toBe("");
  });
});
