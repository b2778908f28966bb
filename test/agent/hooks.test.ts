import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { InputError } from "tickless";
import { loadHooks } from "tickless/agent";
import { describe, expect, onTestFinished, test } from "vitest";
import { CLOCK, FRI, hook, MON, mailWorld, nextEvent, TUE, talk, WAYS, WEEK } from "./stage.js";

function folderWith(files) {
  const baseDir = mkdtempSync(join(tmpdir(), "tickless-hooks-"));
  onTestFinished(() => rmSync(baseDir, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(baseDir, name), text);
  return baseDir;
}

test("hooks run in order after every turn, the last included, and the first to decide does", async () => {
  const calls = [];
  const watch = (name, decide) => hook((turn) => calls.push([name, turn.number, turn.last]) && decide(turn), name);
  const hooks = [
    watch("a", () => null),
    watch("b", ({ last }) => (last ? undefined : { message: "More." })),
    watch("c", () => ({ message: "Dropped." })),
  ];
  const run = await talk(mailWorld(), { hooks, maxTurns: 2 });
  expect(calls).toEqual([
    ["a", 1, false],
    ["b", 1, false],
    ["a", 2, true],
    ["b", 2, true],
    ["c", 2, true],
  ]);
  expect([run.said, run.endReason]).toEqual([["Look after the inbox.", "More."], "max_turns"]);
});

test("a closing message is recorded and never sent", async () => {
  const run = await talk(mailWorld(), { hooks: [hook(() => ({ end: "enough", message: "Bye." }))] });
  expect(run).toMatchObject({ endReason: "enough", turns: 1, said: ["Look after the inbox.", "Bye."] });
  expect(run.entries.at(-2)).toMatchObject({ type: "message", unsent: true });
  expect((await talk(mailWorld(), { hooks: [hook(() => ({ end: "enough", message: [] }))] })).messages).toHaveLength(2);
});

test("an empty message with nothing due ends the run as nothing_to_send", async () => {
  expect((await talk(mailWorld(), { hooks: [hook(() => ({ message: [] }))] })).endReason).toBe("nothing_to_send");
});

test.each([
  ["text", "stop", /object/],
  ["a list", [], /object/],
  ["false", false, /object/],
  ["an empty object", {}, /must return/],
  ["another key", { message: "a", done: true }, /done/],
  ["an empty end", { end: "" }, /end/],
  ["an end that is no string", { end: true }, /end/],
  ["a message of another type", { message: 7 }, /message/],
  ["an invalid part", { message: [{ kind: "text" }] }, /message\[0\]\.text/],
])("a hook that returns %s fails the run, and the turn is kept", async (_, value, cause) => {
  const run = await talk(mailWorld(), { hooks: [hook(() => value)] });
  expect(run.endReason).toBe("hook_failed");
  expect(run.error.message).toMatch(/^the hook "mine" failed/);
  expect(run.error.message).toMatch(cause);
  expect(run.messages).toHaveLength(2);
});

test("a hook gets copies of the reply, the seed and its params", async () => {
  const seen = [];
  const meddle = (turn, params) => {
    seen.push([turn.agentReply, turn.agentParts.length, turn.seed.name, params.count++]);
    turn.agentParts.pop();
    turn.seed.name = "changed";
    return { message: "More." };
  };
  const reply = [
    { kind: "text", text: "first" },
    { kind: "text", text: "last" },
    { kind: "data", data: {} },
  ];
  const run = await talk(mailWorld(), {
    turn: () => reply,
    hooks: [hook(meddle, "m", { count: 0 })],
    seed: { name: "s" },
    maxTurns: 2,
  });
  expect(seen).toEqual(Array(2).fill(["last", 3, "s", 0]));
  expect(run.messages[1].parts).toEqual(reply);
});

test("metadata is frozen, and has lost every key that looks like a secret", async () => {
  const secrets = [
    "litellm_api_key",
    "judge_litellm_api_key",
    "usersim_api_key",
    "remote_tokens",
    "cf_access_client_secret",
    "apiKey",
    "OPENAI_API_KEY",
    "X-Api-Key",
    "Authorization",
    "db_password",
    "accessToken",
    "token",
    "private_key",
  ];
  const kept = { max_tokens: 5, keyboard: "us", monkey: "a", author: "b", key: "c", tokenizer: "d" };
  const mixed = { ...Object.fromEntries(secrets.map((key) => [key, "hidden"])), ...kept };
  let shown = null;
  const look = (turn) => {
    shown = turn.metadata;
    return { end: "done" };
  };
  const run = await talk(mailWorld(), {
    hooks: [hook(look)],
    contextId: "c",
    metadata: { ...mixed, deep: [{ mixed }] },
  });
  expect(shown).toEqual({ ...kept, deep: [{ mixed: kept }], a2a_conversations: { conversation: "c" } });
  expect(() => shown.deep.push(1)).toThrow(TypeError);
  expect(run.metadata.apiKey).toBe("hidden");
});

test("metadata is not read unless a hook asks for it", async () => {
  const metadata = {
    get costly() {
      throw new Error("read");
    },
  };
  expect((await talk(mailWorld(), { hooks: [hook(() => ({ end: "done" }))], metadata })).endReason).toBe("done");
});

test("a hook reads back its own records, under a step id of any name", async () => {
  let own = null;
  const note = (turn) => {
    turn.record({ n: turn.number });
    own = turn.records();
  };
  const run = await talk(mailWorld([WEEK[0]]), { hooks: [hook(note), nextEvent()], stepId: "__proto__" });
  expect(own).toEqual([
    { hook: "mine", turn: 1, n: 1 },
    { hook: "mine", turn: 2, n: 2 },
  ]);
  expect(Object.entries(run.metadata.post_turn_hooks).map(([id, list]) => [id, list.length])).toEqual([
    ["__proto__", 4],
  ]);
});

test.each([[{ turn: 1 }], [{ hook: "x" }], ["text"]])("record refuses %j", async (entry) => {
  const run = await talk(mailWorld(), { hooks: [hook((turn) => turn.record(entry))] });
  expect(run.error.message).toMatch(/record\(\) takes an object/);
});

describe.each(Object.entries(WAYS))("a hook's env %s", (_, reach) => {
  const withEnv = async (sim, use) => {
    const run = await talk(await reach(sim, { id: "mail" }), {
      hooks: [hook(async ({ envs }) => (await use(envs[0])) ?? { end: "done" })],
    });
    if (run.error) throw run.error;
  };

  test("tags the hook's calls as its own", async () => {
    const sim = mailWorld();
    const events = [];
    sim.subscribe((event) => events.push(event));
    await withEnv(sim, async (env) => {
      expect(await env.callTool("send", { to: "a" }, "hook")).toEqual({
        isError: false,
        value: { sent: { to: "a" } },
        content: [{ type: "text", text: '{"sent":{"to":"a"}}' }],
      });
      await expect(env.callTool("nothing", {}, "hook")).rejects.toThrow(/unknown/);
      await expect(env.callTool("send", {})).rejects.toThrow(/needs a role/);
    });
    expect(events.filter(({ type }) => type === "call")).toMatchObject([
      { role: "hook", source: "post_turn_hook", hook_artifact_id: "mine" },
    ]);
  });

  test("reaches the clock, and gives a refusal's status", async () => {
    await withEnv(mailWorld(WEEK), async (env) => {
      expect([env.envId, env.supports(CLOCK, "advance"), env.supports(CLOCK, "toString")]).toEqual([
        "mail",
        true,
        false,
      ]);
      expect(await env.invoke(CLOCK, "advance", { virtual_time: TUE })).toMatchObject({ due: ["tuesday"] });
      await expect(env.invoke(CLOCK, "advance", { virtual_time: MON })).rejects.toMatchObject({ status: 400 });
      await expect(env.invoke("urn:agentenv:enable-tool/v1", "enable", {})).rejects.toThrow(/a hook may invoke/);
    });
  });
});

test("a hook module is found by its path or its bare name, and checks its own params", async () => {
  const baseDir = folderWith({
    "desk.mjs": `export default (turn, { reason }) => ({ end: reason });
      export function checkParams({ reason }) { if (!reason) throw new Error("reason is missing"); }`,
  });
  const hooks = await loadHooks(
    [{ file_artifact_id: "desk", file_artifact_version: 2, params: { reason: "closed" } }],
    { baseDir },
  );
  expect(
    (await talk(mailWorld(), { hooks: [{ id: "desk", hook: hooks[0].postTurn, params: hooks[0].params }] })).endReason,
  ).toBe("closed");
  await expect(loadHooks(["./desk.mjs"], { baseDir })).rejects.toThrow(/params of the hook.*reason is missing/);
});

test.each([
  ["next-event", /not a built-in \(next-env-event/],
  ["empty.mjs", /must export default a function/],
  ["broken.mjs", /cannot be loaded/],
  [{ file_artifact_id: "next-env-event", parms: {} }, /parms/],
  [{ file_artifact_id: "next-env-event", file_artifact_version: 0 }, /file_artifact_version/],
  [nextEvent({ end: FRI }), /end/],
  [nextEvent({ end_time: "Friday" }), /end_time/],
  [nextEvent({ nudge: "{event} came" }), /nudge/],
  [nextEvent({ nudge: " " }), /nudge/],
  [nextEvent({ settle_timeout_seconds: 0 }), /settle_timeout_seconds/],
  [nextEvent({ wake: "always" }), /wake/],
  [nextEvent({ person_messages: [{ text: "Hi" }] }), /person_messages\[0\]\.at/],
])("the hook %j is refused as it loads", async (entry, cause) => {
  const baseDir = folderWith({ "empty.mjs": "export const a = 1;", "broken.mjs": "throw new Error('no');" });
  const error = await loadHooks([entry], { baseDir }).catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(cause);
});
