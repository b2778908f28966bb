import { MILLISECOND, timeZone } from "../time/index.js";

export interface LocalTime {
  /** Such as "Mon 2 Mar 2026". */
  day: string;
  /** Such as "08:00:00". */
  time: string;
}

export function localTime(instant: number, zone: string): LocalTime {
  const local = instant + timeZone(zone).offsetAt(instant);
  const [weekday = "", date, month, year, time = ""] = new Date(Math.floor(local / MILLISECOND))
    .toUTCString()
    .split(" ");
  return { day: `${weekday.slice(0, 3)} ${Number(date)} ${month} ${year}`, time };
}

/** Such as "Mon 2 Mar 08:00:00". */
export function shortTime(instant: number, zone: string): string {
  const { day, time } = localTime(instant, zone);
  return `${day.slice(0, day.lastIndexOf(" "))} ${time}`;
}

const UNITS = [
  ["d", 86_400],
  ["h", 3_600],
  ["min", 60],
] as const;

/** Such as "1 d 2 h", or "0.5 s". From a minute up it has no fraction. */
export function spokenDuration(seconds: number): string {
  const parts: string[] = [];
  let rest = seconds < 60 ? seconds : Math.round(seconds);
  for (const [unit, length] of UNITS) {
    if (rest >= length) parts.push(`${Math.floor(rest / length)} ${unit}`);
    rest %= length;
  }
  if (rest > 0 || parts.length === 0) parts.push(`${Number(rest.toFixed(6))} s`);
  return parts.join(" ");
}
