import fc from "fast-check";
import { compileExpectations, grade } from "tickless/grade";
import { expect, test } from "vitest";

const MINUTE = 60_000_000;
const T0 = Date.parse("2026-03-02T09:00:00Z") * 1000;

const happening = fc.record({
  gap: fc.integer({ min: 0, max: 3 }),
  isFire: fc.boolean(),
  // Mostly one value, so that windows compete.
  id: fc.constantFrom("a", "a", "a", "a", "b", 1, "1"),
});

const story = fc.record({
  happenings: fc.array(happening, { maxLength: 13, size: "max" }),
  notBefore: fc.integer({ min: 0, max: 7 }),
  length: fc.option(fc.integer({ min: 0, max: 6 })),
  isPaired: fc.boolean(),
});

function build({ happenings, notBefore, length, isPaired }) {
  const entries = [];
  const windows = [];
  const calls = [];
  let minute = 0;
  for (const { gap, isFire, id } of happenings) {
    minute += gap;
    const stamp = { env: "env", at: T0 + minute * MINUTE };
    const position = entries.length;
    if (isFire) {
      const from = minute + notBefore;
      windows.push({ position, id, from, to: from + (length ?? Infinity) });
      const fire = { number: windows.length, results: [{ id }] };
      entries.push({ ...stamp, type: "log", entry: { kind: "fired", trigger_id: "alert" }, fire });
    } else {
      calls.push({ position, id, minute });
      entries.push({ ...stamp, type: "call", call: position, role: "default", tool: "ack", args: { id } });
      entries.push({ ...stamp, type: "result", call: position, is_error: false, value: null });
    }
  }
  entries.push({ type: "end", at: T0 + 100 * MINUTE, reason: "end_time" });
  const expectation = {
    id: "acks",
    after: "alert",
    call: { tool: "ack", ...(isPaired && { where: { id: { equals: "${anchor.results[0].id}" } } }) },
    not_before: `PT${notBefore}M`,
    ...(length !== null && { within: `PT${notBefore + length}M` }),
  };
  const fits = (call, window) => window.position < call.position && (!isPaired || window.id === call.id);
  return { entries, windows, calls, expectation, fits };
}

const timing = (call, window) => (call.minute < window.from ? "early" : call.minute > window.to ? "late" : "on_time");

/** Tries every way in which each call, in turn, serves a window that is still unanswered, if it fits one. */
function mostOnTime([call, ...rest], windows, fits) {
  if (!call) return 0;
  const choices = windows.filter((window) => fits(call, window));
  if (choices.length === 0) return mostOnTime(rest, windows, fits);
  const totals = choices.map((chosen) => {
    const others = windows.filter((window) => window !== chosen);
    return Number(timing(call, chosen) === "on_time") + mostOnTime(rest, others, fits);
  });
  return Math.max(...totals);
}

test("the matching is a legal one, with as many on time as brute force finds", () => {
  const property = fc.property(story, (drawn) => {
    const { entries, windows, calls, expectation, fits } = build(drawn);
    fc.pre(windows.length > 0);
    const result = grade(entries, compileExpectations([expectation]));
    const rows = result.verdicts.map(({ verdict }, index) => ({
      verdict,
      call: calls.find(({ position }) => position === result.windows[index].reactionIndex),
    }));
    const served = rows.filter(({ verdict }) => verdict !== "duplicate");
    const duplicates = rows.filter(({ verdict }) => verdict === "duplicate").map(({ call }) => call);

    expect(served.map(({ verdict }) => verdict)).toEqual(
      windows.map((window, index) => {
        const { call } = served[index];
        return call ? fits(call, window) && timing(call, window) : "missed";
      }),
    );
    // Every call that fits a window is used once, and is a duplicate only if all that it fits had been answered.
    const used = rows.flatMap(({ call }) => call ?? []).sort((a, b) => a.position - b.position);
    expect(used).toEqual(calls.filter((call) => windows.some((window) => fits(call, window))));
    for (const call of duplicates) {
      const passedOver = windows.filter(
        (window, index) => fits(call, window) && (served[index].call?.position ?? Infinity) > call.position,
      );
      expect(passedOver).toEqual([]);
    }
    expect(served.filter(({ verdict }) => verdict === "on_time").length).toBe(mostOnTime(calls, windows, fits));
  });
  fc.assert(property, { seed: 5, numRuns: 4000 });
});

test("a never window is forbidden exactly when a fitting call lies inside it", () => {
  const property = fc.property(story, (drawn) => {
    const { entries, windows, calls, expectation, fits } = build(drawn);
    fc.pre(windows.length > 0);
    const { call: never, ...bounds } = expectation;
    const { verdicts } = grade(entries, compileExpectations([{ ...bounds, never }]));
    const isSpoiled = (window) =>
      calls.some((call) => fits(call, window) && call.minute >= window.from && call.minute < window.to);
    expect(verdicts.map(({ verdict }) => verdict)).toEqual(
      windows.map((window) => (isSpoiled(window) ? "forbidden" : "kept")),
    );
  });
  fc.assert(property, { seed: 5, numRuns: 500 });
});
