import type { LogEntry } from "../../kernel/index.js";
import type { Activity } from "./env.js";

/** Reads from a firing log which marks and waits came due, and which fires failed. */
export class ActivityLog {
  private activity: Activity | null = null;
  /** The actions that wait, by trigger. The log has no entry for a wait's end, other than the action's next one. */
  private readonly waits = new Map<string, number[]>();

  note({ kind, trigger_id: id, action_index: action = 0, provoking }: LogEntry): void {
    switch (kind) {
      case "detected":
        if (provoking && "source" in provoking) this.add("due", id);
        break;
      case "delayed":
        this.startWait(id, action);
        break;
      case "deferred":
        this.endWait(id, action);
        this.startWait(id, action);
        break;
      case "action_ok":
      case "action_failed":
      case "verify_failed":
        this.endWait(id, action);
        break;
      case "failed":
      case "eval_error":
        this.add("failed", id);
        break;
      case "removed":
        this.waits.delete(id);
    }
  }

  take(): Activity | null {
    const { activity } = this;
    this.activity = null;
    return activity;
  }

  add(list: keyof Activity, id: string): void {
    this.activity ??= { due: new Set(), failed: new Set() };
    this.activity[list].add(id);
  }

  private startWait(id: string, action: number): void {
    const actions = this.waits.get(id);
    if (actions) actions.push(action);
    else this.waits.set(id, [action]);
  }

  private endWait(id: string, action: number): void {
    const actions = this.waits.get(id);
    const position = actions?.lastIndexOf(action) ?? -1;
    if (position < 0) return;
    actions?.splice(position, 1);
    this.add("due", id);
  }
}
