import { asText, type Json, jsonEqual } from "./json.js";
import { type Path, readPath, type Scope } from "./path.js";
import { MissingValue, render, type Template } from "./template.js";

export type Predicate =
  | { readonly kind: "equals"; readonly value: Json }
  | { readonly kind: "regex"; readonly pattern: { test(text: string): boolean } }
  | { readonly kind: "exists"; readonly present: boolean }
  /** An `equals` that reads the anchor. It holds for nothing until `bindConditions` has filled it in. */
  | { readonly kind: "unbound"; readonly template: Template };

export interface Condition {
  readonly path: Path;
  readonly predicate: Predicate;
}

export function isPresent(value: Json | undefined): value is Json {
  return value !== undefined && value !== null && value !== "" && !(Array.isArray(value) && value.length === 0);
}

export function holds(predicate: Predicate, value: Json | undefined): boolean {
  switch (predicate.kind) {
    case "equals":
      return jsonEqual(predicate.value, value);
    case "regex":
      return value !== undefined && predicate.pattern.test(asText(value));
    case "exists":
      return isPresent(value) === predicate.present;
    case "unbound":
      return false;
  }
}

export function matches(conditions: readonly Condition[], scope: Json | Scope): boolean {
  for (const { path, predicate } of conditions) {
    if (!holds(predicate, readPath(scope, path))) return false;
  }
  return true;
}

/** Fills in `${anchor...}`. Null when a value is missing, since no call could then match. */
export function bindConditions(conditions: readonly Condition[], scope: Scope): Condition[] | null {
  const bound: Condition[] = [];
  try {
    for (const condition of conditions) {
      if (condition.predicate.kind !== "unbound") {
        bound.push(condition);
        continue;
      }
      // An optional placeholder drops its key, as it does in arguments.
      const value = render(condition.predicate.template, scope);
      if (value !== undefined) bound.push({ path: condition.path, predicate: { kind: "equals", value } });
    }
  } catch (error) {
    if (error instanceof MissingValue) return null;
    throw error;
  }
  return bound;
}
