import { type Item, type Kind, type Lane, LOOKS } from "../timeline.js";

/** Turns an instant into pixels from the left edge. */
export type Scale = (instant: number) => number;

export interface Shape {
  item: Item;
  left: number;
  right: number;
  /** How many more of its kind it stands for. */
  hidden: number;
  /** Where the next shape on its track starts. */
  limit: number;
}

const PAINTING_ORDER = new Map(Object.keys(LOOKS).map((kind, index) => [kind, index]));
const MERGE_PX = 2;

/** A lane's visible items in painting order. Those that would look the same are merged, so a full lane paints quickly. */
export function shapesOf(lane: Lane, scale: Scale, widthPx: number): Shape[] {
  const shapes: Shape[] = [];
  const tracks: { last?: Shape; lastOfKind: Map<Kind, Shape> }[] = [];
  for (const item of lane.items) {
    const left = scale(item.from);
    const right = scale(item.to);
    if (left > widthPx) break;
    if (right < 0) continue;
    tracks[item.track] ??= { lastOfKind: new Map() };
    const track = tracks[item.track] as (typeof tracks)[number];
    const twin = track.lastOfKind.get(item.kind);
    if (twin && (left - twin.left < MERGE_PX || left < 0) && right - twin.right < MERGE_PX) {
      twin.hidden++;
      continue;
    }
    const shape = { item, left, right, hidden: 0, limit: widthPx };
    if (track.last) track.last.limit = left;
    track.last = shape;
    track.lastOfKind.set(item.kind, shape);
    shapes.push(shape);
  }
  const rank = (shape: Shape): number => PAINTING_ORDER.get(shape.item.kind) ?? 0;
  return shapes.sort((a, b) => rank(a) - rank(b));
}

const REACH_PX = 7;

/** The items under a pointer, the likeliest first: points before bars, then the nearest. */
export function itemsAt(lane: Lane, track: number, x: number, scale: Scale): Item[] {
  const distance = (item: Item): number => Math.max(scale(item.from) - x, x - scale(item.to), 0);
  const isBar = (item: Item): number => Number(LOOKS[item.kind].symbol === undefined);
  return lane.items
    .filter((item) => item.track === track && distance(item) <= REACH_PX)
    .sort((a, b) => isBar(a) - isBar(b) || distance(a) - distance(b));
}
