import { getOrAdd } from "../grade/maps.js";
import type { LogEntry } from "../kernel/index.js";
import type { RecordEntry } from "../record/index.js";
import { parseInstant } from "../time/index.js";
import type { ClosedHours } from "./closed-hours.js";
import { itemAt } from "./items.js";
import type { Item, Kind, Lane } from "./timeline.js";

/** One trigger's log, turned into its fires and its waits. */
class TriggerLane {
  readonly items: Item[] = [];
  readonly env: string;
  readonly id: string;
  private readonly end: number;
  /** The entries of the fire under way. */
  private fire: number[] = [];
  private wait: Item | null = null;
  /** The deadlines that were opened, by their marks. */
  private readonly countdowns = new Map<string, Item[]>();

  constructor(env: string, id: string, end: number) {
    this.env = env;
    this.id = id;
    this.end = end;
  }

  /** An entry that belongs to the fire under way, and shows that it is not waiting. */
  addWork(index: number, now: number): void {
    if (this.wait) this.wait.to = now;
    this.wait = null;
    this.fire.push(index);
  }

  addLog({ kind, mark, anchor }: LogEntry, index: number, now: number): void {
    if (kind === "added" || kind === "reanchored") return;
    if (kind === "detected") this.fire.push(index);
    else if (kind === "anchored") this.openCountdown(mark, itemAt("wait", now, [index], `after ${anchor}`));
    else if (kind === "eval_error") this.items.push(itemAt("failed", now, [index]));
    else if (kind === "cancelled" || kind === "removed") this.cancel(mark, index, now);
    else this.addWork(index, now);

    if (kind === "delayed") this.startWait("delay", index, now);
    if (kind === "deferred") this.startWait("until the hours open", index, now);
    if (kind === "fired" || kind === "failed") this.endFire(kind, now);
  }

  private startWait(label: string, index: number, now: number): void {
    this.wait = { ...itemAt("wait", now, [index], label), to: this.end };
    this.items.push(this.wait);
  }

  private endFire(kind: Kind, now: number): void {
    this.items.push(itemAt(kind, now, this.fire));
    this.fire = [];
  }

  private openCountdown(mark: LogEntry["mark"], item: Item): void {
    if (!mark) return;
    item.to = Math.min(parseInstant(mark), this.end);
    if (item.to <= item.from) return;
    this.items.push(item);
    getOrAdd(this.countdowns, mark, (): Item[] => []).push(item);
  }

  /** With a mark, one deadline of several is cancelled. Without, the whole trigger is. */
  private cancel(mark: LogEntry["mark"], index: number, now: number): void {
    const stopped = mark ? [this.countdowns.get(mark)?.pop()] : [this.wait, ...[...this.countdowns.values()].flat()];
    for (const item of stopped) if (item) item.to = Math.min(item.to, now);
    if (!mark) this.countdowns.clear();
    this.items.push(itemAt("cancelled", now, [index]));
  }
}

/** A lane for each trigger, in the order of registration. */
export class TriggerLanes {
  private readonly byKey = new Map<string, TriggerLane>();
  private readonly hours: ClosedHours;
  private readonly end: number;

  constructor(hours: ClosedHours, end: number) {
    this.hours = hours;
    this.end = end;
  }

  add(entry: RecordEntry, index: number, now: number): void {
    if (entry.type === "log") this.laneOf(entry.env, entry.entry.trigger_id).addLog(entry.entry, index, now);
    // A state trigger's checks belong to no fire.
    const isWork = entry.type === "action_call" || entry.type === "executor_call" || entry.type === "executor_result";
    if (isWork && entry.action_index !== null) this.laneOf(entry.env, entry.trigger_id).addWork(index, now);
  }

  lanes(): Lane[] {
    const all = [...this.byKey.values()];
    const hasSeveralEnvs = all.some(({ env }) => env !== all[0]?.env);
    return all.map(({ env, id, items }) => ({
      group: "Triggers",
      name: hasSeveralEnvs ? `${env} / ${id}` : id,
      items,
      hours: this.hours.ofTrigger(env, id),
    }));
  }

  private laneOf(env: string, id: string): TriggerLane {
    return getOrAdd(this.byKey, `${env}\n${id}`, () => new TriggerLane(env, id, this.end));
  }
}
