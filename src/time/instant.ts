import { Temporal } from "@js-temporal/polyfill";
import { InputError, quote } from "./errors.js";
import { formatInstant } from "./format.js";
import { remember } from "./remember.js";
import { MAX_INSTANT, MILLISECOND, MIN_INSTANT } from "./units.js";
import { timeZone } from "./zone.js";

/** The last form is a `Temporal.Instant`, the polyfill's or the runtime's own. */
export type InstantLike = string | number | Date | { readonly epochNanoseconds: bigint };

const EXPECTED = 'expected an instant such as "2026-03-02T09:00:00Z"';
const LOCAL_TIME = /^\d{4}-\d\d-\d\d[Tt ][\d:.,]+$/;

function fromNanoseconds(nanoseconds: bigint): number {
  // Division rounds toward zero, which before 1970 would move the instant forward.
  return Number((nanoseconds < 0n ? nanoseconds - 999n : nanoseconds) / 1000n);
}

function faultIn(text: string): string {
  if (LOCAL_TIME.test(text)) return "has no offset or Z";
  if (/^\d{4}-\d\d-\d\d$/.test(text)) return "has no time of day";
  return /^\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d/.test(text) ? "is not a real date and time" : "is not an instant";
}

/** Our own instants come back to us all the time. A guess is right if it prints as the text, which spares Temporal. */
function readPrinted(text: string): number | undefined {
  const guess = Date.parse(text) * MILLISECOND + (text.length === 27 ? Number(text.slice(23, 26)) : 0);
  return guess >= MIN_INSTANT && guess <= MAX_INSTANT && Number.isInteger(guess) && formatInstant(guess) === text
    ? guess
    : undefined;
}

const readAny = remember((text) => {
  try {
    // Temporal refuses more than nine digits, and those past six are cut in any case.
    return fromNanoseconds(Temporal.Instant.from(text.replace(/([.,]\d{6})\d+/, "$1")).epochNanoseconds);
  } catch {
    throw new InputError(`${quote(text)} ${faultIn(text)}; ${EXPECTED}`);
  }
});

function read(value: InstantLike): number {
  if (typeof value === "string") return readPrinted(value) ?? readAny(value);
  if (typeof value === "number" && (Number.isInteger(value) || value === Infinity)) return value;
  if (value instanceof Date && !Number.isNaN(value.getTime())) return value.getTime() * MILLISECOND;
  if (typeof value === "object" && value !== null && "epochNanoseconds" in value) {
    return fromNanoseconds(value.epochNanoseconds);
  }
  throw new InputError(`${EXPECTED}, a Date, a Temporal.Instant or whole microseconds, got ${quote(value)}`);
}

function inRange(instant: number, given: InstantLike): number {
  if (instant >= MIN_INSTANT && instant <= MAX_INSTANT) return instant;
  const shown = typeof given === "object" && !(given instanceof Date) ? String(given) : given;
  throw new InputError(`${quote(shown)} is out of range; expected an instant in the years 1700 to 2199`);
}

export function toInstant(value: InstantLike): number {
  return inRange(read(value), value);
}

/** An upper bound: past the range it is no bound at all. */
export function toBound(value: InstantLike): number {
  const instant = read(value);
  return instant > MAX_INSTANT ? Infinity : inRange(instant, value);
}

/** With a zone, a time that has no offset is local there, and a numeric offset must be the zone's. */
export function parseInstant(text: string, zoneName?: string): number {
  if (zoneName === undefined) return toInstant(text);
  const zone = timeZone(zoneName);
  if (LOCAL_TIME.test(text)) {
    const local = toInstant(`${text}Z`);
    const instant = zone.toInstant(local);
    if (instant + zone.offsetAt(instant) === local) return inRange(instant, text);
    throw new InputError(`${quote(text)} never happens in ${zone.name}: the clocks jump over it`);
  }
  const instant = toInstant(text);
  const local = /^(.*\d)[+-]\d\d(?::?\d\d)?$/.exec(text)?.[1];
  if (local !== undefined && readAny(`${local}Z`) !== instant + zone.offsetAt(instant)) {
    throw new InputError(`the offset of ${quote(text)} is not that of ${zone.name} at that instant`);
  }
  return instant;
}
