import { Temporal } from "@js-temporal/polyfill";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Calendar, Daily } from "../../src/time/calendar.js";
import { InputError } from "../../src/time/errors.js";
import { DAY, HOUR, MAX_INSTANT, MIN_INSTANT, MINUTE } from "../../src/time/units.js";
import { fixedZone, timeZone } from "../../src/time/zone.js";

const at = (text) => Date.parse(text) * 1000;
const zoned = (instant, zone) =>
  Temporal.Instant.fromEpochNanoseconds(BigInt(instant) * 1000n).toZonedDateTimeISO(zone);
const EVERY_DAY = new Set([1, 2, 3, 4, 5, 6, 7]);
const WEEKDAYS = new Set([1, 2, 3, 4, 5]);
const hours = (start, end, days = EVERY_DAY, zone = timeZone("America/New_York"), holidays = new Set<number>()) =>
  new Calendar({ startMicros: start * HOUR, endMicros: end * HOUR, days, holidays, zone });

const TRANSITIONS = [
  ["America/New_York", "2026-03-08", "a skipped hour"],
  ["America/New_York", "2026-11-01", "a repeated hour"],
  ["America/New_York", "2199-03-10", "a change in the last year"],
  ["Europe/London", "1941-05-04", "double summer time, before the epoch"],
  ["Europe/Dublin", "2026-10-25", "winter time"],
  ["Australia/Lord_Howe", "2026-10-04", "a skipped half hour"],
  ["Australia/Lord_Howe", "2026-04-05", "a repeated half hour"],
  ["Pacific/Chatham", "2026-09-27", "a change at 02:45"],
  ["Asia/Kathmandu", "1986-01-01", "a skipped quarter of an hour"],
  ["America/Sao_Paulo", "2018-11-04", "a missing midnight"],
  ["America/Sao_Paulo", "2018-02-18", "a repeated end of day"],
  ["America/Havana", "2026-11-01", "a repeated midnight"],
  ["America/Nuuk", "2026-03-29", "a missing end of day"],
  ["Antarctica/Troll", "2026-03-29", "two skipped hours"],
  ["Pacific/Apia", "2011-12-30", "a missing day"],
  ["Pacific/Kiritimati", "1994-12-31", "a missing day"],
  ["Pacific/Kwajalein", "1969-09-30", "23 repeated hours"],
  ["America/Boa_Vista", "2000-10-11", "two changes in a week"],
];

// Every offset and time of day below is a whole number of steps, so a walk in steps misses nothing.
const STEP = 15 * MINUTE;

/** What Temporal says the clocks show at each step of twenty days around a date. */
function walk(zone, date) {
  return Array.from({ length: (20 * DAY) / STEP }, (_, step) => {
    const instant = at(date) - 8 * DAY + step * STEP;
    return { instant, local: at(`${zoned(instant, zone).toPlainDateTime()}Z`) };
  });
}

describe.each(TRANSITIONS)("%s around %s (%s)", (name, date) => {
  const steps = walk(name, date);
  const zone = timeZone(name);
  const middleDay = at(date) / DAY;
  const reached = (local) => steps.find((step) => step.local >= local)?.instant ?? Infinity;
  const asked = steps.slice((3 * DAY) / STEP, (12 * DAY) / STEP).flatMap(({ instant }) => [instant - 1, instant]);

  const dates = Array.from({ length: 18 }, (_, index) => middleDay - 7 + index);
  const weekdays = new Map(dates.map((day) => [day, zoned(day * DAY, "UTC").dayOfWeek]));
  const chosen = ({ days, holidays }) => dates.filter((day) => days.has(weekdays.get(day)) && !holidays.has(day));
  const timeOfDay = fc
    .oneof(fc.nat(95), fc.nat(16), fc.integer({ min: 90, max: 95 }))
    .map((quarters) => quarters * STEP);
  const someDays = {
    days: fc.subarray([...EVERY_DAY], { minLength: 1 }).map((days) => new Set(days)),
    holidays: fc.subarray(dates.slice(3, 10), { maxLength: 2 }).map((days) => new Set(days)),
  };
  const firstDifference = (actual, expected) => asked.find((instant) => actual(instant) !== expected(instant));

  test("offsets and local times agree with a walk over Temporal", () => {
    expect(new Set(steps.map(({ instant, local }) => local - instant)).size).toBeGreaterThan(1);
    expect(steps.filter(({ instant, local }) => instant + zone.offsetAt(instant) !== local)).toEqual([]);
    const locals = asked.filter((local) => local % STEP === 0);
    expect(locals.map((local) => zone.toInstant(local))).toEqual(locals.map(reached));
  });

  test("openings, closings and working time agree with it", () => {
    const shifts = fc.record({ ...someDays, startMicros: timeOfDay, endMicros: timeOfDay.map((time) => time + STEP) });
    const property = fc.property(shifts, fc.integer({ min: 1, max: 120 }), (options, length) => {
      const { startMicros, endMicros } = options;
      fc.pre(startMicros !== endMicros);
      const calendar = new Calendar({ ...options, zone });
      const spans = chosen(options)
        .map((day) =>
          [day * DAY + startMicros, (endMicros < startMicros ? day + 1 : day) * DAY + endMicros].map(reached),
        )
        .filter(([opens, closes]) => opens < closes);
      const shiftAfter = (instant) => spans.find(([, closes]) => closes > instant);
      fc.pre(shiftAfter(asked.at(-1)) !== undefined);

      expect(
        firstDifference(
          (instant) => `${calendar.nextOpen(instant)} ${calendar.nextClose(instant)}`,
          (instant) => `${Math.max(instant, shiftAfter(instant)[0])} ${shiftAfter(instant)[1]}`,
        ),
      ).toBeUndefined();

      const open = steps.map(({ instant }) => instant).filter((instant) => shiftAfter(instant)?.[0] <= instant);
      const starts = asked.filter((_, index) => index % 14 === 1);
      const ends = starts.map((start) => open.filter((instant) => instant >= start)[length - 1] + STEP);
      const known = ends.filter((end) => !Number.isNaN(end));
      expect(known.map((_, index) => calendar.addWorking(starts[index], length * STEP))).toEqual(known);
    });
    fc.assert(property, { seed: 1, numRuns: 25 });
  });

  test("daily marks agree with it", () => {
    const shown = new Set(steps.map(({ local }) => Math.floor(local / DAY)));
    const property = fc.property(fc.record({ ...someDays, timeMicros: timeOfDay }), (options) => {
      const marks = chosen(options)
        .filter((day) => shown.has(day))
        .map((day) => reached(day * DAY + options.timeMicros));
      fc.pre(marks.at(-1) > asked.at(-1));
      const daily = new Daily({ ...options, zone });
      const markAfter = (instant) => marks.find((mark) => mark > instant);
      expect(firstDifference((instant) => daily.next(instant), markAfter)).toBeUndefined();
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });
});

test("any zone has Temporal's offset at any instant, and on both sides of its next change", () => {
  const instants = fc.oneof(
    fc.integer({ min: -270, max: 229 }).map((years) => years * 365 * DAY),
    fc.integer({ min: -70, max: 60 }).map((years) => years * 365 * DAY),
  );
  const property = fc.property(fc.constantFrom(...Intl.supportedValuesOf("timeZone")), instants, (name, instant) => {
    const change = zoned(instant, name).getTimeZoneTransition("next")?.epochMilliseconds ?? 0;
    for (const asked of [instant, change * 1000 - 1, change * 1000]) {
      expect(timeZone(name).offsetAt(asked)).toBe(zoned(asked, name).offsetNanoseconds / 1000);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test.each([
  ["a skipped opening falls at the jump", hours(2.5, 6, new Set([7])), "2026-03-08T05:00Z", "2026-03-08T07:00Z"],
  ["a repeated opening falls the first time round", hours(1.5, 6), "2026-11-01T04:00Z", "2026-11-01T05:30Z"],
  ["the second time round is inside the shift", hours(1.5, 6), "2026-11-01T06:15Z", "2026-11-01T06:15Z"],
  ["a weekend rolls once", hours(9, 17, WEEKDAYS), "2026-03-07T23:29Z", "2026-03-09T13:00Z"],
  ["closing time is out", hours(9, 17, WEEKDAYS), "2026-03-06T22:00Z", "2026-03-09T13:00Z"],
  ["a night shift is open the next morning", hours(21, 9, new Set([5])), "2026-03-07T07:00Z", "2026-03-07T07:00Z"],
  ["a night shift belongs to its first day", hours(21, 9, new Set([5])), "2026-03-06T07:00Z", "2026-03-07T02:00Z"],
])("%s", (_, calendar, due, opens) => {
  expect(calendar.nextOpen(at(due))).toBe(at(opens));
});

test("working time passes over a weekend, may end at closing time, and may be zero", () => {
  const office = hours(9, 17, WEEKDAYS);
  expect(office.addWorking(at("2026-03-06T21:00Z"), 4 * HOUR)).toBe(at("2026-03-09T16:00Z"));
  expect(office.addWorking(at("2026-03-06T21:00Z"), HOUR)).toBe(at("2026-03-06T22:00Z"));
  expect(office.addWorking(at("2026-03-07T12:00Z"), 0)).toBe(at("2026-03-07T12:00Z"));
});

test("a search stops at the end of the range", () => {
  const daily = new Daily({ timeMicros: 9 * HOUR, days: EVERY_DAY, holidays: new Set(), zone: fixedZone(14 * HOUR) });
  expect(daily.next(at("2199-12-31T00:00Z"))).toBe(at("2199-12-31T19:00Z"));
  expect(daily.next(at("2199-12-31T19:00Z"))).toBe(Infinity);
  expect(daily.next(MIN_INSTANT)).toBe(at("1700-01-01T19:00Z"));
  expect(hours(9, 17).nextOpen(MAX_INSTANT)).toBe(Infinity);
  expect(hours(9, 17).nextOpen(Infinity)).toBe(Infinity);
  expect(hours(9, 17, new Set()).nextOpen(0)).toBe(Infinity);
  expect(hours(9, 17).addWorking(at("2190-01-01"), 2000 * DAY)).toBe(Infinity);
  expect(hours(9, 17).addWorking(0, Number.MAX_SAFE_INTEGER)).toBe(Infinity);
});

test("a zone is found by its name in any case, and anything else is refused", () => {
  expect(timeZone("europe/PARIS").name).toBe("Europe/Paris");
  expect(fixedZone(-5.5 * HOUR).name).toBe("-05:30");
  for (const name of ["Mars/Olympus", "", "+05:30", "2026-03-02T09:00Z[Europe/Paris]", "__proto__"]) {
    expect(() => timeZone(name)).toThrow(InputError);
  }
});
