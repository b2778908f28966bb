// What the clock's writes do to the waits.
import { MAX_DURATION } from "../time/index.js";
import { Fire } from "./fire.js";
import { beginMarkFire } from "./fire-start.js";
import { stampMark } from "./follow-ups.js";
import { Code } from "./log-format.js";
import { anchorToT0, queueMark, resolveUntil } from "./marks.js";
import { queueReminder } from "./reminders.js";
import { Flag, Phase } from "./rows.js";
import { Lane, type State } from "./state.js";
import { deferIfClosed, fixCause, park, queueFire, reconsiderOpening } from "./waits.js";

/** The time check after a move from `since`. Gives the triggers whose mark it reached or whose wait it ended. */
export function dueSince(state: State, since: number): string[] {
  const { queue, rows, clock } = state;
  if (queue.headAt > clock.now) return [];
  const due = new Set<string>();
  for (const row of queue.unseenUpTo(clock.now)) {
    const at = queue.instantOf(row);
    const fire = rows.extras[row]?.parked;
    // If the hours are still open it keeps the opening as its turn, so that what was passed runs oldest first.
    // Setting that again has the next jump judge it too.
    if (fire?.wait === "opening" && !deferIfClosed(state, fire)) queue.set(row, at);
    if (at > since && rows.phase(row) !== Phase.Reminder && queue.instantOf(row) <= clock.now) due.add(rows.id(row));
  }
  return [...due];
}

/** A trigger whose mark was reached is firing, and must stay so when its marks are taken away. */
function beginDueFires(state: State): void {
  state.fullLog();
  if (state.lane !== Lane.Free) fixCause(state, state.fire);
  for (const row of state.queue.rowsUpTo(state.clock.now)) {
    if (state.rows.phase(row) !== Phase.Armed) continue;
    state.note(Code.MarkDetected, row, state.rows.mark(row));
    park(state, beginMarkFire(state, new Fire(), row), "turn");
  }
}

function retime(state: State, row: number): void {
  const { rows, clock } = state;
  const { when } = rows.trigger(row);
  const phase = rows.phase(row);
  const parked = rows.extras[row]?.parked;
  if (parked?.wait === "opening") reconsiderOpening(state, parked);
  else if (parked) queueFire(state, parked);
  if (clock.armed && rows.fires(row) > 0 && Number.isNaN(rows.firstEnds[row])) rows.firstEnds[row] = clock.t0;
  if (when.type !== "time" || (phase !== Phase.Armed && phase !== Phase.Firing)) return;
  if (!clock.armed) {
    if (phase === Phase.Armed) queueMark(state, row);
  } else if (when.after === null) {
    if (phase === Phase.Armed) anchorToT0(state, row);
    else rows.setFlag(row, Flag.ReanchorAfterFire, true);
  } else if (rows.has(row, Flag.Anchored)) {
    resolveUntil(state, row);
    if (phase === Phase.Armed) queueMark(state, row);
  } else if (rows.has(row, Flag.AnchorFired)) {
    stampMark(state, row, clock.t0);
  }
}

/** The queue counts in the clock's own terms, so a new arm, or none, puts every wait in again. */
function retimeAll(state: State): void {
  if (state.lane !== Lane.Free) state.queue.delete(state.fire.row);
  for (const row of state.rowsById.values()) {
    retime(state, row);
    const deadlines = state.rows.extras[row]?.deadlines;
    if (deadlines) for (const deadline of deadlines.values()) retime(state, deadline);
  }
  for (const row of state.mailbox.activeChecks.keys()) queueReminder(state, row);
}

export function setTime(state: State, t0: number, rate: number, timeZone: string | null): void {
  const { clock } = state;
  if (clock.armed && clock.elapsed + (t0 - clock.now) > MAX_DURATION) clock.requireReachable(t0);
  beginDueFires(state);
  clock.arm(t0, rate, timeZone);
  retimeAll(state);
}

export function clearClock(state: State): void {
  beginDueFires(state);
  state.clock.clear();
  retimeAll(state);
}
