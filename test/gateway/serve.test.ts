import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { folderWith, outcomeOf, ROOT, startTickless, tickless } from "../support/cli.js";
import { at, clientOf, jsonLines, mcpClient, serverFor } from "./stage.js";

const nodeRunning = (path) => `"${process.execPath}" "${join(ROOT, path)}"`;
const BACKING = `${nodeRunning("test/gateway/fixtures/backing.js")} --stdio`;
const MEMORY = nodeRunning("node_modules/@modelcontextprotocol/server-memory/dist/index.js");

async function serve(folder, ...flags) {
  const child = startTickless(folder, "serve", "--port", "0", ...flags);
  const outcome = outcomeOf(child);
  const printed = await new Promise((resolve, reject) => {
    child.stdout.once("data", resolve);
    outcome.then(({ stderr }) => reject(new Error(stderr)));
  });
  return { lines: printed.trim().split("\n"), outcome, stop: () => child.kill("SIGTERM") && outcome };
}

test("an MCP client on the agent port reaches the memory server, and sees what a trigger did there", async () => {
  const folder = folderWith();
  const memory = `MEMORY_FILE_PATH="${join(folder, "memory.jsonl")}" ${MEMORY}`;
  const { lines } = await serve(folder, "--mcp", memory, "--agent-port", "0", "--agent-role", "desk");
  const [controlUrl, agentLine, tokenLine] = lines;
  expect((await clientOf(controlUrl).arm()).status).toBe(401);
  const control = clientOf(controlUrl, { authorization: `Bearer ${tokenLine.replace("AGENTENV_CONTROL_TOKEN=", "")}` });
  const entities = [{ name: "Trip", entityType: "event", observations: [] }];
  const actions = [{ type: "tool", tool: "create_entities", args: { entities } }];
  await control.arm();
  await control.register({ when: { type: "time", at: "P1D" }, actions });
  const client = await mcpClient(`${agentLine.replace("Agent URL for desk: ", "")}/mcp`);
  const read = async () => (await client.callTool({ name: "read_graph" })).structuredContent.entities;
  expect(await read()).toEqual([]);
  await control.put("/clock/run-until", { virtual_time: "next" });
  expect(await read()).toEqual(entities);
});

test("no child gets the token, and SIGTERM flushes the files and ends the servers", async () => {
  const variables = { AGENTENV_CONTROL_TOKEN: "sesame", MODEL_API_KEY: "k1", MAIL_TOKEN: "k2", PLAIN: "p" };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const folder = folderWith({
    "tools.js": "export default () => ({ token: { run: () => String(process.env.AGENTENV_CONTROL_TOKEN) } });",
  });
  const flags = ["--tools", "tools.js", "--mcp", `MAIL_TOKEN=\${MAIL_TOKEN} ${BACKING}`, "--out", "out"];
  const { lines, stop } = await serve(folder, ...flags);
  const { step } = clientOf(lines[0], { authorization: "Bearer sesame" });
  const { body } = await step("whoami", { arguments: { variables: Object.keys(variables) } });
  const backing = JSON.parse(body.content[0].text);
  expect(backing.variables).toEqual([null, null, "k2", "p"]);
  expect((await step("token")).body.content[0].text).toBe("undefined");

  expect(await stop()).toEqual({ code: 0, stdout: `${lines[0]}\n`, stderr: "" });
  expect(() => process.kill(backing.pid, 0)).toThrow("ESRCH");
  const read = (name) => jsonLines(readFileSync(join(folder, "out", name), "utf8"));
  expect(read("trajectory.jsonl")).toHaveLength(4);
  expect(read("record.jsonl").map(({ type }) => type)).toEqual(["header", "call", "result", "call", "result", "end"]);
});

test.each([
  [["--host", "0.0.0.0"], "needs a token"],
  [["--port", "70000"], "0 to 65535"],
  [["--agent-role", "desk"], "needs --agent-port"],
  [["--port", "0", "--trajectory", "package.json"], "already exists"],
])("serve %j is refused with exit code 2", async (flags, cause) => {
  const refused = { code: 2, stdout: "", stderr: expect.stringContaining(cause) };
  expect(await tickless(folderWith(), "serve", ...flags)).toEqual(refused);
});

test("a port that is taken is refused, and leaves the folder free for another try", async () => {
  const folder = folderWith();
  const { port } = new URL((await serverFor(() => {})).url);
  const outcome = await tickless(folder, "serve", "--port", port, "--out", "out");
  expect(outcome).toMatchObject({ code: 2, stderr: expect.stringContaining("EADDRINUSE") });
  expect(readdirSync(join(folder, "out"))).toEqual([]);
});

test("SIGTERM ends a server that ignores it, behind a wrapper", async () => {
  const { lines, stop } = await serve(folderWith(), "--mcp", `sh -c '${BACKING} --stubborn; true'`);
  expect((await clientOf(lines[0]).step("whoami")).status).toBe(200);
  // The server shares the gateway's standard error, which closes only once both have ended.
  expect((await stop()).code).toBe(0);
});

test("what a tools module prints does not come before the URL, and its crash loses no line", async () => {
  const crash = 'void setImmediate(() => { throw new Error("stray"); })';
  const tools = `console.log("loading"); export default () => ({ crash: { run: () => ${crash} } });`;
  const folder = folderWith({ "tools.js": tools });
  const { lines, outcome } = await serve(folder, "--tools", "tools.js", "--trajectory", "calls.jsonl");
  await clientOf(lines[0])
    .step("crash")
    .catch(() => {});
  expect(await outcome).toMatchObject({ code: 3, stdout: `${lines[0]}\n`, stderr: expect.stringContaining("loading") });
  expect(jsonLines(readFileSync(join(folder, "calls.jsonl"), "utf8"))).toHaveLength(2);
});

/** Makes a hundred fires in a gateway whose files cannot grow past a few lines. */
async function serveWithLittleRoom(...flags) {
  const command = ["-c", 'ulimit -f 4; exec "$@"', "sh", process.execPath, join(ROOT, "dist/cli/main.js")];
  const child = spawn("sh", [...command, "serve", "--port", "0", ...flags], { cwd: folderWith() });
  onTestFinished(() => void child.kill("SIGKILL"));
  const outcome = outcomeOf(child);
  const control = clientOf((await once(child.stdout, "data"))[0].trim());
  await control.arm();
  await control.register({ when: { type: "time", every: "PT1H" }, actions: [] });
  await control.put("/clock/run-until", { virtual_time: "PT100H" }).catch(() => {});
  return { child, outcome, control };
}

test("a record that cannot be written stops the gateway with exit code 3", async () => {
  const { outcome } = await serveWithLittleRoom("--out", "out");
  expect(await outcome).toMatchObject({ code: 3, stderr: expect.stringContaining("cannot write") });
});

test("a trajectory that cannot be written gives a warning and a 404, and the world goes on", async () => {
  const { child, outcome, control } = await serveWithLittleRoom("--trajectory", "calls.jsonl");
  expect((await control.send("GET", "/trajectory")).status).toBe(404);
  expect((await control.register(at("later", "P9D", []))).status).toBe(200);
  child.kill("SIGTERM");
  expect(await outcome).toMatchObject({ code: 3, stderr: expect.stringContaining("Warning: The trajectory") });
});
