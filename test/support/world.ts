import { formatInstant, Simulation } from "tickless";
import { StandInTime } from "../../src/testing/stand-in-time.js";

export const MONDAY = "2026-03-02T09:00:00Z";
export const NEW_YORK = {
  start: "09:00",
  end: "17:00",
  days: ["mon", "tue", "wed", "thu", "fri"],
  time_zone: "America/New_York",
};

/** A trigger whose one action is to be noted. */
export const noting = (id, when, action = {}) => ({
  id,
  when: { type: "time", ...when },
  actions: [{ type: "tool", tool: "note", ...action }],
});

export const onCall = (tool, more = {}) => ({ type: "action", tool, ...more });

/** A frozen world. `notes` lists who called `note`, or was instructed, and when; `noted` has the arguments. */
export function world({ triggers = [], t0 = MONDAY, tools = {}, registration = {}, ...options } = {}) {
  const notes = [];
  const noted = [];
  const realTime = new StandInTime();
  const note = (args, { triggerId, now }) => {
    notes.push(
      `${triggerId} ${
        now === null
          ? "unarmed"
          : formatInstant(now)
              .replace("2026-", "")
              .replace(/(:00)?Z/, "")
      }`,
    );
    noted.push(args);
    return args;
  };
  const fail = () => {
    throw new Error("it broke");
  };
  const sim = new Simulation({
    tools: { note: { run: note }, send: { run: (args) => args }, fail: { run: fail }, ...tools },
    executor: (request) => note({}, request),
    realTime,
    ...options,
  });
  if (t0 !== null) sim.setTime(t0);
  sim.register({ triggers, ...registration });
  const kinds = (id) =>
    sim
      .logEntries()
      .filter((entry) => entry.trigger_id === id)
      .map((entry) => entry.kind);
  return { sim, notes, noted, realTime, kinds };
}

/** A tool whose calls answer only when the test says so. */
export function slowTool() {
  const calls = [];
  return { calls, run: (args) => new Promise((resolve, reject) => calls.push({ args, resolve, reject })) };
}

/** Lets every promise that can settle do so. */
export const pause = () => new Promise((resolve) => setImmediate(resolve));
