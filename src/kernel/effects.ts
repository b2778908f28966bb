import type { JsonObject } from "./json.js";
import type { ExecutorSpec } from "./trigger.js";

interface EffectBase {
  /** Goes back to the kernel with the outcome. */
  readonly ticket: number;
  readonly triggerId: string;
}

/** Call a tool. The kernel hands out nothing more until it has the outcome. */
export interface ToolEffect extends EffectBase {
  readonly type: "tool";
  readonly purpose: "action" | "check";
  /** Null for the check of a state trigger. */
  readonly actionIndex: number | null;
  readonly tool: string;
  /** A fresh object, which the tool may keep or change. */
  readonly args: JsonObject;
  readonly as: string | null;
}

/** Send an instruction to an executor. Other work goes on meanwhile. */
export interface InstructionEffect extends EffectBase {
  readonly type: "instruction";
  readonly actionIndex: number;
  readonly fire: number;
  readonly executor: ExecutorSpec;
  readonly instruction: string;
}

export type Effect = ToolEffect | InstructionEffect;
