import { DAY, HOUR, MINUTE, SECOND, type WallClock } from "./clock.js";

export interface Tick {
  at: number;
  label: string;
}

/** The axis has two lines: days over times, or months over days. */
export interface Ticks {
  major: Tick[];
  minor: Tick[];
}

const MIN_GAP_PX = 72;
const WEEK = 7 * DAY;
/** Stands for a calendar month, whatever its length. */
const MONTH = 30 * DAY;
const FIRST_MONDAY = 4 * DAY;

const STEPS = [
  ...[0.1, 0.25, 0.5, 1, 2, 5, 15, 30].map((count) => count * SECOND),
  ...[1, 2, 5, 15, 30].map((count) => count * MINUTE),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  DAY,
  2 * DAY,
  WEEK,
  2 * WEEK,
  ...[1, 3, 6, 12, 60, 240].map((count) => count * MONTH),
];

function nextLocalBoundary(local: number, step: number): number {
  if (step < MONTH) return (Math.floor((local - FIRST_MONDAY) / step) + 1) * step + FIRST_MONDAY;
  const date = new Date(local / 1000);
  const months = step / MONTH;
  const next = (Math.floor((date.getUTCFullYear() * 12 + date.getUTCMonth()) / months) + 1) * months;
  return Date.UTC(Math.floor(next / 12), next % 12) * 1000;
}

function boundaries(clock: WallClock, from: number, to: number, step: number): number[] {
  const found: number[] = [];
  for (let at = Math.floor(from); ; ) {
    const offset = clock.offsetAt(at);
    const local = nextLocalBoundary(at + offset, step);
    // Steps of an hour or less stay even across a change of offset; longer ones keep their local time.
    const keepingLocalTime = local - clock.offsetAt(local - offset);
    at = step > HOUR && keepingLocalTime > at ? keepingLocalTime : local - offset;
    if (at > to) return found;
    found.push(at);
  }
}

export function ticksOf(clock: WallClock, from: number, to: number, widthPx: number): Ticks {
  const least = ((to - from) * MIN_GAP_PX) / widthPx;
  const step = STEPS.find((size) => size >= least) ?? 1200 * MONTH;
  const line = (instants: number[], unit: "time" | "day" | "month"): Tick[] =>
    instants.map((at) => ({ at, label: clock[unit](at) }));
  const minor = boundaries(clock, from, to, step);
  if (step >= MONTH) return { major: [], minor: line(minor, "month") };
  const [majorStep, majorUnit, minorUnit] =
    step >= DAY ? ([MONTH, "month", "day"] as const) : ([DAY, "day", "time"] as const);
  return { major: line([from, ...boundaries(clock, from, to, majorStep)], majorUnit), minor: line(minor, minorUnit) };
}
