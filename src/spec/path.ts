import type { Path } from "../kernel/index.js";
import { InputError, quote } from "../time/index.js";

const STEP = /(\.?)([\p{L}\p{M}\p{N}_]+)|\[(\d{1,9}|\*)\]/uy;

/** Words joined by dots, each with any number of `[n]` or `[*]`. Null if the text is not that. */
export function tryPath(text: string): Path | null {
  const path: (string | number | null)[] = [];
  STEP.lastIndex = 0;
  do {
    const [step, dot, word, index] = STEP.exec(text) ?? [];
    if (step === undefined || (word !== undefined && (dot === "") !== (path.length === 0))) return null;
    path.push(word ?? (index === "*" ? null : Number(index)));
  } while (STEP.lastIndex < text.length);
  return path;
}

export function parsePath(text: string): Path {
  const path = tryPath(text);
  if (path !== null) return path;
  throw new InputError(`expected a path such as "items[0].id" (letters, digits and _), got ${quote(text)}`);
}

/** Whether a path names something that a fire has: its number, its results, or its call's arguments or result. */
export function readsFacts([, part]: Path, parts: readonly string[]): boolean {
  return typeof part === "string" && parts.includes(part);
}

export const FIRE_PARTS: readonly string[] = ["number", "results"];
export const ANCHOR_PARTS: readonly string[] = ["number", "args", "result", "results"];
