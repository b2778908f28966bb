import type { NotificationItem } from "../kernel/index.js";
import { MILLISECOND, timeZone } from "../time/index.js";
import type { Env } from "./envs/env.js";
import { textOf } from "./parts.js";
import { earliestClock } from "./timeline.js";
import type { Part } from "./types.js";

const zoneNames = new Map<string, string>();

/** Takes what is due for a role from every env, as text parts, oldest first. */
export async function takeNotifications(envs: readonly Env[], role: string): Promise<Part[]> {
  const taken: { envId: string; item: NotificationItem; atMs: number }[] = [];
  for (const env of envs) {
    for (const item of await env.takeNotifications(role)) {
      taken.push({ envId: env.id, item, atMs: item.at === null ? Number.MIN_SAFE_INTEGER : Date.parse(item.at) });
    }
  }
  if (taken.length === 0) return [];
  const zone = earliestClock(await Promise.all(envs.map((env) => env.readClock())))?.timeZone ?? "UTC";
  return taken
    .sort((one, other) => one.atMs - other.atMs)
    .map(({ envId, item: { parts, ...facts }, atMs }) => {
      const when = facts.at === null ? "now" : localTime(atMs, zone);
      const remark = facts.times > 1 ? ` (came due ${facts.times} times)` : "";
      const text = `[${when} · ${facts.channel}] ${textOf(parts)}${remark}`;
      return { kind: "text", text, metadata: { agentenv: { ...facts, env_id: envId } } };
    });
}

/** Such as `Tue Mar 3, 7:40 AM PST`. */
function localTime(epochMs: number, zone: string): string {
  const offset = timeZone(zone).offsetAt(epochMs * MILLISECOND);
  const local = new Date(epochMs + offset / MILLISECOND);
  const [weekday, , month, year] = local.toUTCString().split(/,? /);
  const hour = local.getUTCHours();
  const time = `${hour % 12 || 12}:${String(local.getUTCMinutes()).padStart(2, "0")} ${hour < 12 ? "AM" : "PM"}`;
  return `${weekday} ${month} ${local.getUTCDate()}, ${time} ${zoneName(zone, epochMs, `${zone} ${offset} ${year}`)}`;
}

/** Asking `Intl` costs more than a turn, so its answer is kept for as long as `period` holds. */
function zoneName(zone: string, epochMs: number, period: string): string {
  let name = zoneNames.get(period);
  if (name === undefined) {
    const parts = new Intl.DateTimeFormat("en-US", { timeZone: zone, timeZoneName: "short" }).formatToParts(epochMs);
    name = parts.find(({ type }) => type === "timeZoneName")?.value ?? zone;
    zoneNames.set(period, name);
  }
  return name;
}
