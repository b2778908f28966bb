import { Temporal } from "@js-temporal/polyfill";
import { InputError, quote } from "./errors.js";
import { remember } from "./remember.js";
import { DAY, HOUR, MAX_DURATION, MILLISECOND, MINUTE, SECOND } from "./units.js";

const EXPECTED = 'expected a duration such as "PT90M" or "P2DT4H"';

function read(text: string): Temporal.Duration {
  try {
    // Temporal refuses more than nine digits. Seconds past six are cut in any case.
    return Temporal.Duration.from(text.replace(/([.,]\d{6})\d+(?=S$)/i, "$1"));
  } catch {
    throw new InputError(`${quote(text)} is not an ISO 8601 duration; ${EXPECTED}`);
  }
}

/** A day is 24 hours and a week is 7 days. */
export const parseDuration: (text: string) => number = remember((text) => {
  const parts = read(text);
  if (/^[^T]*[YM]/i.test(text)) {
    throw new InputError(`${quote(text)} counts months or years, which have no fixed length; ${EXPECTED}`);
  }
  const micros =
    (parts.weeks * 7 + parts.days) * DAY +
    parts.hours * HOUR +
    parts.minutes * MINUTE +
    parts.seconds * SECOND +
    parts.milliseconds * MILLISECOND +
    parts.microseconds;
  if (micros < 0) throw new InputError(`${quote(text)} is negative; ${EXPECTED}`);
  if (micros > MAX_DURATION) {
    throw new InputError(`${quote(text)} is too long; expected at most 2^53 - 1 microseconds (285 years)`);
  }
  return micros;
});

export function toDuration(value: string | number): number {
  if (typeof value === "string") return parseDuration(value);
  if (Number.isSafeInteger(value) && value >= 0) return value;
  throw new InputError(`${EXPECTED} or whole microseconds, got ${quote(value)}`);
}
