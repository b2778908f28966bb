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
