function effectsOf(event) {
  const { type, at, trigger_id: trigger, entry } = event;
  if (type === "action_call") return [{ trigger, at, tool: event.tool, args: event.args }];
  if (type === "executor_call") return [{ trigger, at, executor: event.executor }];
  return ["fired", "failed"].includes(entry?.kind) ? [{ trigger: entry.trigger_id, at, outcome: entry.kind }] : [];
}

/** A frame in the model's terms. */
export function observed({ step, refused, due, value, events, after }) {
  return {
    refused: refused !== undefined,
    ...(due && { due: due.toSorted() }),
    ...(step.op === "call" && { isError: value.isError }),
    ...(step.op === "take_notifications" && {
      taken: value.map(({ id, at, times, parts }) => ({ id, at, times, text: parts[0].text })),
    }),
    effects: events.flatMap(effectsOf),
    now: after.now,
    elapsed: after.elapsed,
    nextEventAt: after.nextEventAt,
    rows: after.state.triggers.map(({ type, when, barrier, evaluating, waiting_for, open_deadlines, ...row }) => ({
      ...row,
      // A mark means something only while both the trigger and the clock are armed.
      next_mark: row.status === "armed" && after.now !== null ? row.next_mark : null,
      open_deadlines,
    })),
  };
}
