import { asText, type Json, type JsonObject, readResult, setKey } from "./json.js";
import { readPath, type Scope } from "./path.js";
import { holds, isPresent, matches } from "./predicate.js";
import { render } from "./template.js";
import type { Check, CheckStep, Extract } from "./trigger.js";

/** How far one reading of a check has come. */
export interface CheckRun {
  readonly check: Check;
  step: number;
  readonly bound: JsonObject;
}

export function startCheck(check: Check): CheckRun {
  return { check, step: 0, bound: {} };
}

/** The call that the present step makes. Throws `MissingValue`. */
export function checkCall(run: CheckRun, scope: Scope): { tool: string; args: JsonObject } {
  const step = run.check.steps[run.step] as CheckStep;
  return { tool: step.tool, args: render(step.args, { ...scope, bound: run.bound }) as JsonObject };
}

function extracted(extract: Extract | null, answer: Json): Json | undefined {
  if (extract === null) return asText(answer);
  const value = readPath(readResult(answer), extract.path);
  if (extract.item === null) return value;
  if (!Array.isArray(value)) return undefined;
  const { match, take } = extract.item;
  return readPath(
    value.find((item) => matches(match, item)),
    take,
  );
}

/** Takes the answer to the present step. Gives the check's outcome, or null if another step follows. */
export function answerCheck(run: CheckRun, answer: Json): boolean | null {
  const step = run.check.steps[run.step] as CheckStep;
  const value = extracted(step.extract, answer);
  if (step.bind !== null) {
    if (!isPresent(value)) return false;
    setKey(run.bound, step.bind, value);
  }
  if (step.predicate !== null && !holds(step.predicate, value)) return false;
  run.step += 1;
  return run.step === run.check.steps.length ? true : null;
}
