import { remember } from "./remember.js";
import { DAY, HOUR, MILLISECOND, MINUTE, SECOND } from "./units.js";
import type { Zone } from "./zone.js";

const TWO_DIGITS = Array.from({ length: 60 }, (_, value) => String(value).padStart(2, "0"));

const dayText = remember((day: number) => new Date((day * DAY) / MILLISECOND).toISOString().slice(0, 11));

// Instants are printed in runs: many at one instant, and many more on one day.
let lastInstant = Number.NaN;
let lastText = "";
let lastDayStart = Number.NaN;
let lastDayText = "";

/** UTC with `Z`: no fraction when it is zero, else six digits. */
export function formatInstant(instant: number): string {
  if (instant === lastInstant) return lastText;
  if (!(instant >= lastDayStart && instant < lastDayStart + DAY)) {
    const day = Math.floor(instant / DAY);
    // The quotient of a far instant can round up to the next day.
    lastDayStart = day * DAY > instant ? (day - 1) * DAY : day * DAY;
    lastDayText = dayText((lastDayStart / DAY) | 0);
  }
  const seconds = ((instant - lastDayStart) / SECOND) | 0;
  const micros = instant - lastDayStart - seconds * SECOND;
  const clock = `${TWO_DIGITS[(seconds / 3600) | 0]}:${TWO_DIGITS[((seconds / 60) | 0) % 60]}:${TWO_DIGITS[seconds % 60]}`;
  lastInstant = instant;
  lastText = micros === 0 ? `${lastDayText}${clock}Z` : `${lastDayText}${clock}.${String(micros).padStart(6, "0")}Z`;
  return lastText;
}

/** The local time in a zone, with its offset. */
export function formatLocal(instant: number, zone: Zone): string {
  const offset = zone.offsetAt(instant);
  const size = formatInstant(Math.abs(offset)).slice(11, offset % MINUTE === 0 ? 16 : 19);
  return `${formatInstant(instant + offset).slice(0, -1)}${offset < 0 ? "-" : "+"}${size}`;
}

/** The shortest ISO 8601 form, in days and smaller units. */
export function formatDuration(duration: number): string {
  const part = (amount: number, letter: string): string => (amount === 0 ? "" : `${amount}${letter}`);
  const days = part((duration - (duration % DAY)) / DAY, "D");
  const time =
    part(Math.floor((duration % DAY) / HOUR), "H") +
    part(Math.floor((duration % HOUR) / MINUTE), "M") +
    part((duration % MINUTE) / SECOND, "S");
  if (time === "") return days === "" ? "PT0S" : `P${days}`;
  return `P${days}T${time}`;
}
