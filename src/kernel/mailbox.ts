import { HOUR, InputError, quote } from "../time/index.js";
import { LIMITS } from "./limits.js";
import type { NotifyAction } from "./trigger.js";
import type { NotificationBatch } from "./views.js";

export interface CheckSettings {
  /** The roles that have the tools for scheduling checks. */
  readonly roles: readonly string[];
  readonly max_active: number;
  readonly min_interval: number;
}

export interface Notification {
  readonly number: number;
  readonly to: string;
  readonly channel: string;
  readonly text: string;
  readonly trigger_id: string;
  /** Null if the clock was unarmed. */
  readonly at: number | null;
}

export interface ScheduledCheck {
  readonly number: number;
  readonly to: string;
  readonly note: string;
  readonly every: number | null;
  readonly until: number | null;
  /** Its first time that has not been delivered. */
  next: number;
  fired: number;
  status: "active" | "done" | "cancelled";
}

/** One role's undelivered notifications, with the earliest of their instants. */
export interface Inbox {
  readonly items: Notification[];
  earliest: number;
}

export const DEFAULT_CHECK_SETTINGS: CheckSettings = { roles: [], max_active: 10, min_interval: HOUR };

/** What waits to be told to the agents: notifications from triggers, and the checks that they scheduled themselves. */
export class Mailbox {
  settings = DEFAULT_CHECK_SETTINGS;
  /** Notifications and checks are numbered together. */
  lastNumber = 0;
  readonly inboxes = new Map<string, Inbox>();
  /** By row. */
  readonly activeChecks = new Map<number, ScheduledCheck>();
  finishedChecks: ScheduledCheck[] = [];
  /** The latest batches that had a `take_id`, so that a repeated request loses nothing. */
  readonly taken = new Map<string, NotificationBatch>();

  post({ to, channel }: NotifyAction, text: string, triggerId: string, at: number): void {
    if ((this.inboxes.get(to)?.items.length ?? 0) >= LIMITS.notifications) {
      const message = `role ${quote(to)} is at the limit of ${LIMITS.notifications} undelivered notifications`;
      throw new InputError(message, "limit");
    }
    const number = ++this.lastNumber;
    this.file({ number, to, channel, text, trigger_id: triggerId, at: Number.isNaN(at) ? null : at });
  }

  file(notification: Notification): void {
    const inbox = this.inboxes.get(notification.to) ?? { items: [], earliest: Infinity };
    inbox.items.push(notification);
    inbox.earliest = Math.min(inbox.earliest, notification.at ?? -Infinity);
    this.inboxes.set(notification.to, inbox);
  }
}
