import { InputError, toInstant } from "tickless";
import { localEnv } from "tickless/agent";
import { serveControlPort } from "tickless/http";
import { describe, expect, test } from "vitest";
import { at, connect, hook, MON, mailWorld, never, nextEvent, TUE, talk, WAYS, WEEK } from "./stage.js";

const onSecondTurn = (misbehave) => (turn) => (turn.number === 1 ? "Done." : misbehave(turn));

test.each([
  ["throws", () => JSON.parse("{"), "agent_failed", /"default-agent" failed/],
  ["hangs", never, "agent_timeout", /no reply within 0.05 s/],
  ["answers a number", () => 42, "agent_invalid_reply", /got 42/],
  ["answers nothing", () => undefined, "agent_invalid_reply", /got undefined/],
  ["answers a bad part", () => [{ kind: "song" }], "agent_invalid_reply", /kind/],
  [
    "answers a circular object",
    () => {
      const loop = {};
      return Object.assign(loop, { loop });
    },
    "agent_invalid_reply",
    /must reply with text/,
  ],
])(
  "an agent that %s ends the run with a named reason, and every turn so far is kept",
  async (_, misbehave, reason, cause) => {
    const run = await talk(mailWorld(WEEK), { turn: onSecondTurn(misbehave), timeoutSeconds: 0.05 });
    expect([run.endReason, run.stamps]).toEqual([reason, [MON, MON, TUE]]);
    expect(run.error.message).toMatch(cause);
    expect(run.entries.at(-1)).toMatchObject({ type: "conversation_end", reason, error: run.error.message });
  },
);

test("a module that exports the agent in place of its factory is told so", async () => {
  expect((await talk(mailWorld(), { agent: async () => "Done." })).error.message).toMatch(/must return a function/);
});

describe("an interruption keeps every turn", () => {
  const interrupted = (sim, makeOptions) => {
    const controller = new AbortController();
    const hang = () => {
      setTimeout(() => controller.abort());
      return never();
    };
    return talk(sim(hang), { signal: controller.signal, ...makeOptions(hang) });
  };

  test("while the agent hangs, whose signal is aborted", async () => {
    let signal = null;
    const run = await interrupted(
      () => mailWorld(WEEK),
      (hang) => ({
        turn: onSecondTurn((turn) => {
          signal = turn.signal;
          return hang();
        }),
      }),
    );
    expect([run.endReason, run.stamps, signal.aborted]).toEqual(["interrupted", [MON, MON, TUE], true]);
  });

  test("while a hook hangs", async () => {
    const run = await interrupted(
      () => mailWorld(),
      (hang) => ({ hooks: [hook(hang)] }),
    );
    expect([run.endReason, run.stamps]).toEqual(["interrupted", [MON, MON]]);
  });

  test("while a tool hangs in the think time, and leaves the clock free", async () => {
    let sim = null;
    const world = (hang) => {
      sim = mailWorld([at("a", "PT1M", { type: "tool", tool: "hang" })], { tools: { hang: { run: hang } } });
      return sim;
    };
    const run = await interrupted(world, () => ({ thinkTime: 600_000_000 }));
    expect([run.endReason, run.messages.length]).toEqual(["interrupted", 1]);
    expect(() => sim.setRate(0)).not.toThrow();
  });

  test("though the agent never yields to the event loop", async () => {
    const tick = { id: "tick", when: { type: "time", every: "PT1S" }, actions: [] };
    const run = await talk(mailWorld([tick]), {
      hooks: [nextEvent({})],
      maxTurns: Infinity,
      signal: AbortSignal.timeout(20),
    });
    expect(run.endReason).toBe("interrupted");
  });
});

test("a gateway that goes away ends the run as env_failed", async () => {
  const port = await serveControlPort(mailWorld(WEEK), { port: 0 });
  const run = await talk(await connect(port.url, { id: "mail" }), {
    turn: onSecondTurn(() => port.close().then(() => "Done.")),
  });
  expect([run.endReason, run.stamps]).toEqual(["env_failed", [MON, MON, TUE, undefined]]);
  expect(run.error.message).toMatch(/env "mail" at http.* did not answer/);
});

test("a listener that throws ends the run with its error", async () => {
  const listener = () => {
    throw new Error("the disk is full");
  };
  expect((await talk(mailWorld(WEEK), { listener })).error.message).toMatch(/the disk is full/);
});

test.each([
  { maxTurns: 0 },
  { timeoutSeconds: -1 },
  { thinkTime: "PT1M" },
  { toolEnvIds: ["other"] },
  { waitTool: true, end: "Friday" },
])("the option %j is refused before the first turn", (options) =>
  expect(talk(mailWorld(), options)).rejects.toThrow(InputError),
);

describe.each(Object.entries(WAYS))("what an agent is given %s", (_, reach) => {
  test("is its role's tools and no more, and only for the length of the turn", async () => {
    const sim = mailWorld([at("open", TUE, { type: "permission", action: "enable", role: "ops", tools: ["send"] })]);
    sim.disableTools("ops", ["send"]);
    const calls = [];
    sim.subscribe((event) => event.type === "call" && calls.push(event));
    const turns = [];
    const results = [];
    const turn = async (given) => {
      turns.push({ ...given });
      results.push(await given.callTool("send", {}, { role: "default", source: "post_turn_hook" }));
      if (given.number === 2) for (const tool of ["deliver", "nothing"]) results.push(await given.callTool(tool));
      return "Done.";
    };
    await talk(await reach(sim), { turn, role: "ops" });

    expect(Object.keys(turns[0]).sort()).toEqual(["callTool", "message", "now", "number", "parts", "signal", "tools"]);
    expect(turns.map(({ now }) => now)).toEqual([toInstant(MON), toInstant(TUE)]);
    expect(turns.map(({ tools }) => tools.map(({ name }) => name).sort())).toEqual([
      ["get_time", "read"],
      ["get_time", "read", "send"],
    ]);
    expect(results.map(({ isError }) => isError)).toEqual([true, false, true, true]);
    expect(JSON.stringify(results[2]).replace("deliver", "nothing")).toBe(JSON.stringify(results[3]));
    expect(await turns[1].callTool("send")).toMatchObject({ isError: true, value: "this turn is over" });
    expect(calls.map(({ role, source }) => [role, source === "post_turn_hook"])).toEqual([["ops", false]]);
  });

  test("spans several envs, with a prefix where names clash", async () => {
    const first = localEnv(mailWorld(), { id: "home" });
    const second = await reach(mailWorld([at("a", "PT0S")], { tools: { book: { run: () => "booked" } } }), {
      id: "@work",
    });
    const turn = async ({ tools, callTool }) => {
      const values = [];
      for (const tool of ["read", "_work__read", "book"]) values.push((await callTool(tool)).value);
      return JSON.stringify([tools.map(({ name }) => name).sort(), values]);
    };
    const run = await talk([first, second], { turn });
    expect(JSON.parse(run.messages[1].parts[0].text)).toEqual([
      ["_work__read", "_work__send", "book", "get_time", "read", "send"],
      [[], ["a"], "booked"],
    ]);
  });
});
