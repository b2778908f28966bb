import type { NotificationItem } from "../kernel/index.js";
import { parseInstant } from "../time/index.js";
import type { Env } from "./envs/env.js";
import { textOf } from "./parts.js";
import { earliestClock } from "./timeline.js";
import type { Part } from "./types.js";

const formats = new Map<string, Intl.DateTimeFormat>();

/** Takes what is due for a role from every env, as text parts, oldest first. */
export async function takeNotifications(envs: readonly Env[], role: string): Promise<Part[]> {
  const taken: { envId: string; item: NotificationItem; at: number }[] = [];
  for (const env of envs) {
    for (const item of await env.takeNotifications(role)) {
      taken.push({ envId: env.id, item, at: item.at === null ? Number.MIN_SAFE_INTEGER : parseInstant(item.at) });
    }
  }
  if (taken.length === 0) return [];
  const zone = earliestClock(await Promise.all(envs.map((env) => env.readClock())))?.timeZone ?? "UTC";
  return taken
    .sort((one, other) => one.at - other.at)
    .map(({ envId, item: { parts, ...facts }, at }) => {
      const when = facts.at === null ? "now" : localTime(at, zone);
      const remark = facts.times > 1 ? ` (came due ${facts.times} times)` : "";
      const text = `[${when} · ${facts.channel}] ${textOf(parts)}${remark}`;
      return { kind: "text", text, metadata: { agentenv: { ...facts, env_id: envId } } };
    });
}

/** Such as `Tue Mar 3, 7:40 AM PST`. */
function localTime(instant: number, timeZone: string): string {
  let format = formats.get(timeZone);
  if (!format) {
    const date = { weekday: "short", month: "short", day: "numeric" } as const;
    format = new Intl.DateTimeFormat("en-US", {
      ...date,
      hour: "numeric",
      minute: "2-digit",
      timeZoneName: "short",
      timeZone,
    });
    formats.set(timeZone, format);
  }
  // Versions of ICU differ in the space that they put before AM.
  return format
    .format(Math.floor(instant / 1000))
    .replace(",", "")
    .replace("\u202f", " ");
}
