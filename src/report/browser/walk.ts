// Ways to get from one selection to the next.
import { type Item, type Lane, LOOKS, type Timeline } from "../timeline.js";
import type { Selection, View } from "./view.js";

export type Placed = Selection & { item: Item };

export function everyItem(timeline: Timeline, wanted: (item: Item) => boolean): Placed[] {
  return timeline.lanes.flatMap((lane) => lane.items.filter(wanted).map((item) => ({ lane, item })));
}

export function nearestOn(lane: Lane, instant: number): Selection {
  let nearest: Item | null = null;
  for (const item of lane.items) {
    if (!nearest || Math.abs(item.from - instant) < Math.abs(nearest.from - instant)) nearest = item;
  }
  return { lane, item: nearest };
}

function clampedAt<T>(list: T[], index: number): T | undefined {
  return list[Math.min(Math.max(index, 0), list.length - 1)];
}

export function stepLane(view: View, lanes: Lane[], step: number): void {
  const lane = clampedAt(lanes, view.selection ? lanes.indexOf(view.selection.lane) + step : 0);
  if (lane) view.select(nearestOn(lane, view.selection ? view.focus() : view.from));
}

export function stepItem(view: View, lanes: Lane[], step: number): void {
  const { lane, item } = view.selection ?? {};
  if (lane && item) view.select({ lane, item: clampedAt(lane.items, lane.items.indexOf(item) + step) ?? item });
  else stepLane(view, lanes, 0);
}

/** Goes round the verdicts that count against the score, in time order. */
export function stepFault(view: View, step: 1 | -1): void {
  const faults = everyItem(view.timeline, ({ kind }) => LOOKS[kind].isFault === true);
  faults.sort((a, b) => a.item.from - b.item.from);
  const index = faults.findIndex(({ item }) => item === view.selection?.item);
  const next = faults.at(index < 0 ? Math.min(step, 0) : (index + step) % faults.length);
  if (next) view.select(next);
}
