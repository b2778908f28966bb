import { z } from "zod";
import type { Span } from "../kernel/index.js";
import {
  Calendar,
  DAY,
  Daily,
  fixedZone,
  HOUR,
  InputError,
  MINUTE,
  quote,
  remember,
  timeZone,
  toInstant,
  type Zone,
} from "../time/index.js";
import { durationSchema, timeZoneSchema } from "./basics.js";
import { compiled, PartError } from "./parse.js";

const DAY_NAMES = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const SHORT_NAMES = new Map([
  ["tues", 2],
  ["weds", 3],
  ["thur", 4],
  ["thurs", 4],
]);

function timeOfDay(latest: number): z.ZodType<number, string> {
  const expected = `expected a time of day from "00:00" to ${latest === DAY ? '"24:00"' : '"23:59"'}`;
  return z.string({ error: expected }).transform(
    compiled((value: string) => {
      const [, hours, minutes] = /^(\d\d?):([0-5]\d)$/.exec(value) ?? [];
      const micros = Number(hours) * HOUR + Number(minutes) * MINUTE;
      if (micros <= latest) return micros;
      throw new InputError(`${expected}, got ${quote(value)}`);
    }),
  );
}

const daySchema = z.string().transform(
  compiled((value: string) => {
    const name = value.toLowerCase();
    const day = SHORT_NAMES.get(name) ?? DAY_NAMES.findIndex((long) => name === long || name === long.slice(0, 3)) + 1;
    if (day > 0) return day;
    throw new InputError(`expected a day such as "mon" or "Monday", got ${quote(value)}`);
  }),
);

const DATE_EXPECTED = 'expected a date such as "2026-12-25"';

/** A local date, as its count of days from 1970. */
const dateSchema = z.string({ error: DATE_EXPECTED }).transform(
  compiled((value: string) => {
    try {
      if (/^\d{4}-\d\d-\d\d$/.test(value)) return toInstant(`${value}T00:00Z`) / DAY;
    } catch {
      // The message below speaks of the date as it was written.
    }
    throw new InputError(`${DATE_EXPECTED}, in the years 1700 to 2199, got ${quote(value)}`);
  }),
);

const offsetSchema = z.string().transform(
  compiled((value: string) => {
    const [, sign, hours, minutes] = /^([+-])([01]\d|2[0-3]):([0-5]\d)$/.exec(value) ?? [];
    if (sign === undefined) throw new InputError(`expected an offset such as "+05:30", got ${quote(value)}`);
    return (sign === "-" ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE) + 0;
  }),
);

const weekShape = {
  days: z.array(daySchema).min(1).optional(),
  holidays: z.array(dateSchema).optional(),
  time_zone: timeZoneSchema.optional(),
  utc_offset: offsetSchema.optional(),
};

type Week = z.output<z.ZodObject<typeof weekShape>>;

function weekOf({ days, holidays, time_zone, utc_offset }: Week): {
  days: Set<number>;
  holidays: Set<number>;
  zone: Zone;
} {
  if (time_zone !== undefined && utc_offset !== undefined) {
    throw new PartError(["utc_offset"], "expected time_zone or utc_offset, got both");
  }
  return {
    days: new Set(days ?? [1, 2, 3, 4, 5, 6, 7]),
    holidays: new Set(holidays),
    zone: time_zone === undefined ? fixedZone(utc_offset ?? 0) : timeZone(time_zone),
  };
}

// Equal hours share one calendar, and so what it has worked out.
const calendarOf = remember((key) => {
  const hours: Week & { start: number; end: number } = JSON.parse(key);
  return new Calendar({ startMicros: hours.start, endMicros: hours.end, ...weekOf(hours) });
});

export const hoursSchema = z.strictObject({ start: timeOfDay(DAY - 1), end: timeOfDay(DAY), ...weekShape }).transform(
  compiled((hours) => {
    if (hours.start !== hours.end) return calendarOf(JSON.stringify(hours));
    throw new PartError(["end"], 'it equals start, so the hours never open; a whole day is "00:00" to "24:00"');
  }),
);

const dailyOf = remember((key) => {
  const every: Week & { daily: number } = JSON.parse(key);
  return new Daily({ timeMicros: every.daily, ...weekOf(every) });
});

export const dailySchema = z
  .strictObject({ daily: timeOfDay(DAY - 1), ...weekShape })
  .transform(compiled((every) => dailyOf(JSON.stringify(every))));

export function spanOf(length: z.ZodType<number, string>): z.ZodType<Span, unknown> {
  return z
    .union([length, z.strictObject({ working: length, hours: hoursSchema })])
    .transform((span) =>
      typeof span === "number" ? { micros: span, hours: null } : { micros: span.working, hours: span.hours },
    );
}

export const spanSchema: z.ZodType<Span, unknown> = spanOf(durationSchema);
