import fc from "fast-check";
import { Simulation } from "tickless";
import { SCRIPT_START, sampleTools, triggerArbitrary } from "tickless/testing";
import { expect, test } from "vitest";
import { runs } from "../settings.js";
import { damage, damaged, orRefused, REFUSED } from "./damage.js";

const joined = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { maxLength }).map((chosen) => chosen.join(""));

/** The arguments that the trigger's action was called with, or undefined if it made no call. */
async function setOff({ where = {}, args = {} }, callArgs) {
  let heard: unknown;
  const tools = { cause: { run: () => "done" }, effect: { run: (given) => (heard = given) } };
  const sim = new Simulation({ tools });
  const when = { type: "action", tool: "cause", where };
  sim.register({ triggers: [{ when, actions: [{ type: "tool", tool: "effect", args }] }] });
  await sim.callTool("cause", callArgs);
  await sim.settled();
  return heard;
}

test("a template is refused unless every placeholder is well formed, and is then filled once", async () => {
  const values = { "${args.x}": "${args.n}$&", "${args.n}": "7", "${args.gone?}": "", "${word}": "${word}" };
  const loose = ["${", "}", "$", "{", "?", ".", "[", "args.", " ", "\n", "☃", "\\", "$&"];
  const property = fc.asyncProperty(joined([...Object.keys(values), ...loose], 6), async (template) => {
    const text = `<${template}>`;
    const heard = await orRefused(() => setOff({ args: { text } }, { x: values["${args.x}"], n: 7 }));
    const placeholders = /\$\{[^}]*\}?/g;
    const isWellFormed = (text.match(placeholders) ?? []).every((placeholder) => placeholder in values);
    expect(heard).toEqual(isWellFormed ? { text: text.replace(placeholders, (found) => values[found]) } : REFUSED);
  });
  await fc.assert(property, runs(400));
});

test("a path is refused unless it is well formed, and then finds only what the JSON itself holds", async () => {
  const args = JSON.parse('{"a": {"a": [[1], {"a": "text"}], "__proto__": {"a": 1}}, "list": [{"a": 1}, "text"]}');
  const present = ["a", "a.a", "a.a[0]", "a.a[0][0]", "a.a[1]", "a.a[1].a", "a.__proto__", "a.__proto__.a"];
  present.push("list", "list[0]", "list[0].a", "list[1]");
  const inherited = [".__proto__", ".constructor", ".length", ".toString"];
  const broken = [".", "[", "]", "[-1]", "[x]", "[]", ". ", ".-"];
  const tail = joined([".a", ".a", "[0]", "[1]", "[9]", ...inherited, ...broken], 3);
  const property = fc.asyncProperty(fc.constantFrom("a", "list", "__proto__"), tail, async (head, rest) => {
    const path = head + rest;
    const heard = await orRefused(() => setOff({ where: { [`args.${path}`]: { exists: true } } }, args));
    if (/^\w+(\.\w+|\[\d+\])*$/.test(path)) expect(heard).toEqual(present.includes(path) ? {} : undefined);
    else expect(heard).toBe(REFUSED);
  });
  await fc.assert(property, runs(400));
});

test("any hours are refused, or else open within three weeks and let the work run then", async () => {
  const mostly = (...good) =>
    fc.oneof({ weight: 12, arbitrary: fc.constantFrom(...good) }, { weight: 1, arbitrary: junk });
  const junk = fc.oneof(joined(["0", "2", "4", "9", "60", ":", "-", "+", " ", "٩"], 5), fc.jsonValue({ maxDepth: 1 }));
  const time = mostly("00:00", "9:00", "02:15", "02:45", "23:59", "24:00");
  const hours = fc.record(
    {
      start: time,
      end: time,
      days: fc.array(mostly("sun", "Monday", "FRI"), { maxLength: 2 }),
      holidays: fc.array(mostly("2026-03-06", "2026-03-15", "2026-02-30", "9999-01-01"), { maxLength: 1 }),
      time_zone: mostly("America/New_York", "utc", "Pacific/Kiritimati"),
      utc_offset: mostly("+14:00", "-03:30", "+24:00"),
    },
    { requiredKeys: ["start", "end"] },
  );
  let accepted = 0;
  const property = fc.asyncProperty(hours, async (given) => {
    const worked = [];
    const sim = new Simulation({ executors: { desk: ({ now }) => worked.push(now) } });
    sim.setTime(SCRIPT_START);
    const actions = [{ type: "nl", instruction: "Reply.", executor: "desk" }];
    const triggers = [{ when: { type: "time", at: "PT0S" }, actions }];
    if (
      (await orRefused(() => sim.register({ triggers, executors: { desk: { role: "desk", hours: given } } }))) ===
      REFUSED
    )
      return;
    accepted++;
    await sim.settled();
    const opening = sim.nextEventAt ?? sim.now;
    await sim.runUntil("P21D");
    expect(worked).toEqual([opening]);
  });
  await fc.assert(property, runs(400));
  expect(accepted).toBeGreaterThan(15);
});

test("a damaged trigger is refused and leaves nothing behind, or else runs", async () => {
  const property = fc.asyncProperty(triggerArbitrary({ anchors: ["anchor"] }), damage, async (trigger, change) => {
    const sim = new Simulation({ tools: sampleTools, executors: { desk() {}, anytime() {} } });
    sim.setTime(SCRIPT_START);
    const anchor = { id: "anchor", when: { type: "time", every: "PT5H" }, actions: [] };
    const before = sim.state();
    if ((await orRefused(() => sim.register({ triggers: [anchor, damaged(trigger, change)] }))) === REFUSED) {
      return void expect(sim.state()).toEqual(before);
    }
    await sim.callTool("note", { n: 1 });
    await sim.runUntil("P1D");
    expect(sim.trigger("anchor").fire_count).toBe(4);
  });
  await fc.assert(property, runs(400));
});
