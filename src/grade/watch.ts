import { bindConditions, type Condition, isJsonObject, type Json, readPath } from "../kernel/index.js";
import type { Reaction, Window } from "./windows.js";

/**
 * What an expectation looks for. The anchor is read only by `equals`, so a reaction fits a window exactly when it meets the
 * fixed conditions and the two have the same key.
 */
export class Watch {
  /** Null for a reply. */
  readonly tool: string | null;
  readonly role: string | null;
  readonly fixed: Condition[];
  readonly anchored: Condition[];

  constructor(tool: string | null, role: string | null, where: readonly Condition[]) {
    this.tool = tool;
    this.role = role;
    this.fixed = where.filter(({ predicate }) => predicate.kind !== "unbound");
    this.anchored = where.filter(({ predicate }) => predicate.kind === "unbound");
  }

  /** Null if the anchor lacks a value, so that nothing fits. */
  keyOfWindow(window: Window): string | null {
    const bound = bindConditions(this.anchored, window);
    return bound && keyOf(bound.map(({ predicate }) => (predicate.kind === "equals" ? predicate.value : undefined)));
  }

  keyOfReaction(reaction: Reaction): string | null {
    return keyOf(this.anchored.map(({ path }) => readPath(reaction, path)));
  }
}

/** The same text for values that are equal as JSON. */
function keyOf(values: (Json | undefined)[]): string | null {
  let key = "";
  for (const value of values) {
    if (value === undefined) return null;
    key += `${typeof value === "object" ? JSON.stringify(value, sortKeys) : JSON.stringify(value)},`;
  }
  return key;
}

function sortKeys(_key: string, value: unknown): unknown {
  return isJsonObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}
