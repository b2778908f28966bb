// Reads the mailbox, and hands out what is due.
import { formatDuration, formatInstant, MAX_INSTANT, type Moment, resolveMoment } from "../time/index.js";
import { copyJson } from "./json.js";
import { formatOrNull } from "./log-format.js";
import { DEFAULT_CHECK_SETTINGS, type ScheduledCheck } from "./mailbox.js";
import { configureChecks, finishReminder, queueReminder, timeAfter, timesDue } from "./reminders.js";
import type { State } from "./state.js";
import type { NotificationBatch, NotificationItem, NotificationsState, ScheduledCheckRow } from "./views.js";

export const CHECK_CHANNEL = "your scheduled check";

const TAKES_REMEMBERED = 64;

export interface TakeRequest {
  readonly to: string;
  /** A duration counts from now. */
  readonly until: Moment | null;
  readonly takeId: string | null;
}

interface Due {
  readonly at: number;
  readonly number: number;
  readonly item: NotificationItem;
}

/** While the clock is unarmed, only what has no instant is due. */
function present({ clock }: State): number {
  return clock.armed ? clock.now : -Infinity;
}

export function hasDue(state: State, role: string): boolean {
  const now = present(state);
  if ((state.mailbox.inboxes.get(role)?.earliest ?? Infinity) <= now) return true;
  for (const { to, next } of state.mailbox.activeChecks.values()) if (to === role && next <= now) return true;
  return false;
}

function takeNotifications({ mailbox }: State, to: string, until: number, due: Due[]): void {
  const inbox = mailbox.inboxes.get(to);
  if (inbox === undefined || inbox.earliest > until) return;
  mailbox.inboxes.delete(to);
  for (const notification of inbox.items) {
    const { number, channel, text, trigger_id } = notification;
    const at = notification.at ?? -Infinity;
    if (at > until) {
      mailbox.file(notification);
      continue;
    }
    const id = `notification-${number}`;
    const parts: NotificationItem["parts"] = [{ kind: "text", text }];
    const item = {
      id,
      to,
      at: formatOrNull(at),
      times: 1,
      source: "trigger" as const,
      source_id: trigger_id,
      channel,
      parts,
    };
    due.push({ at, number, item });
  }
}

function takeChecks(state: State, to: string, until: number, due: Due[]): void {
  for (const [row, check] of state.mailbox.activeChecks) {
    const times = check.to === to ? timesDue(check, until) : 0;
    if (times === 0) continue;
    const { number, next: at } = check;
    const id = `check-${number}`;
    const parts: NotificationItem["parts"] = [{ kind: "text", text: check.note }];
    const source = "scheduled_check" as const;
    due.push({
      at,
      number,
      item: { id, to, at: formatInstant(at), times, source, source_id: id, channel: CHECK_CHANNEL, parts },
    });
    check.fired += times;
    const next = timeAfter(check, until);
    if (next === Infinity) {
      finishReminder(state, row, "done");
    } else {
      check.next = next;
      queueReminder(state, row);
    }
  }
}

export function take(state: State, { to, until: bound, takeId }: TakeRequest): NotificationBatch {
  const { taken } = state.mailbox;
  const key = takeId === null ? null : JSON.stringify([to, takeId]);
  const before = key === null ? undefined : taken.get(key);
  if (before !== undefined) return copyJson(before);
  const until = Math.min(MAX_INSTANT, bound === null ? present(state) : resolveMoment(bound, present(state)));
  const due: Due[] = [];
  takeNotifications(state, to, until, due);
  takeChecks(state, to, until, due);
  due.sort((left, right) => (left.at === right.at ? left.number - right.number : left.at - right.at));
  const batch = { to, items: due.map(({ item }) => item), until: formatOrNull(until) };
  if (key === null) return batch;
  taken.set(key, copyJson(batch));
  if (taken.size > TAKES_REMEMBERED) taken.delete(taken.keys().next().value as string);
  return batch;
}

export function checkRow({ number, to, note, next, every, until, status, fired }: ScheduledCheck): ScheduledCheckRow {
  return {
    check_id: `check-${number}`,
    to,
    note,
    next: status === "active" ? formatInstant(next) : null,
    ...(every !== null && { every: formatDuration(every) }),
    ...(until !== null && { until: formatInstant(until) }),
    status,
    fired,
  };
}

export function mailboxView(state: State, role: string | undefined): NotificationsState {
  const { settings, inboxes, activeChecks, finishedChecks } = state.mailbox;
  const shown = <T extends { to: string; number: number }>(all: T[]): T[] =>
    all.filter(({ to }) => role === undefined || to === role).sort((left, right) => left.number - right.number);
  const checks = shown([...finishedChecks, ...activeChecks.values()]);
  const pending = shown([...inboxes.values()].flatMap(({ items }) => items));
  let nextDue = Infinity;
  for (const { status, next } of checks) if (status === "active") nextDue = Math.min(nextDue, next);
  for (const { at } of pending) nextDue = Math.min(nextDue, at ?? (state.clock.armed ? state.clock.now : Infinity));
  return {
    roles: [...settings.roles],
    max_active: settings.max_active,
    min_interval: formatDuration(settings.min_interval),
    next_due_at: formatOrNull(nextDue),
    checks: checks.map(checkRow),
    pending_notifications: pending.map(({ number, to, channel, text, trigger_id, at }) => ({
      id: `notification-${number}`,
      to,
      channel,
      text,
      trigger_id,
      at: formatOrNull(at ?? Infinity),
      status: "pending",
    })),
  };
}

export function clearMailbox(state: State): void {
  const { mailbox } = state;
  configureChecks(state, DEFAULT_CHECK_SETTINGS);
  mailbox.finishedChecks = [];
  mailbox.inboxes.clear();
  mailbox.taken.clear();
  mailbox.lastNumber = 0;
}
