import { toInstant } from "tickless";
import { AgentTriggers, compileAgentTriggers } from "tickless/agent";
import { describe, expect, test } from "vitest";
import { hook, MON, mailWorld, never, nextEvent, THU, TUE, talk, WAYS, WEEK } from "./stage.js";

const say = (text) => ({ type: "say", text });
const END = { type: "end" };
const step = (turn, cmp = "eq") => ({ type: "step", turn, cmp });
const rule = (id, when, ...actions) => ({ id, when, actions });

function script(...list) {
  const triggers = new AgentTriggers();
  triggers.register(compileAgentTriggers(list));
  return triggers;
}

const peer = (turn, kind = "simulated") => ({ find: () => ({ kind, agent: () => turn }) });
const inTurn =
  (...answers) =>
  ({ number }) =>
    answers[number - 1];

describe("agent triggers", () => {
  test("every match fires, in the order of registration, and once in each context", () => {
    const triggers = script(rule("a", step(1, "gte"), say("A")), {
      ...rule("b", step(1, "gte"), say("B"), END),
      once: false,
    });
    expect(triggers.decide({ turn: 1 })).toEqual({
      parts: [{ kind: "text", text: "A\nB" }],
      done: true,
      fired: ["a", "b"],
    });
    expect(triggers.decide({ turn: 2 }).fired).toEqual(["b"]);
    expect(triggers.decide({ turn: 2, context_id: "other" }).fired).toEqual(["a", "b"]);
  });

  test("conditions read the reply and the envs, and nest", () => {
    const stuck = { type: "conversational", where: { message: { regex: "(?i)stuck" } } };
    const sent = { type: "env_trigger", env_id: "mail", trigger_id: "sent" };
    const fires = (request) =>
      script(rule("a", { type: "all", of: [sent, { type: "any", of: [stuck, step(6)] }] }, END)).decide(request).done;
    const env_triggers = { mail: { sent: "fired" } };
    expect(fires({ turn: 1, solver_message: "STUCK", env_triggers })).toBe(true);
    expect(fires({ turn: 6, env_triggers })).toBe(true);
    expect(fires({ turn: 1, solver_message: "fine", env_triggers })).toBe(false);
    expect(fires({ turn: 6, env_triggers: { mail: { sent: "armed" } } })).toBe(false);
  });

  test("a turn that does not move on starts the context afresh", () => {
    const triggers = script(rule("a", step(1, "gte"), say("A")));
    expect([1, 2, 2].map((turn) => triggers.decide({ turn }).fired)).toEqual([["a"], [], ["a"]]);
    expect(triggers.state().firing_log.map(({ kind }) => kind)).toEqual(["registered", "fired", "reset", "fired"]);
  });

  test("with record_unfired off, a decision that fires nothing leaves no turn behind", () => {
    const triggers = script(rule("a", step(1, "gte"), say("A")));
    triggers.decide({ turn: 1 });
    triggers.decide({ turn: 2, record_unfired: false });
    expect(triggers.decide({ turn: 2 }).fired).toEqual([]);
  });

  test("registration takes the same spec again, makes up missing ids, and is all or nothing", () => {
    const triggers = script(rule("a", { type: "step" }, END));
    const again = compileAgentTriggers([
      { ...rule("a", step(1), END), note: "dropped" },
      { when: step(2), actions: [END] },
    ]);
    expect(triggers.register(again).added).toEqual(["a", expect.stringMatching(/^trg_[0-9a-f]{12}$/)]);
    expect(() => triggers.register(compileAgentTriggers([rule("c", step(3), END), rule("a", step(2), END)]))).toThrow(
      /another spec/,
    );
    expect(triggers.size).toBe(2);
  });

  test.each([
    [[], /triggers/],
    [[rule("a", step(1))], /actions/],
    [[rule("a", step(0), END)], /turn/],
    [[rule("a", { type: "time" }, END)], /when/],
    [[rule("a", { type: "all", of: [] }, END)], /of/],
    [[rule("a", step(1), say(""))], /text/],
    [[rule("a", { type: "conversational", where: { message: { regex: "(" } } }, END)], /regex/],
    [[rule("a", { type: "conversational", where: { message: { exists: true }, other: {} } }, END)], /other/],
    [[rule("a", step(1), END), rule("a", step(1), END)], /twice/],
    [[rule("a", step(1), ...Array(3).fill(say("x".repeat(8000))))], /16 KiB/],
    [Array.from({ length: 257 }, (_, n) => rule(`t${n}`, step(1), END)), /256/],
  ])("bad list %# is refused with its cause", (list, cause) => {
    expect(() => compileAgentTriggers(list)).toThrow(cause);
  });
});

test.each(Object.entries(WAYS))(
  "a trigger answers in place of the nudge once its env trigger has fired, %s",
  async (_, reach) => {
    const triggers = script(
      rule("ask", { type: "env_trigger", env_id: "env", trigger_id: "tuesday" }, say("Seen it?")),
    );
    const run = await talk(await reach(mailWorld(WEEK)), { user: { triggers } });
    expect([run.wakes, run.said[1]]).toEqual([[MON, TUE, THU], "Seen it?"]);
    expect(run.metadata.env_trigger_snapshots.conversation).toEqual([
      { turn: 1, envs: { env: { tuesday: "fired", thursday: "armed" } } },
    ]);
    expect(run.metadata.agent_trigger_firings.conversation).toEqual([{ turn: 1, fired: ["ask"] }]);
  },
);

test("a firing trigger answers first, with no jump, also when nothing is pending", async () => {
  const sim = mailWorld([WEEK[0]]);
  const triggers = script(rule("a", step(1), say("First.")), rule("b", step(3), say("Bye."), END));
  const run = await talk(sim, { user: { triggers } });
  expect(run.wakes).toEqual([MON, MON, TUE, TUE]);
  expect([run.endReason, run.turns, run.said[3], sim.now]).toEqual(["agent_trigger_done", 3, "Bye.", toInstant(TUE)]);
});

test("a once-only trigger fires once, however often hooks ask", async () => {
  const triggers = script(rule("once", step(1, "gte"), say("Once.")));
  const pester = async (turn) => {
    await Promise.all([turn.userTriggers(), turn.userTriggers()]);
    return turn.userTriggers();
  };
  const run = await talk(mailWorld(WEEK), { hooks: [hook(pester), hook(pester), nextEvent()], user: { triggers } });
  expect(run.said.filter((text) => text === "Once.")).toHaveLength(1);
  expect(run.metadata.agent_trigger_state.conversation.map(({ kind }) => kind)).toEqual(["registered", "fired"]);
  expect(run.turns).toBe(4);
});

test("concurrent asks reach the user once, with the note, and all get that answer", async () => {
  const heard = [];
  const user = peer(({ message }) => heard.push(message) && '{"message":"","done":true}');
  const ask = async (turn) => {
    const answers = await Promise.all([turn.askUser("Be brief."), turn.askUser(), turn.userTriggers()]);
    expect(answers).toEqual(Array(3).fill({ end: "user_done" }));
    return answers[0];
  };
  expect((await talk(mailWorld(), { hooks: [hook(ask)], user })).endReason).toBe("user_done");
  expect(heard).toEqual([expect.stringMatching(/^Done\.\n.*Be brief\.$/)]);
});

test.each([
  ["something else", async (turn) => (await turn.askUser()) && { message: "Mine." }],
  ["nothing", (turn) => void turn.askUser()],
  ["the answer, altered", async (turn) => Object.assign(await turn.askUser(), { message: [] })],
])("a hook that asks the user and returns %s fails", async (_, ask) => {
  const run = await talk(mailWorld(), { hooks: [hook(ask)], user: peer(() => "Hi.") });
  expect([run.endReason, run.error.message]).toEqual(["hook_failed", expect.stringMatching(/return that answer/)]);
});

test("triggers come before a simulated user, whose JSON is read and whose other text is passed on", async () => {
  const answers = inTurn('{"message":"Two.","done":false,"mood":"calm"}', "Three.", '{"message":"Four."}', {
    message: "Unsent.",
    done: true,
  });
  const run = await talk(mailWorld(), {
    hooks: [],
    user: { ...peer(answers), triggers: script(rule("a", step(1), say("One."))) },
  });
  expect(run.said.slice(1)).toEqual(["One.", "Two.", "Three.", '{"message":"Four."}']);
  expect(run.endReason).toBe("user_done");
  expect(run.metadata.usersim_turn_outputs.conversation).toEqual([{ turn: 2, fields: { mood: "calm" } }]);
  expect(run.metadata.agent_trigger_firings.conversation.map(({ fired }) => fired.length)).toEqual([1, 0, 0, 0, 0]);
});

test("a person's parts are passed on unchanged, a person sees no note, and nobody is asked after the last turn", async () => {
  const parts = [
    { kind: "text", text: '{"message":"a","done":true}' },
    { kind: "data", data: { a: 1 } },
  ];
  const heard = [];
  const user = peer(({ message, tools }) => heard.push([message, tools]) && parts, "person");
  const run = await talk(mailWorld(), {
    hooks: [hook((turn) => (turn.last ? null : turn.askUser("Secret.")))],
    user,
    maxTurns: 2,
  });
  expect(run.messages[2].parts).toEqual(parts);
  expect(heard).toEqual([["Done.", []]]);
});

test.each([
  ["user_timeout", never, false],
  ["user_no_parts", () => [], false],
  ["user_failed", () => Promise.reject(new Error("no")), true],
  ["user_failed", () => 42, true],
])("a user can end the run as %s", async (reason, turn, isFault) => {
  const run = await talk(mailWorld(), { hooks: [], user: { ...peer(turn), timeoutSeconds: 0.02 } });
  expect([run.endReason, run.error !== undefined, run.messages.length]).toEqual([reason, isFault, 2]);
});

test("the user is looked up before turn 1 without hooks, and otherwise only when needed", async () => {
  const user = { find: () => Promise.reject(new Error("nobody is there")) };
  let turns = 0;
  await expect(talk(mailWorld(), { hooks: [], user, turn: () => String(++turns) })).rejects.toThrow("nobody is there");
  await expect(talk(mailWorld(), { hooks: [] })).rejects.toThrow(/nobody can answer/);
  expect(turns).toBe(0);
  expect((await talk(mailWorld(), { hooks: [], user, maxTurns: 1 })).error).toBeUndefined();
  expect((await talk(mailWorld(WEEK), { user })).error).toBeUndefined();
  expect(await talk(mailWorld(), { hooks: [hook(() => null)], user })).toMatchObject({
    endReason: "user_failed",
    turns: 1,
  });
});
