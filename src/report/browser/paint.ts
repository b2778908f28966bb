import { type Bounds, type Item, type Lane, LOOKS } from "../timeline.js";
import type { Pen } from "./pen.js";
import { LANE_PADDING_PX, type Row, TRACK_PX } from "./rows.js";
import { type Scale, type Shape, shapesOf } from "./shapes.js";
import type { Tick, Ticks } from "./ticks.js";
import type { View } from "./view.js";

const REACTION = LOOKS.call.symbol as string;
const MIN_WINDOW_PX = 4;

export function paintAxis(pen: Pen, ticks: Ticks, scale: Scale): void {
  const paintLine = (line: Tick[], colour: "text" | "muted", y: number): void => {
    line.forEach(({ at, label }, index) => {
      const next = line[index + 1];
      if (scale(at) > 0) pen.box("line", scale(at), scale(at), y - 8, pen.height);
      pen.text(colour, label, scale(at) + 6, y, next ? scale(next.at) : pen.width);
    });
  };
  paintLine(ticks.major, "text", 12);
  paintLine(ticks.minor, "muted", 30);
}

/** `rows` are those in sight, with `top` counted from the top of the canvas. */
export function paintLanes(pen: Pen, view: View, rows: Row[], ticks: Ticks, scale: Scale): void {
  const { timeline, selection } = view;
  for (const { at } of ticks.minor) pen.box("line", scale(at), scale(at), 0, pen.height, 0.55);
  for (const at of [timeline.start, timeline.end]) pen.box("muted", scale(at), scale(at), 0, pen.height, 0.5);
  for (const { lane, top, height } of rows) {
    if (!lane) pen.box("page", 0, pen.width, top, height);
    pen.box("line", 0, pen.width, top + height - 1, 1, 0.55);
    if (!lane) continue;
    for (const [from, to] of lane.hours.flatMap((index) => timeline.closedHours[index] ?? [])) {
      pen.box("shade", scale(from), scale(to), top, height - 1);
    }
    if (lane === selection?.lane && selection.item) paintSelection(pen, selection.item, top, scale);
    paintItems(pen, lane, top, scale);
  }
}

function middleOf(item: Item, laneTop: number): number {
  return laneTop + LANE_PADDING_PX + (item.track + 0.5) * TRACK_PX;
}

function paintSelection(pen: Pen, item: Item, laneTop: number, scale: Scale): void {
  const left = scale(item.from);
  pen.box("agent", left, left, 0, pen.height, 0.6);
  pen.box("agent", left - 10, scale(item.to) + 10, middleOf(item, laneTop) - 12, 24, 0.2, 7);
}

function paintItems(pen: Pen, lane: Lane, laneTop: number, scale: Scale): void {
  for (const shape of shapesOf(lane, scale, pen.width)) {
    const { item, left, right, hidden, limit } = shape;
    const { tone, symbol, drop = 0 } = LOOKS[item.kind];
    const y = middleOf(item, laneTop);
    if (item.bounds) {
      paintWindow(pen, shape, item.bounds, y, scale);
    } else if (symbol) {
      pen.symbol(tone, symbol, left, y + drop);
      if (item.label) pen.text("muted", hidden ? `${hidden + 1} calls` : item.label, left + 9, y, limit - 8);
    } else {
      pen.box(tone, left, right, y - 7, 14, 0.18, 3);
      pen.text("muted", item.label, Math.max(left, 0) + 9, y, Math.min(right, limit) - 8);
    }
  }
}

/** A line from the opening to the last instant that matters, a bar for the time allowed, and the reaction. */
function paintWindow(pen: Pen, { item, left, right, limit }: Shape, bounds: Bounds, y: number, scale: Scale): void {
  const { tone, name } = LOOKS[item.kind];
  const opens = Math.max(scale(bounds.notBefore), left);
  const closes = Math.max(Math.min(scale(bounds.closesAt), right), opens + MIN_WINDOW_PX);
  const isNarrow = closes - opens < 3 * MIN_WINDOW_PX;
  if (left < opens) pen.box(tone, left, opens, y, 1, 0.7);
  if (right > closes) pen.box(tone, closes, right, y, 1, 0.7);
  pen.box(tone, opens, closes, y - 8, 16, isNarrow ? 0.75 : 0.2, isNarrow ? 1.5 : 3);
  const reaction = bounds.reactedAt === null ? null : scale(bounds.reactedAt);
  if (reaction !== null) pen.symbol(tone, REACTION, reaction, y);

  const inside = Math.max(opens, 0, reaction !== null && reaction < opens + 90 ? reaction + 2 : 0) + 7;
  const after = Math.max(right, closes) + 8;
  const places: [number, number][] = [
    [inside, Math.min(closes, pen.width) - 3],
    [after, limit - 6],
  ];
  const fits = [item.label, name].some((label) => places.some(([x, end]) => pen.text(tone, label, x, y, end)));
  // What was judged at the run's end has room only before it.
  if (!fits && bounds.openedAt === null) pen.text(tone, name, left - 8 - pen.measure(name), y, left);
}
