import type { Grade, WindowBounds } from "../grade/index.js";
import { getOrAdd } from "../grade/maps.js";
import type { Verdict } from "../record/index.js";
import { SECOND } from "../time/index.js";
import type { ClosedHours } from "./closed-hours.js";
import { itemAt } from "./items.js";
import { type Item, type Lane, LOOKS } from "./timeline.js";
import { spanInWords } from "./words.js";

const MAX_TRACKS = 3;

function windowItem({ verdict, off_by_seconds }: Verdict, window: WindowBounds, end: number): Item {
  const { openedAt, reactedAt, reactionIndex } = window;
  const offByMicros = Math.round((off_by_seconds ?? 0) * SECOND);
  // What has no window was judged at the end, and a duplicate is drawn where it happened: its window is drawn already.
  const from = (verdict === "duplicate" ? reactedAt : openedAt) ?? end;
  const notBefore = window.notBefore ?? from;
  const closesAt = window.deadline ?? Math.max(end, notBefore);
  const { name } = LOOKS[verdict];
  const label = verdict === "early" || verdict === "late" ? `${spanInWords(offByMicros)} ${name}` : name;
  return {
    ...itemAt(verdict, from, reactionIndex === null ? [] : [reactionIndex], label),
    to: verdict === "duplicate" ? from : Math.max(closesAt, reactedAt ?? from),
    bounds: { openedAt, notBefore, closesAt, reactedAt, offByMicros },
  };
}

/** Puts each window on the first track that is free, or else on the one that will be free soonest. */
function stack(items: Item[]): Item[] {
  const busyUntil: number[] = new Array(MAX_TRACKS).fill(-Infinity);
  for (const item of items.sort((a, b) => a.from - b.from)) {
    const free = busyUntil.findIndex((until) => until <= item.from);
    item.track = free >= 0 ? free : busyUntil.indexOf(Math.min(...busyUntil));
    busyUntil[item.track] = item.to;
  }
  return items;
}

export function expectationLanes({ verdicts, windows }: Grade, hours: ClosedHours, end: number): Lane[] {
  const byId = new Map<string, Item[]>();
  verdicts.forEach((verdict, index) => {
    getOrAdd(byId, verdict.id, (): Item[] => []).push(windowItem(verdict, windows[index] as WindowBounds, end));
  });
  return [...byId].map(([name, items]) => ({
    group: "Expectations",
    name,
    items: stack(items),
    hours: hours.ofExpectation(name),
  }));
}
