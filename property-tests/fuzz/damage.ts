import fc from "fast-check";
import { InputError } from "tickless";

export const REFUSED = Symbol("refused");

/** The work's value, or REFUSED. Any error but an InputError fails the test. */
export async function orRefused(work) {
  try {
    return await work();
  } catch (error) {
    if (error instanceof InputError) return REFUSED;
    throw error;
  }
}

const AWKWARD = [null, true, "", "a", "__proto__", "PT0S", [], [null], {}, -1, 0, 1, 2, 0.5, 1e9, 2 ** 53, -1e308];

/** One change at one place of a JSON value. Both numbers choose among whatever the value turns out to hold. */
export const damage = fc.record({
  how: fc.constantFrom("replace", "replace", "delete", "copy", "nudge"),
  place: fc.noBias(fc.nat()),
  other: fc.noBias(fc.nat()),
  value: fc.oneof({ weight: 4, arbitrary: fc.constantFrom(...AWKWARD) }, { weight: 1, arbitrary: fc.jsonValue() }),
});

/** Places that differ only by a list's index are one kind, so that a long log does not draw all the damage. */
function placesByKind(parent, kind = "", kinds = new Map()) {
  for (const [key, child] of Object.entries(parent)) {
    const childKind = Array.isArray(parent) ? `${kind}[]` : `${kind}.${key}`;
    if (!kinds.has(childKind)) kinds.set(childKind, []);
    kinds.get(childKind).push([parent, key]);
    if (typeof child === "object" && child !== null) placesByKind(child, childKind, kinds);
  }
  return kinds;
}

export function damaged(original, { how, place, other, value }) {
  const copy = JSON.parse(JSON.stringify(original));
  const kinds = [...placesByKind(copy).values()];
  const places = kinds[place % kinds.length];
  const [parent, key] = places[Math.floor(place / kinds.length) % places.length];
  const [otherParent, otherKey] = places[other % places.length];
  if (how === "delete" && Array.isArray(parent)) parent.splice(Number(key), 1);
  else if (how === "delete") delete parent[key];
  else if (how === "copy") parent[key] = structuredClone(otherParent[otherKey]);
  else if (how === "nudge" && typeof parent[key] === "number") parent[key] += other % 2 ? 1 : -1;
  else parent[key] = value;
  return JSON.parse(JSON.stringify(copy));
}
