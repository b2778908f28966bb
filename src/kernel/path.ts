import { isJsonObject, type Json, type JsonObject } from "./json.js";
import type { FireFacts } from "./views.js";

/** A key, an index, or null for `[*]`: the list itself. */
export type Path = readonly (string | number | null)[];

/** What paths in conditions and templates start from. */
export type Scope = {
  args?: JsonObject | undefined;
  result?: Json | undefined;
  fire?: FireFacts | undefined;
  anchor?: FireFacts | undefined;
  /** The values that a check's earlier steps have named. */
  bound?: JsonObject | undefined;
};

/** Undefined where the path leads nowhere. */
export function readPath(root: Json | Scope | undefined, path: Path): Json | undefined {
  let value = root as Json | undefined;
  for (const step of path) {
    if (typeof step === "string") {
      value = isJsonObject(value) && Object.hasOwn(value, step) ? value[step] : undefined;
    } else if (!Array.isArray(value)) {
      return undefined;
    } else if (step !== null) {
      value = value[step];
    }
  }
  return value;
}
