import { Temporal } from "@js-temporal/polyfill";
import { InputError, quote } from "./errors.js";
import { DAY, HOUR, MILLISECOND, MINUTE, SECOND } from "./units.js";

/** A stretch of instants with one offset. `from` is in and `to` is out. */
interface Stretch {
  readonly from: number;
  readonly to: number;
  readonly offset: number;
}

/**
 * A time zone. A local time is what its clocks show, counted like an instant: `instant + offsetAt(instant)`.
 * It learns its offsets as they are asked for, so neither a first use nor a run over centuries pays for the other.
 */
export class Zone {
  readonly name: string;
  private readonly findStretch: (instant: number) => Stretch;
  private latest: Stretch = { from: Infinity, to: -Infinity, offset: Number.NaN };

  constructor(name: string, findStretch: (instant: number) => Stretch) {
    this.name = name;
    this.findStretch = findStretch;
  }

  offsetAt(instant: number): number {
    return this.stretchAt(instant).offset;
  }

  /**
   * The first instant at which the clocks show this local time or a later one.
   * So a skipped time falls when they jump, and a repeated one the first time round.
   */
  toInstant(localMicros: number): number {
    // No offset reaches a day, so the answer cannot lie before this stretch.
    let stretch = this.stretchAt(localMicros - DAY);
    while (localMicros - stretch.offset >= stretch.to) stretch = this.stretchAt(stretch.to);
    return Math.max(localMicros - stretch.offset, stretch.from);
  }

  private stretchAt(instant: number): Stretch {
    if (!(instant >= this.latest.from && instant < this.latest.to)) this.latest = this.findStretch(instant);
    return this.latest;
  }
}

export function fixedZone(offsetMicros: number): Zone {
  const always: Stretch = { from: -Infinity, to: Infinity, offset: offsetMicros };
  return new Zone(offsetMicros === 0 ? "UTC" : offsetName(offsetMicros), () => always);
}

function offsetName(offsetMicros: number): string {
  const hoursAndMinutes = new Date(Math.abs(offsetMicros) / MILLISECOND).toISOString().slice(11, 16);
  return `${offsetMicros < 0 ? "-" : "+"}${hoursAndMinutes}`;
}

// Names match in any case, so the key is lower case and the map cannot outgrow the database.
const zones = new Map<string, Zone>([["utc", fixedZone(0)]]);

/** The zone with this IANA name. */
export function timeZone(name: string): Zone {
  if (typeof name !== "string") throw unknownZone(name);
  const key = name.toLowerCase();
  let zone = zones.get(key);
  if (zone === undefined) {
    const id = identify(name);
    zone = new Zone(id, stretchFinder(offsetReader(id)));
    zones.set(key, zone);
  }
  return zone;
}

function identify(name: string): string {
  try {
    const id = new Temporal.ZonedDateTime(0n, name).timeZoneId;
    // Temporal also takes a bare offset, which is not a zone's name.
    if (!/^[+-]/.test(id)) return id;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  throw unknownZone(name);
}

function unknownZone(name: unknown): InputError {
  return new InputError(`unknown time zone ${quote(name)}: expected an IANA name such as "America/New_York"`);
}

/** Reads the data that Temporal's polyfill reads, at a small part of its cost. */
function offsetReader(id: string): (instant: number) => number {
  const { format } = new Intl.DateTimeFormat("en-US", { timeZone: id, timeZoneName: "longOffset", second: "numeric" });
  return (instant) => {
    const [, sign, hours = 0, minutes = 0, seconds = 0] =
      /GMT(\D)(\d\d):(\d\d)(?::(\d\d))?/.exec(format(instant / MILLISECOND)) ?? [];
    const size = Number(hours) * HOUR + Number(minutes) * MINUTE + Number(seconds) * SECOND;
    return sign === "+" ? size : 0 - size;
  };
}

// The closest changes on record are just under a week apart (Boa Vista in 2000), so none can hide between two probes.
// The polyfill's own search for transitions takes two weeks a step and misses those.
const PROBE = 6 * DAY;
const BLOCK = 32 * PROBE;

function stretchFinder(readOffset: (instant: number) => number): (instant: number) => Stretch {
  const blocks = new Map<number, Stretch[]>();
  return (instant) => {
    const index = Math.floor(instant / BLOCK);
    let block = blocks.get(index);
    if (block === undefined) {
      block = scanBlock(index * BLOCK, readOffset);
      blocks.set(index, block);
    }
    return block.find((stretch) => instant < stretch.to) as Stretch;
  };
}

function scanBlock(start: number, readOffset: (instant: number) => number): Stretch[] {
  const stretches: Stretch[] = [];
  let from = start;
  let offset = readOffset(start);
  for (let probe = start + PROBE; probe <= start + BLOCK; probe += PROBE) {
    const probed = readOffset(probe);
    while (offset !== probed) {
      const to = firstChange(Math.max(from, probe - PROBE), probe, (instant) => readOffset(instant) !== offset);
      stretches.push({ from, to, offset });
      from = to;
      offset = readOffset(to);
    }
  }
  stretches.push({ from, to: start + BLOCK, offset });
  return stretches;
}

/** Bisects to the second, on which every change of offset falls. */
function firstChange(before: number, after: number, hasChanged: (instant: number) => boolean): number {
  let [low, high] = [before, after];
  while (high - low > SECOND) {
    const middle = low + Math.floor((high - low) / SECOND / 2) * SECOND;
    if (hasChanged(middle)) high = middle;
    else low = middle;
  }
  return high;
}
