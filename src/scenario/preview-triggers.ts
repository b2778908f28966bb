// What became of each trigger in a dry run, and why one did not fire.
import type { JsonObject, Trigger, TriggerRow } from "../kernel/index.js";
import type { Simulation, SimulationEvent } from "../runtime/index.js";
import { formatInstant, quote } from "../time/index.js";
import type { EnvPlan } from "./plan.js";

interface Fires {
  fires: number;
  firstAt: number | null;
  lastAt: number | null;
}

export interface TriggerPreview extends Fires {
  env: string;
  id: string;
  /** As they were written. */
  actions(): JsonObject[];
  /** What it needs that only a real run has, such as "a call to send_email". */
  waitsFor: string | null;
}

const NO_FIRES: Fires = { fires: 0, firstAt: null, lastAt: null };

export class FireTally {
  private readonly fires = new Map<string, Fires>();

  constructor(
    private readonly env: EnvPlan,
    private readonly simulation: Simulation,
  ) {}

  count(event: SimulationEvent): void {
    if (event.type !== "log" || event.entry.kind !== "fired") return;
    const { fires, firstAt } = this.fires.get(event.entry.trigger_id) ?? NO_FIRES;
    this.fires.set(event.entry.trigger_id, { fires: fires + 1, firstAt: firstAt ?? event.at, lastAt: event.at });
  }

  /** Adds a warning for each trigger that cannot fire. */
  summarize(warnings: string[]): TriggerPreview[] {
    const triggers = this.triggersById();
    const needs = this.needsOf(triggers);
    return [...triggers].map(([id, trigger]) => {
      const waitsFor = needs.get(id) ?? null;
      const warning = this.warningOn(id, trigger, waitsFor !== null);
      if (warning) warnings.push(`trigger ${quote(id)} ${warning}`);
      const actions = (): JsonObject[] => JSON.parse(trigger.program.source);
      return { env: this.env.label, id, ...(this.fires.get(id) ?? NO_FIRES), actions, waitsFor };
    });
  }

  /** Triggers that were written with no id got theirs in order. */
  private triggersById(): Map<string, Trigger> {
    const named = new Map(this.env.triggers.map((trigger) => [trigger.id, trigger]));
    const unnamed = this.env.triggers.filter(({ id }) => id === null).values();
    return new Map(this.simulation.triggerIds().map((id) => [id, named.get(id) ?? (unnamed.next().value as Trigger)]));
  }

  private needsOf(triggers: Map<string, Trigger>): Map<string, string> {
    const needs = new Map<string, string>();
    const followers = new Map<string, string[]>();
    for (const [id, { when }] of triggers) {
      if (when.type === "action") needs.set(id, `a call to ${when.tool}`);
      else if (when.type === "state") needs.set(id, "a call that makes its check hold");
      else if (when.after) {
        const { anchor, onlyIf } = when.after;
        if (followers.get(anchor)?.push(id) === undefined) followers.set(anchor, [id]);
        const lacksResults = onlyIf.length > 0 && this.fires.has(anchor) && !this.fires.has(id);
        if (lacksResults) needs.set(id, `a fire of ${anchor} that meets only_if`);
      }
    }
    // A map's iterator also visits what is added on the way, so this reaches the end of every chain.
    for (const anchor of needs.keys())
      for (const id of followers.get(anchor) ?? []) needs.set(id, `a fire of ${anchor}`);
    return needs;
  }

  private warningOn(id: string, { when }: Trigger, isWaiting: boolean): string | null {
    if (when.type !== "time") return null;
    const { t0 } = this.simulation;
    if (t0 === null) return "cannot fire: it waits for a time, and no clock is armed";
    if (when.at?.relative === false && when.at.micros < t0 && this.fires.has(id)) {
      return `is set for ${formatInstant(when.at.micros)}, before the start, so it fires late`;
    }
    if (isWaiting || this.fires.has(id)) return null;
    const row = this.simulation.trigger(id) as TriggerRow;
    if (row.waiting)
      return `cannot finish before the end: it waits until ${row.resumes_at ?? "a time that never comes"}`;
    if (row.next_mark !== null) return `cannot fire before the end: its first mark is ${row.next_mark}`;
    if (when.after) return `cannot fire: it follows ${quote(when.after.anchor)}, which does not fire in time`;
    return "cannot fire: it has no mark before its until";
  }
}
