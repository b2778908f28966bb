import { Temporal } from "@js-temporal/polyfill";
import { InputError, quote } from "./errors.js";
import { DAY, HOUR, MAX_DURATION, MILLISECOND, MINUTE, SECOND } from "./units.js";

const EXPECTED = 'expected a duration such as "PT90M" or "P2DT4H"';

/** The spelling that nearly every duration has. Temporal takes ten times as long over it. */
const PLAIN = /^P(?!$)(?:(\d{1,6})D)?(?:T(?!$)(?:(\d{1,7})H)?(?:(\d{1,9})M)?(?:(\d{1,10})(?:\.(\d{1,6}))?S)?)?$/;

function readPlain(text: string): number | undefined {
  const match = PLAIN.exec(text);
  if (match === null) return undefined;
  const [, days = 0, hours = 0, minutes = 0, seconds = 0, fraction = ""] = match;
  return +days * DAY + +hours * HOUR + +minutes * MINUTE + +seconds * SECOND + +fraction.padEnd(6, "0");
}

function readAny(text: string): number {
  let parts: Temporal.Duration;
  try {
    // Temporal refuses more than nine digits. Seconds past six are cut in any case.
    parts = Temporal.Duration.from(text.replace(/([.,]\d{6})\d+(?=S$)/i, "$1"));
  } catch {
    throw new InputError(`${quote(text)} is not an ISO 8601 duration; ${EXPECTED}`);
  }
  if (/^[^T]*[YM]/i.test(text)) {
    throw new InputError(`${quote(text)} counts months or years, which have no fixed length; ${EXPECTED}`);
  }
  const { weeks, days, hours, minutes, seconds, milliseconds, microseconds } = parts;
  return (
    (weeks * 7 + days) * DAY +
    hours * HOUR +
    minutes * MINUTE +
    seconds * SECOND +
    milliseconds * MILLISECOND +
    microseconds
  );
}

/** A day is 24 hours and a week is 7 days. */
export function parseDuration(text: string): number {
  const micros = readPlain(text) ?? readAny(text);
  if (micros < 0) throw new InputError(`${quote(text)} is negative; ${EXPECTED}`);
  if (micros > MAX_DURATION) {
    throw new InputError(`${quote(text)} is too long; expected at most 2^53 - 1 microseconds (285 years)`);
  }
  return micros;
}

export function toDuration(value: string | number): number {
  if (typeof value === "string") return parseDuration(value);
  if (Number.isSafeInteger(value) && value >= 0) return value;
  throw new InputError(`${EXPECTED} or whole microseconds, got ${quote(value)}`);
}
