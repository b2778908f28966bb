// What must hold of the triggers that calls, anchors and working hours act on.
import assert from "node:assert/strict";
import type { JsonObject } from "../kernel/index.js";
import { hoursSchema, parseWith } from "../spec/index.js";
import { type Invariant, ofEachFrame, rowOf } from "./step-invariants.js";
import type { Frame } from "./trace.js";

/** Whether the step was a successful call that a filter with no conditions must hear. */
function isPlainlyHeard({ step, value, before }: Frame, filter: JsonObject | undefined): boolean {
  if (step.op !== "call" || (value as { isError: boolean }).isError) return false;
  const roles = (filter?.roles ?? before.state.config.watch_roles) as string[];
  return filter?.tool === step.tool && filter.where === undefined && roles.includes(step.role);
}

export const noRepeatingTriggerLosesACall: Invariant = ofEachFrame((frame) => {
  for (const [id, spec] of frame.specs) {
    const when = spec.when as JsonObject;
    const [before, after] = [rowOf(frame.before, id), rowOf(frame.after, id)].map(
      (row) => row && row.fire_count + row.failure_count + row.pending + (row.status === "armed" ? 0 : 1),
    );
    if (!when.repeat || before === undefined) continue;
    if (isPlainlyHeard(frame, when)) assert.equal(after, before + 1, `"${id}" lost a call`);
    else if (frame.step.op !== "call" && frame.step.op !== "observe")
      assert.equal(after, before, `the calls of "${id}"`);
  }
});

export const unlessCancelsADeadline: Invariant = ofEachFrame((frame) => {
  for (const { id, status, next_mark } of frame.before.state.triggers) {
    const when = frame.specs.get(id)?.when as JsonObject | undefined;
    if (status !== "armed" || next_mark === null || !isPlainlyHeard(frame, when?.unless as JsonObject)) continue;
    const isCancelled = frame.log.some(({ kind, trigger_id }) => kind === "cancelled" && trigger_id === id);
    assert.ok(isCancelled, `the call did not cancel "${id}"`);
  }
});

export const noFollowUpIsStranded: Invariant = ofEachFrame(({ specs, after }, index, { frames }) => {
  // A follow-up keeps what it has from an earlier anchor of the same id.
  if (frames.slice(0, index + 1).some(({ log }) => log.some(({ kind }) => kind === "removed"))) return;
  for (const [id, spec] of specs) {
    const anchor = rowOf(after, String((spec.when as JsonObject).after ?? ""));
    if (anchor?.fire_count !== 0 || (anchor.status !== "failed" && anchor.status !== "cancelled")) continue;
    assert.equal(rowOf(after, id)?.status, "cancelled", `"${id}" still waits for "${anchor.id}"`);
  }
});

export const executorsKeepTheirHours: Invariant = ofEachFrame(({ events }, index, { frames }) => {
  const registered = frames.slice(0, index + 1).findLast(({ step, refused }) => step.op === "register" && !refused);
  const executors = registered?.step.op === "register" ? registered.step.executors : undefined;
  for (const event of events) {
    if (event.type !== "executor_call" || event.at === null) continue;
    const hours = (executors?.[event.executor ?? ""] as JsonObject | undefined)?.hours;
    if (!hours) continue;
    assert.equal(parseWith(hoursSchema, hours).nextOpen(event.at), event.at, `"${event.executor}" worked out of hours`);
  }
});
