import type { Item, Kind } from "./timeline.js";

/** A point on the first track. Setting `to` makes it a span. */
export function itemAt(kind: Kind, at: number, entries: number[], label = ""): Item {
  return { kind, from: at, to: at, track: 0, label, entries };
}
