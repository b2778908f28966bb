import assert from "node:assert/strict";
import fc from "fast-check";
import { playScript, SCRIPT_START, sampleTools, scriptArbitrary } from "tickless/testing";
import { expect, test } from "vitest";
import { predict } from "./model/index.js";
import { observed } from "./model/observed.js";
import { runs } from "./settings.js";

test("the simulation and a model that scans everything agree on every step of any script", async () => {
  const agree = fc.asyncProperty(scriptArbitrary(), async (script) => {
    const { frames } = await playScript(script);
    const predicted = predict(script, sampleTools({ persist() {} }), SCRIPT_START);
    for (const [step, frame] of frames.entries()) {
      assert.deepEqual({ step, ...observed(frame) }, { step, ...predicted[step] });
    }
  });
  await fc.assert(agree, runs(300));
});

test("an opening that a jump passes takes its turn by its own instant", async () => {
  const executors = { desk: { role: "desk", hours: { start: "10:00", end: "17:00" } } };
  const triggers = [
    { id: "later", when: { type: "time", at: "PT2H" }, actions: [] },
    {
      id: "opening",
      when: { type: "time", at: "PT0S" },
      actions: [
        { type: "nl", instruction: "Go.", executor: "desk" },
        { type: "tool", tool: "note" },
      ],
    },
  ];
  const steps = [
    { op: "set_time", to: SCRIPT_START, rate: 0 },
    { op: "register", triggers, executors },
    { op: "advance", to: "PT3H" },
  ];
  const { frames } = await playScript({ seed: 0, steps });
  const fired = frames[2].log.filter(({ kind }) => kind === "fired");
  expect(fired.map(({ trigger_id }) => trigger_id)).toEqual(["opening", "later"]);
});

test("a follow-up that has its mark closes no cycle, whatever else is in the batch", async () => {
  const after = (id, anchor) => ({ id, when: { type: "time", after: anchor, offset: "PT1H" }, actions: [] });
  const steps = [
    { op: "set_time", to: SCRIPT_START, rate: 0 },
    { op: "register", triggers: [{ id: "a", when: { type: "time", at: "PT0S" }, actions: [] }, after("b", "a")] },
    { op: "remove", ids: ["a"] },
    { op: "register", triggers: [after("a", "b"), after("c", "a")] },
  ];
  const { frames } = await playScript({ seed: 0, steps });
  expect(frames.map(({ refused }) => refused).filter(Boolean)).toEqual([]);
});
