import type { JsonObject } from "../kernel/index.js";
import type { SimulationOptions, ToolsFactory } from "../runtime/index.js";

/** One input. A `to` is an instant, a duration from now, or `next` for the next event's instant. */
export type Step =
  | { op: "set_time"; to: string; rate: number }
  | { op: "set_rate"; rate: number }
  | { op: "advance" | "run_until"; to: string }
  | { op: "clear_clock" | "clear_triggers" }
  /** Real time passes. */
  | { op: "tick"; by: string }
  | { op: "register"; triggers: JsonObject[]; executors?: JsonObject }
  | { op: "remove"; ids: string[] }
  | { op: "call" | "observe"; role: string; tool: string; args: JsonObject }
  | { op: "configure_notifications"; roles: string[] }
  | { op: "take_notifications"; role: string };

/** Plain JSON, so that a failing one can be pasted into a test. */
export interface Script {
  seed: number;
  steps: Step[];
}

/** The world that a script is played in. A script is played several times, so its tools must come from a factory. */
export interface ScriptWorld extends Pick<SimulationOptions, "executor" | "executors"> {
  tools?: ToolsFactory;
}

/** What a `to` counts from while the clock is unarmed. New York's clocks change two days later. */
export const SCRIPT_START = "2026-03-06T09:00:00Z";

/** The world of a script that is given none. Each tool takes `{n}`, and its answers show the order of the calls. */
export const sampleTools: ToolsFactory = ({ persist }) => {
  let state = { notes: 0, stored: 0 };
  persist({
    save: () => ({ ...state }),
    restore: (saved) => {
      state = { ...(saved as typeof state) };
    },
  });
  return {
    note: { run: ({ n = null }) => ({ n, id: ++state.notes }) },
    put: {
      run({ n }) {
        state.stored = Number(n ?? 0);
        return { n: state.stored };
      },
    },
    get: { readOnly: true, run: () => ({ n: state.stored }) },
    picky: {
      run({ n = null }) {
        if (n === 3) throw new Error("3 is refused");
        return { n };
      },
    },
  };
};
