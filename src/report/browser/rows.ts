import type { Group, Lane } from "../timeline.js";

export const TRACK_PX = 22;
export const LANE_PADDING_PX = 5;
const HEADING_PX = 22;

/** A lane, or the heading of a group of lanes. */
export interface Row {
  top: number;
  height: number;
  group: Group;
  lane: Lane | null;
}

export function layOut(lanes: Lane[]): Row[] {
  const rows: Row[] = [];
  let top = 0;
  const add = (group: Group, lane: Lane | null, height: number): void => {
    rows.push({ top, height, group, lane });
    top += height;
  };
  for (const lane of lanes) {
    if (lane.group !== rows.at(-1)?.group) add(lane.group, null, HEADING_PX);
    const tracks = lane.items.reduce((most, item) => Math.max(most, item.track + 1), 1);
    add(lane.group, lane, tracks * TRACK_PX + 2 * LANE_PADDING_PX);
  }
  return rows;
}

export function rowsBetween(rows: Row[], top: number, bottom: number): Row[] {
  return rows.filter((row) => row.top + row.height > top && row.top <= bottom);
}
