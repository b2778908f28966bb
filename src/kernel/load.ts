import { Fire } from "./fire.js";
import { newCallFire } from "./fire-start.js";
import { addDeadline } from "./follow-ups.js";
import { LIMITS } from "./limits.js";
import { follow, listen } from "./listening.js";
import { queueMark } from "./marks.js";
import { addRow } from "./registry.js";
import { addReminder } from "./reminders.js";
import { Flag, Phase } from "./rows.js";
import { type KernelImage, SAVED_STATUSES } from "./save.js";
import type { SavedMailbox, SavedTrigger, SavedWait } from "./saved.js";
import { State } from "./state.js";
import type { Trigger } from "./trigger.js";
import { park, prepareFire } from "./waits.js";

const PHASES = new Map([...SAVED_STATUSES].map(([phase, status]) => [status, phase]));

function loadWait(state: State, row: number, { mark, fire: saved }: SavedWait): void {
  const { rows } = state;
  rows.setMark(row, mark ?? Infinity);
  if (saved === null) {
    if (rows.phase(row) === Phase.Armed) queueMark(state, row);
    return;
  }
  const fire = Object.assign(prepareFire(state, new Fire(), row), saved);
  const { deadline } = rows.extra(row);
  fire.results = saved.results && [...saved.results];
  fire.mark = mark ?? Number.NaN;
  fire.owner = deadline?.owner ?? row;
  fire.anchor = deadline?.anchor ?? null;
  rows.setPhase(row, Phase.Firing);
  park(state, fire, saved.wait);
}

function loadExtra(state: State, row: number, saved: SavedTrigger<Trigger>): void {
  const extra = state.rows.extra(row);
  extra.failures = saved.failures;
  extra.deadlinesOpened = saved.deadlines_opened;
  extra.deadlinesBegun = saved.deadlines_begun;
  for (const stream of saved.delay_streams) extra.delayStreams.push(stream ? Uint32Array.from(stream) : undefined);
  for (const { call, cause } of saved.queued) extra.queued.push(newCallFire(state, row, call, cause));
  if (extra.queuedCount >= LIMITS.backlog) state.fullRows.add(row);
  for (const deadline of saved.deadlines) {
    const deadlineRow = addDeadline(state, row, deadline.anchor, deadline.rank);
    state.rows.setFlag(deadlineRow, Flag.Anchored, deadline.anchored);
    loadWait(state, deadlineRow, deadline);
  }
}

function loadTrigger(state: State, saved: SavedTrigger<Trigger>): void {
  const { rows } = state;
  const row = addRow(state, saved.id, saved.spec, saved.order);
  const { when } = saved.spec;
  rows.setPhase(row, PHASES.get(saved.status) as Phase);
  rows.setFlag(row, Flag.Anchored, saved.anchored);
  rows.setFlag(row, Flag.AnchorFired, saved.anchor_fired);
  rows.setFlag(row, Flag.ReanchorAfterFire, saved.reanchor_after_fire);
  rows.setUntil(row, saved.until);
  rows.setLastMark(row, saved.last_mark ?? Number.NaN);
  rows.setFires(row, saved.fires);
  rows.firstEnds[row] = saved.first_end ?? Number.NaN;
  if (saved.stream !== null) rows.words.set(saved.stream, rows.streamAt(row));
  if (saved.status === "armed" || saved.status === "firing") {
    listen(state, row);
    if (when.type === "time" && when.after !== null && !saved.anchor_fired) follow(state, row, when.after.anchor);
  }
  loadWait(state, row, saved);
  if (saved.failures + saved.deadlines_opened + saved.delay_streams.length + saved.queued.length > 0) {
    loadExtra(state, row, saved);
  }
}

function loadMailbox(state: State, saved: SavedMailbox): void {
  const { mailbox } = state;
  mailbox.settings = saved.settings;
  mailbox.lastNumber = saved.last_number;
  mailbox.finishedChecks = [...saved.finished_checks];
  for (const notification of saved.notifications) mailbox.file(notification);
  for (const { order, check } of saved.active_checks) addReminder(state, { ...check }, order);
  for (const [key, batch] of saved.taken) mailbox.taken.set(key, batch);
}

/** Builds the queue and the indexes afresh. The image's log becomes the state's own. */
export function load(image: KernelImage): State {
  const state = new State(image.seed, image.dry_run, image.log);
  state.clock.load(image.clock);
  state.watchRoles = image.watch_roles;
  state.lastOrder = image.last_order;
  state.lastGeneratedId = image.last_generated_id;
  state.roles.load(image.role_rules);
  for (const executor of image.executors) state.executors.set(executor.name, executor);
  for (const trigger of image.triggers) loadTrigger(state, trigger);
  loadMailbox(state, image.mailbox);
  return state;
}
