import { compileExpectations, previewRemarks } from "tickless/grade";
import { expect, test } from "vitest";
import { at, play } from "./play.js";

const MINUTE = 60_000_000;
const onWaking = { frozen: true, thinkMicros: 0, wake: "event", selfWakes: false };
const notice = {
  id: "notice",
  when: { type: "time", at: "PT5H" },
  actions: [{ type: "notify", channel: "Mail", text: "Hi" }],
};
const triggers = [
  at("alert", "PT1H"),
  at("noise", "PT3H"),
  notice,
  { id: "reply", when: { type: "action", tool: "ack" }, actions: [] },
];

test.each([
  [{ within: "PT1M" }, {}, "cannot be missed"],
  [{ after: "reply", within: "PT1M" }, {}, "cannot be missed"],
  [{ within: "PT1M" }, { thinkMicros: MINUTE }, null],
  [{ within: "PT1M" }, { thinkMicros: 2 * MINUTE }, "cannot be met"],
  [{ within: "PT1M" }, { thinkMicros: Infinity }, null],
  [{ within: "PT1M" }, { frozen: false }, null],
  [{ within: "PT1M" }, { wake: "notification" }, "cannot be met"],
  [{ within: "PT4H" }, { wake: "notification" }, null],
  [{ within: "PT4H" }, { wake: "never" }, "cannot be met"],
  [{ not_before: "PT1H", within: "PT2H" }, {}, null],
  [{ not_before: "PT1H", within: "PT119M" }, {}, "cannot be met"],
  [{ not_before: "PT1H", within: "PT119M" }, { selfWakes: true }, null],
  [{ not_before: "PT1H", within: "PT119M" }, { otherWakes: [Date.parse("2026-03-02T11:30:00Z") * 1000] }, null],
  [{ not_before: "PT5H" }, {}, "cannot be met"],
  [{ not_before: "PT5H", within: "P1D" }, {}, null],
])("of %j, woken with %j, preview says: %s", async (window, waking, remark) => {
  const { entries } = await play({ triggers, expect: [] });
  const expectations = compileExpectations([{ id: "acks", after: "alert", call: { tool: "ack" }, ...window }]);
  const remarks = previewRemarks(entries, expectations, { ...onWaking, ...waking });
  expect(remarks).toEqual(remark === null ? [] : [expect.stringContaining(`"acks" ${remark}`)]);
});
