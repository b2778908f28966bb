import { InputError } from "../time/index.js";
import { LIMITS } from "./limits.js";

export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Plain assignment to `__proto__` would set the prototype and lose the key. */
export function setKey<T>(target: Record<string, T>, key: string, value: T): void {
  if (key === "__proto__") {
    Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
  } else {
    target[key] = value;
  }
}

function tooDeep(): InputError {
  return new InputError(`the value is circular, or nested past the limit of ${LIMITS.nesting} levels`, "limit");
}

function copy(value: unknown, depthLeft: number): Json | undefined {
  switch (typeof value) {
    case "string":
    case "boolean":
      return value;
    case "number":
      // Adding zero turns -0 into 0, as JSON does.
      return Number.isFinite(value) ? value + 0 : null;
    case "bigint":
      throw new InputError(`expected JSON, got the BigInt ${value}`);
    case "object":
      break;
    default:
      return undefined;
  }
  if (value === null) return null;
  if (depthLeft === 0) throw tooDeep();
  if (Array.isArray(value)) {
    const items: Json[] = [];
    for (const item of value) items.push(copy(item, depthLeft - 1) ?? null);
    return items;
  }
  const source = value as Record<string, unknown>;
  if (typeof source.toJSON === "function") return copy(source.toJSON(), depthLeft - 1);
  const result: JsonObject = {};
  for (const key of Object.keys(source)) {
    const item = copy(source[key], depthLeft - 1);
    if (item !== undefined) setKey(result, key, item);
  }
  return result;
}

/** What a trip through JSON text would give, several times faster and within the limit on nesting. */
export function copyJson<T extends Json>(value: T): T;
export function copyJson(value: unknown, nesting?: number): Json;
export function copyJson(value: unknown, nesting: number = LIMITS.nesting): Json {
  return copy(value, nesting) ?? null;
}

/** Refuses what is too deep for a recursive reader. */
export function checkNesting(value: unknown, depthLeft: number = LIMITS.nesting): void {
  if (typeof value !== "object" || value === null) return;
  if (depthLeft === 0) throw tooDeep();
  if (Array.isArray(value)) for (const item of value) checkNesting(item, depthLeft - 1);
  else for (const key in value) checkNesting((value as JsonObject)[key], depthLeft - 1);
}

export function jsonEqual(left: Json | undefined, right: Json | undefined): boolean {
  if (left === right) return true;
  if (Array.isArray(left)) {
    return Array.isArray(right) && left.length === right.length && left.every((item, i) => jsonEqual(item, right[i]));
  }
  if (!isJsonObject(left) || !isJsonObject(right)) return false;
  const keys = Object.keys(left);
  return (
    keys.length === Object.keys(right).length &&
    keys.every((key) => Object.hasOwn(right, key) && jsonEqual(left[key], right[key]))
  );
}

export function asText(value: Json): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** A tool's answer as paths see it: its text parsed as JSON, else the text. */
export function readResult(value: Json): Json {
  // Most prose fails this test, which saves the cost of a thrown error.
  if (typeof value !== "string" || !/^\s*(?:[[{"\d-]|true|false|null)/.test(value)) return value;
  try {
    return copyJson(JSON.parse(value));
  } catch {
    return value;
  }
}
