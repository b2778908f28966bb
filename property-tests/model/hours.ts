// Working hours by walking the clock a quarter of an hour at a time.
// Generated hours start and end on such a step, and never inside a skipped or repeated hour.
import { Temporal } from "@js-temporal/polyfill";

const STEP = 15 * 60e6;
const DAY_NAMES = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
const readings = new Map();

const stepOf = (instant) => Math.floor(instant / STEP) * STEP;

function wallClock(instant, { time_zone, utc_offset }) {
  const zone = time_zone ?? utc_offset ?? "UTC";
  if (!readings.has(zone)) readings.set(zone, new Map());
  const known = readings.get(zone);
  if (!known.has(instant)) {
    const { offsetNanoseconds } = new Temporal.ZonedDateTime(BigInt(instant) * 1000n, zone);
    const localMs = instant / 1e3 + offsetNanoseconds / 1e6;
    const [today, yesterday] = [new Date(localMs), new Date(localMs - 86_400_000)].map((day) => ({
      date: day.toISOString().slice(0, 10),
      name: DAY_NAMES[day.getUTCDay()],
    }));
    known.set(instant, { time: new Date(localMs).toISOString().slice(11, 16), today, yesterday });
  }
  return known.get(instant);
}

const works = ({ days = DAY_NAMES, holidays = [] }, day) => days.includes(day.name) && !holidays.includes(day.date);

export function isOpen(hours, instant) {
  const { time, today, yesterday } = wallClock(stepOf(instant), hours);
  if (hours.start < hours.end) return works(hours, today) && time >= hours.start && time < hours.end;
  return (works(hours, today) && time >= hours.start) || (works(hours, yesterday) && time < hours.end);
}

export function nextOpen(hours, instant) {
  let at = instant;
  while (!isOpen(hours, at)) at = stepOf(at) + STEP;
  return at;
}

export function addWorking(hours, instant, duration) {
  let at = instant;
  for (let left = duration; left > 0; ) {
    const length = Math.min(stepOf(at) + STEP - at, isOpen(hours, at) ? left : Infinity);
    if (isOpen(hours, at)) left -= length;
    at += length;
  }
  return at;
}

export function nextDaily(every, instant) {
  for (let at = stepOf(instant) + STEP; ; at += STEP) {
    const { time, today } = wallClock(at, every);
    if (time === every.daily && works(every, today)) return at;
  }
}
