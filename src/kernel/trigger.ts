// Compiled specs. Nothing changes them, so worlds and forks share them.
import type { Calendar, Daily, Moment } from "../time/index.js";
import type { Json, JsonObject } from "./json.js";
import type { Path } from "./path.js";
import type { Condition, Predicate } from "./predicate.js";
import type { Distribution } from "./random.js";
import type { Span } from "./span.js";
import type { Template } from "./template.js";

export interface CallFilter {
  readonly tool: string;
  readonly where: readonly Condition[];
  /** Null stands for the watched roles. */
  readonly roles: readonly string[] | null;
}

export type Interval =
  | { readonly kind: "fixed"; readonly micros: number }
  | { readonly kind: "daily"; readonly daily: Daily }
  | Distribution;

export interface Recurrence {
  readonly interval: Interval;
  readonly hours: Calendar | null;
  readonly until: Moment | null;
  readonly count: number | null;
  readonly seed: number | null;
}

export interface FollowUp {
  readonly anchor: string;
  readonly offset: Span;
  readonly each: boolean;
  readonly onlyIf: readonly Condition[];
}

export interface TimeWhen {
  readonly type: "time";
  readonly at: Moment | null;
  readonly after: FollowUp | null;
  readonly every: Recurrence | null;
  readonly unless: CallFilter | null;
}

export interface ActionWhen extends CallFilter {
  readonly type: "action";
  readonly repeat: boolean;
}

export interface StateWhen {
  readonly type: "state";
  readonly check: Check;
  readonly roles: readonly string[] | null;
}

export type When = TimeWhen | ActionWhen | StateWhen;

export interface Extract {
  readonly path: Path;
  /** With `match` or `take`, the path leads to a list, and the first item that matches is used. */
  readonly item: { readonly match: readonly Condition[]; readonly take: Path } | null;
}

export interface CheckStep {
  readonly tool: string;
  readonly args: Template;
  readonly extract: Extract | null;
  readonly bind: string | null;
  readonly predicate: Predicate | null;
}

export class Check {
  readonly steps: readonly CheckStep[];

  constructor(steps: readonly CheckStep[]) {
    this.steps = steps;
  }
}

export type Delay =
  | { readonly kind: "span"; readonly span: Span }
  | { readonly kind: "random"; readonly distribution: Distribution; readonly seed: number | null };

interface ActionBase {
  readonly delay: Delay | null;
  readonly verify: Check | null;
  /** The `detail` of its `action_ok`. */
  readonly detail: JsonObject;
}

export const NO_ARGS: JsonObject = Object.freeze({});

export interface ToolAction extends ActionBase {
  readonly type: "tool";
  readonly tool: string;
  readonly as: string | null;
  /** Null where `flatArgs` serves. */
  readonly args: Template | null;
  /** The arguments, if they hold no placeholder, list or object: a shallow copy of these is a whole one. */
  readonly flatArgs: JsonObject | null;
}

export interface InstructionAction extends ActionBase {
  readonly type: "nl";
  readonly instruction: string;
  readonly executor: string | null;
}

export interface PermissionAction extends ActionBase {
  readonly type: "permission";
  readonly allow: boolean;
  readonly role: string;
  readonly tools: readonly string[];
}

export interface NotifyAction extends ActionBase {
  readonly type: "notify";
  readonly channel: string;
  readonly text: Template;
  readonly to: string;
}

export type Action = ToolAction | InstructionAction | PermissionAction | NotifyAction;

/** A list of actions. Triggers with equal lists share one. */
export interface Program {
  readonly actions: readonly Action[];
  /** Its one action, if that is a call with no delay, template or verify: the commonest list by far. */
  readonly onlyCall: ToolAction | null;
  /** A template reads results, or a fire can wait long enough for an `each` trigger to arrive and read them. */
  readonly keepsResults: boolean;
  /** The list as JSON text. */
  readonly source: string;
}

export interface Trigger {
  /** Null until registration generates one. */
  readonly id: string | null;
  readonly when: When;
  /** `when` as JSON text, which is a fraction of the size of its objects. */
  readonly whenSource: string;
  readonly program: Program;
  readonly barrier: { readonly at: "provoking_call"; readonly timeout_seconds?: number } | null;
}

export type NamedTrigger = Trigger & { readonly id: string };

export interface ExecutorSpec {
  /** Null for the unnamed executor. */
  readonly name: string | null;
  readonly role: string;
  readonly url: string | null;
  readonly timeoutSeconds: number;
  readonly hours: Calendar | null;
  /** Its JSON, with defaults filled in. */
  readonly source: Json;
}

/** The compiled body of `register`. It may be registered in any number of worlds. */
export class Registration {
  readonly triggers: readonly Trigger[];
  readonly watchRoles: readonly string[] | null;
  readonly executors: readonly ExecutorSpec[];

  constructor(triggers: readonly Trigger[], watchRoles: readonly string[] | null, executors: readonly ExecutorSpec[]) {
    this.triggers = triggers;
    this.watchRoles = watchRoles;
    this.executors = executors;
  }
}

export function triggerSource(trigger: Trigger): JsonObject {
  return {
    id: trigger.id,
    when: JSON.parse(trigger.whenSource),
    actions: JSON.parse(trigger.program.source),
    ...(trigger.barrier !== null && { barrier: { ...trigger.barrier } }),
  };
}

/** Calls `visit` with each tool that a trigger listens for or calls, and where it names it. */
export function forEachTool({ when, program }: Trigger, visit: (tool: string, place: () => string) => void): void {
  const visitCheck = (check: Check | null, place: () => string): void => {
    for (const step of check?.steps ?? []) visit(step.tool, place);
  };
  if (when.type === "action") visit(when.tool, () => "when.tool");
  else if (when.type === "state") visitCheck(when.check, () => "when.check");
  else if (when.unless !== null) visit(when.unless.tool, () => "when.unless.tool");
  program.actions.forEach((action, index) => {
    if (action.type === "tool") visit(action.tool, () => `actions[${index}].tool`);
    if (action.verify !== null) visitCheck(action.verify, () => `actions[${index}].verify`);
  });
}
