import alea from "seedrandom/lib/alea.js";

export type Distribution =
  | { readonly kind: "exp"; readonly mean: number }
  | { readonly kind: "uniform"; readonly min: number; readonly max: number }
  | { readonly kind: "lognormal"; readonly median: number; readonly sigma: number };

/**
 * A stream is alea's state as four 32-bit words at some offset of an array, so it can sit inside a trigger's row and be
 * copied with it. Its three fractions are multiples of 2^-32, so the words hold them exactly.
 */
export const STREAM_WORDS = 4;

const WORD_RANGE = 2 ** 32;
const WORD_UNIT = 2 ** -32;

export function seedStream(words: Uint32Array, at: number, runSeed: number, key: string): void {
  const { s0, s1, s2, c } = alea(`${runSeed}:${key}`, { state: true }).state();
  words[at] = s0 * WORD_RANGE;
  words[at + 1] = s1 * WORD_RANGE;
  words[at + 2] = s2 * WORD_RANGE;
  words[at + 3] = c;
}

export function newStream(runSeed: number, key: string): Uint32Array {
  const words = new Uint32Array(STREAM_WORDS);
  seedStream(words, 0, runSeed, key);
  return words;
}

/** One step of alea: a number from 0 up to 1. */
export function drawUniform(words: Uint32Array, at: number): number {
  const sum = (2091639 * (words[at] as number) + (words[at + 3] as number)) * WORD_UNIT;
  const carry = sum | 0;
  const fraction = sum - carry;
  words[at] = words[at + 1] as number;
  words[at + 1] = words[at + 2] as number;
  words[at + 2] = fraction * WORD_RANGE;
  words[at + 3] = carry;
  return fraction;
}

function wholeMicroseconds(length: number): number {
  return length < 1 ? 1 : Math.floor(length + 0.5);
}

export function drawExponential(words: Uint32Array, at: number, mean: number): number {
  return wholeMicroseconds(-mean * Math.log(1 - drawUniform(words, at)));
}

/** A length in whole microseconds, at least 1. */
export function draw(words: Uint32Array, at: number, distribution: Distribution): number {
  switch (distribution.kind) {
    case "exp":
      return drawExponential(words, at, distribution.mean);
    case "uniform":
      return wholeMicroseconds(distribution.min + (distribution.max - distribution.min) * drawUniform(words, at));
    case "lognormal": {
      // Box-Muller, dropping the second normal, so that the stream's words are its whole state.
      const radius = Math.sqrt(-2 * Math.log(1 - drawUniform(words, at)));
      const normal = radius * Math.cos(2 * Math.PI * drawUniform(words, at));
      return wholeMicroseconds(distribution.median * Math.exp(distribution.sigma * normal));
    }
  }
}
