import { InputError } from "tickless";
import { Kernel } from "tickless/kernel";
import { expect, test } from "vitest";
import { MONDAY, noting, onCall, slowTool, world } from "../support/world.js";

const throwing = (error) => () => {
  throw error;
};

test.each([
  ["an object with no prototype", throwing(Object.create(null)), "{}"],
  ["a rejection with one", () => Promise.reject(Object.create(null)), "{}"],
  ["a plain object with a message", throwing({ message: "no stock" }), "no stock"],
  ["a plain object without", throwing({ status: 503 }), '{"status":503}'],
])("a tool that throws %s fails its action and nothing else", async (_, run, detail) => {
  const { sim, notes } = world({
    tools: { odd: { run } },
    triggers: [noting("a", { at: "PT1H" }, { tool: "odd" }), noting("b", { at: "PT2H" })],
  });
  await sim.runUntil();
  expect(sim.logEntries().find(({ kind }) => kind === "failed")).toMatchObject({ trigger_id: "a", detail });
  expect(notes).toEqual(["b 03-02T11:00"]);
});

test("an answer that throws when it is read is null to a listener, and stops nothing", async () => {
  const values = [];
  const { sim } = world({
    tools: { note: { run: async () => ({ toJSON: throwing(new Error("no")) }) } },
    listeners: [(event) => event.type === "action_call" && values.push(event.value)],
    triggers: [noting("a", { at: "PT1H" })],
  });
  await sim.runUntil();
  expect([sim.triggerStatus("a"), values]).toEqual(["fired", [null]]);
});

test("a call made as a run starts is heard at the present instant", async () => {
  const { sim } = world({ triggers: [noting("a", { at: "PT1H", unless: { tool: "send" } })] });
  await Promise.all([sim.runUntil("PT2H"), sim.callTool("send")]);
  expect(sim.triggerStatus("a")).toBe("cancelled");
});

test("loading a snapshot answers the calls that barriers held", async () => {
  const trigger = { ...noting("a", onCall("send"), { tool: "slow" }), barrier: { at: "provoking_call" } };
  const { sim } = world({ tools: { slow: slowTool() }, triggers: [trigger] });
  const snapshot = sim.snapshot();
  const held = sim.callTool("send");
  sim.load(snapshot);
  expect((await held).isError).toBe(false);
});

test("a value of the wrong kind is refused as bad input", async () => {
  const { sim } = world();
  const circular = {};
  circular.self = circular;
  expect(() => sim.register({ triggers: circular })).toThrow(InputError);
  expect(() => sim.setTime(MONDAY, { timeZone: 5 })).toThrow("unknown time zone 5");
  await expect(sim.observe({ name: "send" })).rejects.toThrow("tool: expected a string");
  expect(() => new Kernel().readRealTime(Number.NaN)).toThrow(InputError);
  expect(() => new Kernel().register({ triggers: [] })).toThrow("compileRegistration");
});

test("the kernel takes an instant in any form, and keeps microseconds", () => {
  const kernel = new Kernel();
  kernel.setTime(new Date(0));
  kernel.advance("1970-01-01T00:00:01Z");
  expect(kernel.now).toBe(1e6);
});

test("a listing is the caller's own to change", () => {
  world().sim.listTools()[0].parameters.type = "changed";
  expect(world().sim.listTools()[0].parameters.type).toBe("object");
});
