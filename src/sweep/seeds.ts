import { InputError, quote } from "../time/errors.js";

const MAX_SEEDS = 10_000_000;

function tooMany(): InputError {
  return new InputError(`a sweep takes at most ${MAX_SEEDS.toLocaleString("en-US")} seeds`, "limit");
}

function* seedsIn(text: string): Generator<number> {
  for (const item of text.split(",")) {
    const [, first, last = first] = /^\s*(-?\d+)\s*(?:(?:-|–|\.\.)\s*(-?\d+)\s*)?$/.exec(item) ?? [];
    const [from, to] = [Number(first), Number(last)];
    // A leading zero is most likely what is left of a number such as 1,000.
    if (!Number.isSafeInteger(from) || !Number.isSafeInteger(to) || /^0\d/.test(item)) {
      throw new InputError(`seeds: expected whole numbers and ranges, such as 1-1000 or 1,5,20-29, not ${quote(text)}`);
    }
    if (to < from) throw new InputError(`seeds: the range ${quote(item.trim())} ends before it starts`);
    if (to - from >= MAX_SEEDS) throw tooMany();
    for (let seed = from; seed <= to; seed++) yield seed;
  }
}

/** The seeds of a sweep, sorted and each once. */
export class Seeds {
  readonly values: Float64Array;

  constructor(given: string | Iterable<number>) {
    if (typeof given !== "string" && !(Symbol.iterator in Object(given))) {
      throw new InputError(`seeds: expected a list of whole numbers, or text such as "1-1000", not ${quote(given)}`);
    }
    const seeds: number[] = [];
    for (const seed of typeof given === "string" ? seedsIn(given) : given) {
      if (!Number.isSafeInteger(seed)) throw new InputError(`seeds: ${quote(seed)} is not a whole number`);
      if (seeds.push(seed) > MAX_SEEDS) throw tooMany();
    }
    if (seeds.length === 0) throw new InputError("seeds: there are none");
    this.values = Float64Array.from(seeds)
      .sort()
      .filter((seed, index, sorted) => seed !== sorted[index - 1]);
  }

  /** -1 for a seed that is not among them. */
  indexOf(seed: number): number {
    let low = 0;
    for (let high = this.values.length - 1; low < high; ) {
      const middle = (low + high) >>> 1;
      if ((this.values[middle] as number) < seed) low = middle + 1;
      else high = middle;
    }
    return this.values[low] === seed ? low : -1;
  }
}
