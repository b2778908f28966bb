import type { Fire, HeardCall } from "./fire.js";
import type { FiringLog } from "./log.js";
import { isRandom } from "./marks.js";
import { STREAM_WORDS } from "./random.js";
import { type Deadline, Flag, Phase } from "./rows.js";
import type { SavedFire, SavedKernel, SavedMailbox, SavedTrigger, SavedWait } from "./saved.js";
import type { State } from "./state.js";
import type { ExecutorSpec, Trigger } from "./trigger.js";

export type KernelImage = SavedKernel<Trigger, ExecutorSpec, FiringLog>;

export const SAVED_STATUSES: ReadonlyMap<Phase, SavedTrigger<Trigger>["status"]> = new Map([
  [Phase.Armed, "armed"],
  [Phase.Firing, "firing"],
  [Phase.Fired, "fired"],
  [Phase.Failed, "failed"],
  [Phase.Cancelled, "cancelled"],
] as const);

const finiteOrNull = (value: number): number | null => (Number.isFinite(value) ? value : null);

function saveFire({ wait, index, number, cause, turn, delayed, resent, call, results }: Fire): SavedFire {
  // Once the kernel has settled, a fire can be waiting only for an instant.
  return {
    wait: wait as SavedFire["wait"],
    index,
    number,
    cause,
    turn,
    delayed,
    resent,
    call,
    results: results && [...results],
  };
}

function saveWait({ rows }: State, row: number): SavedWait {
  const fire = rows.extras[row]?.parked;
  return { mark: finiteOrNull(rows.mark(row)), fire: fire ? saveFire(fire) : null };
}

function saveStream({ rows }: State, row: number): number[] | null {
  const { when } = rows.trigger(row);
  if (when.type !== "time" || when.every === null || !isRandom(when.every) || !rows.has(row, Flag.Anchored))
    return null;
  const stream: number[] = [];
  for (let word = 0; word < STREAM_WORDS; word++) stream.push(rows.words[rows.streamAt(row) + word] as number);
  return stream;
}

function saveTrigger(state: State, row: number): SavedTrigger<Trigger> {
  const { rows, queue } = state;
  const extra = rows.extras[row];
  const { mark, fire } = saveWait(state, row);
  return {
    id: rows.id(row),
    spec: rows.trigger(row),
    order: queue.orderOf(row),
    status: SAVED_STATUSES.get(rows.phase(row)) ?? "armed",
    anchored: rows.has(row, Flag.Anchored),
    anchor_fired: rows.has(row, Flag.AnchorFired),
    reanchor_after_fire: rows.has(row, Flag.ReanchorAfterFire),
    mark,
    until: rows.until(row),
    last_mark: finiteOrNull(rows.lastMark(row)),
    first_end: finiteOrNull(rows.firstEnds[row] as number),
    fires: rows.fires(row),
    failures: extra?.failures ?? 0,
    stream: saveStream(state, row),
    delay_streams: extra ? Array.from(extra.delayStreams, (stream) => (stream ? [...stream] : null)) : [],
    fire,
    queued: extra
      ? (extra.queued.slice(extra.queuedHead) as Fire[]).map(({ cause, call }) => ({ cause, call: call as HeardCall }))
      : [],
    deadlines: extra?.deadlines
      ? Array.from(extra.deadlines.values(), (deadline) => ({
          rank: (rows.extra(deadline).deadline as Deadline).rank,
          anchored: rows.has(deadline, Flag.Anchored),
          anchor: (rows.extra(deadline).deadline as Deadline).anchor,
          ...saveWait(state, deadline),
        }))
      : [],
    deadlines_opened: extra?.deadlinesOpened ?? 0,
    deadlines_begun: extra?.deadlinesBegun ?? 0,
  };
}

function saveMailbox({ mailbox, queue }: State): SavedMailbox {
  return {
    settings: mailbox.settings,
    last_number: mailbox.lastNumber,
    notifications: [...mailbox.inboxes.values()].flatMap(({ items }) => items),
    active_checks: Array.from(mailbox.activeChecks, ([row, check]) => ({
      order: queue.orderOf(row),
      check: { ...check },
    })),
    finished_checks: [...mailbox.finishedChecks],
    taken: [...mailbox.taken],
  };
}

/** It shares with the state only what never changes. */
export function save(state: State): KernelImage {
  return {
    seed: state.seed,
    dry_run: state.dryRun,
    clock: state.clock.save(),
    watch_roles: state.watchRoles,
    executors: [...state.executors.values()],
    last_order: state.lastOrder,
    last_generated_id: state.lastGeneratedId,
    triggers: [...state.rowsById.values()].map((row) => saveTrigger(state, row)),
    role_rules: state.roles.save(),
    mailbox: saveMailbox(state),
    log: state.log.fork(),
  };
}
