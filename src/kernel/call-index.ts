import type { Json } from "./json.js";
import { type Path, readPath, type Scope } from "./path.js";
import type { Condition } from "./predicate.js";

/** The items that require exact values at one set of paths, by those values. */
interface Shape<T> {
  readonly paths: readonly Path[];
  readonly byValues: Map<string, Set<T>>;
}

interface Address {
  readonly paths: Path[];
  readonly shape: string;
  readonly values: string;
}

const isScalar = (value: Json | undefined): boolean => typeof value !== "object" || value === null;

// A collision only adds a candidate, which the caller then tests in full.
const keyPart = (value: Json | undefined): string => (isScalar(value) ? `${value}\0` : "\0");

function addressOf(conditions: readonly Condition[]): Address {
  const paths: Path[] = [];
  let shape = "";
  let values = "";
  for (const { path, predicate } of conditions) {
    if (predicate.kind !== "equals" || !isScalar(predicate.value)) continue;
    paths.push(path);
    shape += JSON.stringify(path);
    values += keyPart(predicate.value);
  }
  return { paths, shape, values };
}

/** Finds what a call might match, by its tool and by every scalar `equals`, so that no call scans them all. */
export class CallIndex<T> {
  private readonly byTool = new Map<string, Map<string, Shape<T>>>();

  has(tool: string): boolean {
    return this.byTool.has(tool);
  }

  add(tool: string, conditions: readonly Condition[], item: T): void {
    const { paths, shape: shapeKey, values } = addressOf(conditions);
    const shapes = this.byTool.get(tool) ?? new Map<string, Shape<T>>();
    const shape = shapes.get(shapeKey) ?? { paths, byValues: new Map<string, Set<T>>() };
    shape.byValues.set(values, (shape.byValues.get(values) ?? new Set<T>()).add(item));
    this.byTool.set(tool, shapes.set(shapeKey, shape));
  }

  delete(tool: string, conditions: readonly Condition[], item: T): void {
    const { shape: shapeKey, values } = addressOf(conditions);
    const shapes = this.byTool.get(tool);
    const byValues = shapes?.get(shapeKey)?.byValues;
    const items = byValues?.get(values);
    if (!shapes || !byValues || !items?.delete(item)) return;
    if (items.size === 0) byValues.delete(values);
    if (byValues.size === 0) shapes.delete(shapeKey);
    if (shapes.size === 0) this.byTool.delete(tool);
  }

  /** Every item that matches, and perhaps some that do not, in no set order. */
  candidates(tool: string, scope: Scope): T[] {
    const found: T[] = [];
    for (const { paths, byValues } of this.byTool.get(tool)?.values() ?? []) {
      let values = "";
      for (const path of paths) values += keyPart(readPath(scope, path));
      for (const item of byValues.get(values) ?? []) found.push(item);
    }
    return found;
  }
}
