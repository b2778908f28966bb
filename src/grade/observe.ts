import { type JsonObject, matches, readResult } from "../kernel/index.js";
import type { EndEntry, EnvEntry, MessageEntry, ReadingEntry, RecordEntry } from "../record/index.js";
import type { Expectations } from "./expectations.js";
import { getOrAdd, newList, newMap } from "./maps.js";
import type { Watch } from "./watch.js";
import type { Opening, Reaction } from "./windows.js";

type Entry<Type> = Extract<EnvEntry, { type: Type }>;

interface OpenCall {
  entry: Entry<"call">;
  position: number;
  at: number;
}

/** One pass over a record, which keeps only what the expectations ask about. */
export class Observations {
  /** The fires of each trigger that the record knows and an expectation follows. */
  readonly fires = new Map<string, Opening[]>();
  readonly readings: ReadingEntry[] = [];
  /** Null if no clock was ever armed. Everything then happens at one instant, and only the order counts. */
  t0: number | null = null;
  /** The latest instant, which is the run's end once the pass is over. */
  now = 0;
  end: EndEntry | null = null;

  private readonly expectations: Expectations;
  /** By watch, then by the values that pair a reaction with its window. */
  private readonly seen = new Map<Watch, Map<string, Reaction[]>>();
  private readonly openCalls = new Map<string, Map<number, OpenCall>>();
  private readonly agentRoles = new Set<string>();
  /** What happened before the clock was first armed. It counts as at t0. */
  private readonly untimed: { at: number }[] = [];
  private hasBegun = false;
  private position = 0;

  constructor(entries: Iterable<RecordEntry>, expectations: Expectations) {
    this.expectations = expectations;
    for (const entry of entries) {
      if (this.end === null) this.take(entry);
      if (entry.type === "reading") this.readings.push(entry);
      this.position++;
    }
    // Calls that overlap may end in another order than they began.
    for (const groups of this.seen.values()) {
      for (const group of groups.values()) if (group.length > 1) group.sort((a, b) => a.position - b.position);
    }
  }

  reactions(watch: Watch, key: string): Reaction[] {
    return this.seen.get(watch)?.get(key) ?? [];
  }

  private take(entry: RecordEntry): void {
    if (entry.at !== null) {
      this.now = entry.at;
      if (this.t0 === null) this.arm(entry.at);
    }
    if (entry.type === "log") this.takeLog(entry);
    else if (entry.type === "call") this.takeCall(entry);
    else if (entry.type === "result") this.takeResult(entry);
    else if (entry.type === "message") this.takeMessage(entry);
    else if (entry.type === "end") this.end = entry;
    // Set-up may arm the clock more than once. The agent's time starts from the last.
    else if (entry.type === "clock" && entry.write === "set_time" && !this.hasBegun) this.t0 = this.now;
  }

  private arm(t0: number): void {
    this.t0 = t0;
    for (const item of this.untimed) item.at = t0;
  }

  private timed<T extends { at: number }>(item: T): T {
    if (this.t0 === null) this.untimed.push(item);
    return item;
  }

  private takeLog({ entry, fire }: Entry<"log">): void {
    if ((entry.kind !== "fired" && entry.kind !== "added") || !this.expectations.anchors.has(entry.trigger_id)) return;
    const fires = getOrAdd(this.fires, entry.trigger_id, newList<Opening>);
    if (entry.kind === "added") return;
    const anchor = fire ?? { number: fires.length + 1, results: [] };
    fires.push(this.timed({ position: this.position, at: this.now, anchor }));
  }

  private takeCall(entry: Entry<"call">): void {
    if (entry.caused_by?.length || (entry.source !== undefined && entry.source !== "step_api")) return;
    this.hasBegun = true;
    if (!this.expectations.calls.has(entry.tool)) return;
    const call = this.timed({ entry, position: this.position, at: this.now });
    getOrAdd(this.openCalls, entry.env, newMap<number, OpenCall>).set(entry.call, call);
  }

  private takeResult({ env, call, is_error, value }: Entry<"result">): void {
    const calls = this.openCalls.get(env);
    const open = calls?.get(call);
    if (!open) return;
    calls?.delete(call);
    if (is_error) return;
    const { tool, role, args } = open.entry;
    const reaction = this.timed({ position: open.position, at: open.at, args, result: readResult(value) });
    // An embedder's record may hold no conversation, and then every caller is taken for the agent.
    const isAgent = this.agentRoles.size === 0 || this.agentRoles.has(role);
    for (const watch of this.expectations.calls.candidates(tool, reaction)) {
      if (watch.role === null ? isAgent : watch.role === role) this.offer(watch, reaction);
    }
  }

  private takeMessage({ role, agent_role, parts, unsent }: MessageEntry): void {
    this.hasBegun = true;
    this.agentRoles.add(agent_role);
    if (role !== "agent" || unsent || this.expectations.replies.length === 0) return;
    const text = parts.findLast((part: JsonObject) => part.kind === "text")?.text ?? "";
    const reaction = this.timed({ position: this.position, at: this.now, args: { reply: text }, result: text });
    for (const watch of this.expectations.replies) this.offer(watch, reaction);
  }

  private offer(watch: Watch, reaction: Reaction): void {
    if (!matches(watch.fixed, reaction)) return;
    const key = watch.keyOfReaction(reaction);
    if (key === null) return;
    getOrAdd(getOrAdd(this.seen, watch, newMap<string, Reaction[]>), key, newList<Reaction>).push(reaction);
  }
}
