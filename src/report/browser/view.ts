import type { Item, Lane, Timeline } from "../timeline.js";
import { DAY, SECOND, WallClock } from "./clock.js";

export interface Selection {
  lane: Lane;
  /** Null on a lane that has nothing. */
  item: Item | null;
}

type Change = "range" | "selection" | "zone" | "theme";

const MARGIN = 0.025;

/** What the reader is looking at. The page's parts change it and listen to it, and never call one another. */
export class View {
  readonly timeline: Timeline;
  from = 0;
  span = 0;
  clock: WallClock;
  selection: Selection | null = null;
  private readonly changes = new EventTarget();

  constructor(timeline: Timeline) {
    this.timeline = timeline;
    this.clock = new WallClock(timeline.timeZone);
    this.fit();
  }

  get to(): number {
    return this.from + this.span;
  }

  on(changes: Change[], listener: () => void): void {
    for (const change of changes) this.changes.addEventListener(change, listener);
  }

  announce(change: Change): void {
    this.changes.dispatchEvent(new Event(change));
  }

  fit(): void {
    const span = this.fittingSpan();
    this.show((this.timeline.start + this.timeline.end - span) / 2, span);
  }

  pan(micros: number): void {
    this.show(this.from + micros, this.span);
  }

  /** The pivot keeps its place on the screen. */
  zoomTo(wanted: number, pivot: number = this.focus()): void {
    const span = Math.min(Math.max(wanted, SECOND), Math.max(this.fittingSpan(), 31 * DAY));
    this.show(pivot - ((pivot - this.from) / this.span) * span, span);
  }

  zoomToSelection(): void {
    const item = this.selection?.item;
    if (!item) return;
    this.zoomTo(item.to > item.from ? (item.to - item.from) * 3 : this.span / 10);
    this.show((item.from + item.to - this.span) / 2, this.span);
  }

  select(selection: Selection | null): void {
    this.selection = selection;
    const item = selection?.item;
    if (item && (item.to < this.from || item.from > this.to)) this.show(item.from - this.span / 2, this.span);
    this.announce("selection");
  }

  toggleZone(): void {
    this.clock = new WallClock(this.clock.zone === "UTC" ? this.timeline.timeZone : "UTC");
    this.announce("zone");
  }

  /** The selected instant if it is in sight, else the middle. */
  focus(): number {
    const at = this.selection?.item?.from;
    return at !== undefined && at >= this.from && at <= this.to ? at : this.from + this.span / 2;
  }

  private fittingSpan(): number {
    return Math.max((this.timeline.end - this.timeline.start) * (1 + 2 * MARGIN), SECOND);
  }

  /** Some of the run always stays in sight. */
  private show(from: number, span: number): void {
    const { start, end } = this.timeline;
    this.from = Math.min(Math.max(from, start - span * (1 - MARGIN)), end - span * MARGIN);
    this.span = span;
    this.announce("range");
  }
}
