// Time is a whole number of microseconds everywhere, so sums and comparisons are exact.
export const MILLISECOND = 1000;
export const SECOND = 1000 * MILLISECOND;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** The years 1700 to 2199, whose instants a double holds exactly. */
export const MIN_INSTANT: number = Date.UTC(1700, 0, 1) * MILLISECOND;
export const MAX_INSTANT: number = Date.UTC(2200, 0, 1) * MILLISECOND - 1;
export const MAX_DURATION: number = Number.MAX_SAFE_INTEGER;

/** A longer delay overflows a timer, which then fires at once. */
export const LONGEST_TIMER_MS: number = 2 ** 31 - 1;
