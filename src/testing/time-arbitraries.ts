// Most values come from short lists of round numbers, so that ties and exact boundaries are common.
import type { Arbitrary } from "fast-check";
import type { JsonObject } from "../kernel/index.js";
import { formatInstant, HOUR, parseInstant } from "../time/index.js";
import { fc, object, sometimes, weighted } from "./fast-check.js";
import { SCRIPT_START } from "./script.js";

/** Long enough that a script's recurrences fire hundreds of times, and not millions. */
export const interval: Arbitrary<string> = weighted(
  [8, fc.constantFrom("PT1H", "PT2H", "PT3H", "PT4H", "PT8H", "PT1H30M")],
  [1, fc.constantFrom("P1D", "PT1H0.001S")],
);

export const duration: Arbitrary<string> = weighted([8, interval], [2, fc.constantFrom("PT0S", "PT30M", "PT16H")]);

export const instant: Arbitrary<string> = weighted(
  [4, fc.integer({ min: -3, max: 8 })],
  [1, fc.integer({ min: -12, max: 54 })],
).map((hours) => formatInstant(parseInstant(SCRIPT_START) + hours * HOUR));

export const moment: Arbitrary<string> = fc.oneof(duration, instant);

const days = sometimes(
  fc.constantFrom<string[]>(["mon", "tue", "wed", "thu", "fri"], ["fri", "sun", "tue"], ["sat", "sun"]),
);
const zone = fc.constantFrom("UTC", "America/New_York", "Asia/Kolkata");

export const hours: Arbitrary<JsonObject> = fc
  .tuple(
    fc.constantFrom(["09:00", "17:00"], ["10:00", "12:30"], ["21:00", "09:00"], ["00:00", "24:00"]),
    weighted<JsonObject>([4, object({ time_zone: zone })], [1, object({ utc_offset: fc.constant("-03:30") })]),
    object({ days, holidays: sometimes(fc.constantFrom(["2026-03-06"], ["2026-03-07", "2026-03-09"])) }),
  )
  .map(([[start, end], place, dates]) => ({ start, end, ...place, ...dates }));

export const daily: Arbitrary<JsonObject> = object({
  daily: fc.constantFrom("09:00", "00:00", "15:30"),
  days,
  time_zone: zone,
});

export const distribution: Arbitrary<JsonObject> = fc.oneof(
  object({ dist: "exp", mean: interval }),
  object({ dist: "uniform", min: "PT1H", max: fc.constantFrom("PT2H", "PT8H") }),
  object({ dist: "lognormal", median: interval, sigma: fc.constantFrom(0.25, 1) }),
);

export const workingSpan: Arbitrary<JsonObject> = object({ working: fc.constantFrom("PT1H", "PT4H", "PT8H"), hours });

export const ownSeed: Arbitrary<number | undefined> = sometimes(fc.nat(2));
