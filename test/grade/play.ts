import { Simulation } from "tickless";
import { compileExpectations, grade, readHolds } from "tickless/grade";
import { Recorder } from "tickless/record";

export const T0 = "2026-03-02T09:00:00Z";

export const at = (id, when, args = {}) => ({
  id,
  when: { type: "time", ...(typeof when === "string" ? { at: when } : when) },
  actions: [{ type: "tool", tool: "raise", args }],
});

function tools() {
  const acknowledged = [];
  return {
    raise: { run: (args) => args },
    ack: {
      run(args) {
        if (args.fail) throw new Error("no such alert");
        acknowledged.push(args.id ?? null);
        return { ticket: `T-${acknowledged.length}` };
      },
    },
    close: { run: () => "closed" },
    status: { readOnly: true, run: () => ({ acknowledged: acknowledged.length }) },
  };
}

/**
 * Runs a real simulation and grades its record. Each step of the script is a time since t0, then a tool with its
 * arguments and call options, or a function of the simulation and the recorder.
 */
export async function play({ triggers = [], expect, script = [], end = "PT8H", ending = {}, options = {} }) {
  const expectations = compileExpectations(expect);
  const recorder = new Recorder({ expect });
  const sim = new Simulation({ tools, listeners: [recorder.listener()], ...options });
  sim.setTime(T0);
  if (triggers.length > 0) sim.register({ triggers });
  for (const [time, tool, args, callOptions] of script) {
    await sim.runUntil(time);
    await (typeof tool === "function" ? tool(sim, recorder) : sim.callTool(tool, args, callOptions));
  }
  await sim.runUntil(end);
  for (const reading of await readHolds(expectations, (check) => sim.check(check), sim.now)) recorder.add(reading);
  recorder.add({ type: "end", at: sim.now, reason: "end_time", ...ending });
  const result = grade(recorder.entries, expectations);
  return { ...result, kinds: result.verdicts.map(({ verdict }) => verdict), entries: recorder.entries };
}

export const says =
  (text, role = "agent") =>
  (sim, recorder) =>
    recorder.add({
      type: "message",
      at: sim.now,
      conversation: "talk",
      turn: 1,
      role,
      agent: "assistant",
      agent_role: "default",
      parts: [{ kind: "text", text }],
    });
