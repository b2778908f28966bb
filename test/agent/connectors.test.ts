import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { InputError } from "tickless";
import { asExecutor, loadAgent, textOf } from "tickless/agent";
import { afterEach, describe, expect, test, vi } from "vitest";
import { at, MON, mailWorld, serveJson, THU, TUE, talk, WEEK } from "./stage.js";

const baseDir = fileURLToPath(new URL("fixtures", import.meta.url));
const load = async (description) => (await loadAgent(description, { baseDir })).create;
const replies = ({ messages }) => messages.flatMap(({ role, parts }) => (role === "agent" ? textOf(parts) : []));
const asUser = (agent, kind = "simulated") => ({ hooks: [], user: { find: () => ({ kind, agent }) } });

afterEach(() => vi.unstubAllEnvs());

/** Gives the calls that an agent makes as the executor of one instruction. */
async function execute(agent) {
  const calls = [];
  const bob = asExecutor(agent, { listTools: (role) => sim.listTools(role) });
  const sim = mailWorld([at("ask", TUE, { type: "nl", instruction: "Read.", executor: "bob" })], {
    executors: { bob },
  });
  sim.subscribe(
    (event) => event.type === "call" && calls.push([event.role, event.tool, event.caused_by[0].trigger_id]),
  );
  await sim.runUntil();
  await bob.close();
  return { calls, status: sim.triggerStatus("ask") };
}

const EXECUTED = { calls: [["bob", "read", "ask"]], status: "fired" };

describe("a module", () => {
  test("is the agent, with a fresh state in each conversation", async () => {
    const agent = await load("./reader.js");
    await talk(mailWorld(), { agent });
    expect(replies(await talk(mailWorld([WEEK[0]]), { agent, systemPrompt: "Hi" }))).toEqual([
      "Hi 1 []",
      'Hi 2 ["tuesday"]',
    ]);
  });

  test("is an executor", async () => {
    expect(await execute(await load({ module: "reader.js" }))).toEqual(EXECUTED);
    expect((await execute(() => () => Promise.reject(new Error("no")))).status).toBe("failed");
  });
});

describe("a command", () => {
  const COMMAND = { command: [process.execPath, "mcp-agent.js", "{mcp_url}"] };

  test("gets the message, its tools over MCP and no control token", async () => {
    vi.stubEnv("AGENTENV_CONTROL_TOKEN", "the-control-token");
    const prompt = "$(exit 1) `a` 'b'";
    const run = await talk(mailWorld([WEEK[0]]), { agent: await load(COMMAND), prompt, systemPrompt: "Be kind." });
    const [first, second] = replies(run).map((reply) => JSON.parse(reply));
    expect(first).toMatchObject({ message: prompt, turn: "1", now: MON, system: "Be kind.", token: null, inbox: "[]" });
    expect(second).toMatchObject({ now: TUE, tools: ["get_time", "read", "send"], inbox: '["tuesday"]' });
    await expect(fetch(first.url)).rejects.toThrow();
  });

  test("is an executor, or the user", async () => {
    expect(await execute(await load(COMMAND))).toEqual(EXECUTED);
    const user = await load(`cmd:echo '{"message":"","done":true}'`);
    expect((await talk(mailWorld(), asUser(user))).endReason).toBe("user_done");
  });

  test("that fails is quoted, without the environment's keys", async () => {
    vi.stubEnv("MY_API_KEY", "sk-0123456789");
    const run = await talk(mailWorld(), { agent: await load('cmd:echo "bad key $MY_API_KEY" >&2; exit 3') });
    expect([run.endReason, run.error.message]).toEqual([
      "agent_failed",
      expect.stringMatching(/code 3: bad key \[redacted\]$/),
    ]);
    expect((await talk(mailWorld(), { agent: await load({ command: ["./absent"] }) })).error.message).toMatch(/ENOENT/);
  });

  test("that hangs is ended, with what it started", async () => {
    const stop = new AbortController();
    const { promise: closed, resolve } = withResolvers();
    const url = await serveJson((request) => {
      request.socket.on("close", resolve);
      stop.abort();
      return new Promise(() => {});
    });
    const agent = await load(`cmd:"${process.execPath}" -e 'fetch("${url}")' & wait`);
    expect((await talk(mailWorld(), { agent, signal: stop.signal })).endReason).toBe("interrupted");
    await closed;
  });
});

function withResolvers() {
  let resolve = null;
  const promise = new Promise((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}

describe("an A2A peer", () => {
  async function servePeer(answer, requests = []) {
    const url = await serveJson(async (_, body) => {
      const { id, method, params } = JSON.parse(body);
      requests.push({ method, ...params });
      const [state, text] = method === "message/send" ? await answer(params.message) : ["working", ""];
      const message = { kind: "message", messageId: "m", role: "agent", parts: [{ kind: "text", text }] };
      return [
        200,
        { jsonrpc: "2.0", id, result: { kind: "task", id: "t", contextId: "c", status: { state, message } } },
      ];
    });
    return load(url);
  }

  const readInbox = async ({ parts }) => {
    const body = JSON.stringify({ action: "call_tool", tool_name: "read" });
    const response = await fetch(parts[0].metadata.tickless.mcp_url.replace(/mcp$/, "step"), { method: "POST", body });
    return ["completed", (await response.json()).content[0].text];
  };

  test("is the agent, in one context, with its tools on an agent port", async () => {
    const requests = [];
    const run = await talk(mailWorld([WEEK[0]]), { agent: await servePeer(readInbox, requests), contextId: "week" });
    expect(replies(run)).toEqual(["[]", '["tuesday"]']);
    expect(requests.map(({ message }) => message.contextId)).toEqual(["week", "week"]);
    expect(JSON.stringify(run.entries)).not.toContain("mcp_url");
  });

  test("is an executor", async () => {
    expect(await execute(await servePeer(readInbox))).toEqual(EXECUTED);
  });

  test("that fails ends the run, and what it said is kept, but one that rejects a turn does not", async () => {
    const failed = await talk(mailWorld(WEEK), { agent: await servePeer(() => ["failed", "Out of credit."]) });
    expect([failed.endReason, replies(failed)]).toEqual(["agent_failed", ["Out of credit."]]);
    expect((await talk(mailWorld(WEEK), { agent: await servePeer(() => ["rejected", "No."]) })).turns).toBe(3);
  });

  test("that is given up on has its task cancelled", async () => {
    const requests = [];
    const stop = new AbortController();
    const running = talk(mailWorld(), { agent: await servePeer(() => ["working", ""], requests), signal: stop.signal });
    while (!requests.some(({ method }) => method === "tasks/get")) await sleep(5);
    stop.abort();
    await running;
    expect(requests.map(({ method }) => method)).toContain("tasks/cancel");
  });

  test("is a person, whose task may end in another state", async () => {
    const states = [
      ["completed", "Go on."],
      ["canceled", ""],
    ];
    const run = await talk(mailWorld(), asUser(await servePeer(() => states.shift()), "person"));
    expect([run.said[1], run.endReason, run.error]).toEqual(["Go on.", "user_not_completed", undefined]);
  });
});

describe("a model", () => {
  const completion = (message) => [
    200,
    {
      choices: [
        { message: { role: "assistant", ...message }, finish_reason: message.tool_calls ? "tool_calls" : "stop" },
      ],
    },
  ];

  /** Reads the inbox at each wake, and then says what is in it. */
  const reader = ({ messages }) =>
    messages.at(-1).role === "tool"
      ? completion({ content: messages.at(-1).content })
      : completion({
          tool_calls: [{ id: `c${messages.length}`, type: "function", function: { name: "read", arguments: "{}" } }],
        });

  const serveModel = (answer, requests = []) =>
    serveJson((request, body) =>
      answer(JSON.parse(body), requests.push({ ...JSON.parse(body), key: request.headers.authorization })),
    );

  test("does a week with tool calls, through a 429 and a 500", async () => {
    vi.stubEnv("OPENAI_API_KEY", "sk-0123456789");
    const requests = [];
    const troubles = { 2: 429, 5: 500 };
    const answer = (body, count) =>
      troubles[count] ? [troubles[count], { error: { message: "later" } }, { "retry-after-ms": "1" }] : reader(body);
    const agent = await load(`openai:small@${await serveModel(answer, requests)}/v1`);
    const settings = { model_params: { max_tokens: 99, seed: 4 }, effort: "high" };
    const run = await talk(mailWorld(WEEK), { agent, systemPrompt: "Be kind.", settings });

    expect([replies(run), run.wakes]).toEqual([
      ["[]", '["tuesday"]', '["tuesday","thursday"]'],
      [MON, TUE, THU],
    ]);
    expect(requests).toHaveLength(8);
    expect(requests[7]).toMatchObject({
      model: "small",
      key: "Bearer sk-0123456789",
      max_tokens: 99,
      seed: 4,
      reasoning_effort: "high",
    });
    expect(requests[7].tools.map((tool) => tool.function.name).sort()).toEqual(["get_time", "read", "send"]);
    expect(requests[7].messages.map(({ role }) => role[0]).join("")).toBe("suatauatauat");
    expect(JSON.stringify(run)).not.toContain("sk-0123456789");
  });

  test("whose endpoint quotes the key in a refusal does not leak it", async () => {
    vi.stubEnv("MINE", "hunter2");
    const base_url = await serveModel(() => [401, { error: { message: "The key hunter2 is wrong" } }]);
    const run = await talk(mailWorld(), { agent: await load({ model: "small", base_url, api_key_env: "MINE" }) });
    expect([run.endReason, run.error.message]).toEqual([
      "agent_failed",
      expect.stringMatching(/The key \[redacted\] is wrong/),
    ]);
  });

  test("of the AI SDK is an executor, or the simulated user", async () => {
    const modelAt = (baseURL) => load(createOpenAICompatible({ name: "test", baseURL })("small"));
    expect(await execute(await modelAt(await serveModel(reader)))).toEqual(EXECUTED);

    const requests = [];
    const user = await modelAt(
      await serveModel(() => completion({ content: '```json\n{"message":"","done":true}\n```' }), requests),
    );
    expect((await talk(mailWorld(), asUser(user))).endReason).toBe("user_done");
    expect([requests[0].tools, requests[0].messages[0].content]).toEqual([
      undefined,
      expect.stringContaining('"done"'),
    ]);
  });
});

test.each([
  ["./absent.js", /absent.js does not exist/],
  ["cmd:", /command/],
  ["openai:small", /needs an endpoint/],
  [{ model: "small", base_url: "http://127.0.0.1:1", api_key_env: "TICKLESS_UNSET" }, /api_key_env/],
  [{ model: "small", api_key: "sk-0123456789" }, /^(?!.*sk-0123).*api_key/],
  [{ a2a_url: "ftp://peer" }, /a2a_url/],
  [{ url: "http://peer" }, /one of the keys module, a2a_url/],
])("the description %j is refused as it loads", async (description, cause) => {
  vi.stubEnv("OPENAI_BASE_URL", undefined);
  const error = await load(description).catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(cause);
});
