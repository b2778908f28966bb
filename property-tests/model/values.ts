// Times, draws, paths and templates, read afresh from the JSON each time. Only the forms that scripts use are known.
import { isDeepStrictEqual } from "node:util";
import { Temporal } from "@js-temporal/polyfill";
import seedrandom from "seedrandom";

const parsed = new Map();

export const isRelative = (text) => text.startsWith("P");

/** A duration or an instant. */
export function micros(text) {
  if (!parsed.has(text)) {
    const value = isRelative(text)
      ? Math.round(Temporal.Duration.from(text).total("microseconds"))
      : Number(Temporal.Instant.from(text).epochNanoseconds / 1000n);
    parsed.set(text, value);
  }
  return parsed.get(text);
}

export const moment = (text, origin) => micros(text) + (isRelative(text) ? origin : 0);

export function print(instant) {
  if (instant === null) return null;
  const fraction = instant % 1e6;
  const seconds = new Date((instant - fraction) / 1000).toISOString().slice(0, 19);
  return fraction === 0 ? `${seconds}Z` : `${seconds}.${String(fraction).padStart(6, "0")}Z`;
}

export const stream = (runSeed, ownSeed, name) =>
  seedrandom.alea(`${runSeed}:${ownSeed === undefined ? name : `seed:${ownSeed}`}`);

export function draw(length, random) {
  if (typeof length === "string") return micros(length);
  const draws = {
    exp: () => -micros(length.mean) * Math.log(1 - random()),
    uniform: () => micros(length.min) + random() * (micros(length.max) - micros(length.min)),
    lognormal: () => {
      const normal = Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
      return micros(length.median) * Math.exp(length.sigma * normal);
    },
  };
  return Math.max(1, Math.round(draws[length.dist]()));
}

export const lookUp = (path, scope) => path.match(/\w+/g).reduce((value, key) => value?.[key], scope);

export const text = (value) => (typeof value === "string" ? value : JSON.stringify(value));

export function holds(predicate, value) {
  if ("equals" in predicate) return isDeepStrictEqual(predicate.equals, value);
  if ("regex" in predicate) return value !== undefined && new RegExp(predicate.regex).test(text(value));
  return predicate.exists === (value !== undefined && value !== null);
}

export const MISSING = Symbol("a placeholder with no value");

/** Fills a string that is one placeholder. */
export function fill(value, scope) {
  const [, path, optional] = /^\$\{(.*?)(\?)?\}$/.exec(value) ?? [];
  if (path === undefined) return value;
  return lookUp(path, scope) ?? (optional ? undefined : MISSING);
}

export function matches(where, scope) {
  return Object.entries(where ?? {}).every(([key, predicate]) => {
    const filled = "equals" in predicate ? { equals: fill(predicate.equals, scope) } : predicate;
    return holds(filled, lookUp(key.includes(".") ? key : `args.${key}`, scope));
  });
}
