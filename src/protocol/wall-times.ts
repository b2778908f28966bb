import { KEPT_FIRST, KEPT_LAST, type LogEntry, type TriggerRow, type TriggersState } from "../kernel/index.js";
import type { SimulationEvent } from "../runtime/index.js";

type RowTimes = { detected?: number; fired?: number; failed?: number };

let lastMs = Number.NaN;
let lastText = "";

/** Many events share a millisecond. `formatInstant` would lose the virtual day that it remembers at every call. */
export function formatWallTime(epochMs: number): string {
  if (epochMs !== lastMs) {
    lastMs = epochMs;
    lastText = new Date(epochMs).toISOString();
  }
  return lastText;
}

/** When things happened in real time, which the simulation does not keep. It is fed the simulation's events. */
export class WallTimes {
  /** One slot for each entry that the log keeps. */
  private readonly entryMs = new Float64Array(KEPT_FIRST + KEPT_LAST).fill(Date.now());
  private readonly rows = new Map<string, RowTimes>();

  hear(event: SimulationEvent): void {
    if (event.type === "log") this.stamp(event.entry);
    else if (event.type === "triggers_cleared" || event.type === "restored") {
      this.rows.clear();
      // The entries of a restored log are dated by their arrival here.
      this.entryMs.fill(Date.now());
    }
  }

  /** Right only for an entry that the log still keeps. */
  timeOf({ seq }: LogEntry): number {
    return this.entryMs[slotOf(seq)] as number;
  }

  addTo(state: TriggersState): object {
    return {
      ...state,
      triggers: state.triggers.map((row) => this.addToRow(row)),
      events: state.events.map((entry) => ({ ...entry, ts: formatWallTime(this.timeOf(entry)) })),
    };
  }

  private addToRow(row: TriggerRow): object {
    const { detected, fired, failed } = this.rows.get(row.id) ?? {};
    const format = (ms: number | undefined): string | null => (ms === undefined ? null : formatWallTime(ms));
    return { ...row, detected_at: format(detected), fired_at: format(fired), last_failure_at: format(failed) };
  }

  private stamp({ seq, kind, trigger_id: id }: LogEntry): void {
    const now = Date.now();
    this.entryMs[slotOf(seq)] = now;
    if (kind === "removed") this.rows.delete(id);
    else if (kind === "detected" || kind === "fired" || kind === "failed") this.timesOf(id)[kind] = now;
    else if (kind === "eval_error") this.timesOf(id).failed = now;
  }

  private timesOf(id: string): RowTimes {
    let times = this.rows.get(id);
    if (!times) {
      times = {};
      this.rows.set(id, times);
    }
    return times;
  }
}

function slotOf(seq: number): number {
  return seq <= KEPT_FIRST ? seq - 1 : KEPT_FIRST + (seq % KEPT_LAST);
}
