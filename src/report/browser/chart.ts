import type { Item, Lane } from "../timeline.js";
import { countInWords } from "../words.js";
import { button, byId, element } from "./dom.js";
import { paintAxis, paintLanes } from "./paint.js";
import { Pen } from "./pen.js";
import { LANE_PADDING_PX, layOut, type Row, rowsBetween, TRACK_PX } from "./rows.js";
import { itemsAt, type Scale } from "./shapes.js";
import { ticksOf } from "./ticks.js";
import type { View } from "./view.js";
import { nearestOn } from "./walk.js";

/** The lanes and their axis. Only the rows in sight exist, so the number of triggers does not matter. */
export class Chart {
  readonly canvas = byId<HTMLCanvasElement>("canvas");
  /** Those that pass the filter. */
  lanes: Lane[] = [];
  private readonly view: View;
  private readonly scroller = byId("lanes");
  private rows: Row[] = [];
  private isFrameDue = false;

  constructor(view: View) {
    this.view = view;
    const repaint = (): void => this.repaint();
    view.on(["range", "zone", "theme"], repaint);
    view.on(["selection"], () => this.revealSelection());
    this.scroller.addEventListener("scroll", repaint);
    new ResizeObserver(repaint).observe(this.scroller);
    this.filter("");
    this.paint();
  }

  filter(text: string): void {
    const wanted = text.trim().toLowerCase();
    this.lanes = this.view.timeline.lanes.filter((lane) => lane.name.toLowerCase().includes(wanted));
    this.rows = layOut(this.lanes);
    const last = this.rows.at(-1);
    byId("extent").style.height = `${last ? last.top + last.height : 0}px`;
    this.repaint();
  }

  instantAt(x: number): number {
    return this.view.from + (x / this.canvas.clientWidth) * this.view.span;
  }

  /** What lies under a point of the canvas. */
  find(x: number, y: number): { lane: Lane; items: Item[] } | null {
    const depth = y + this.scroller.scrollTop;
    const [row] = rowsBetween(this.rows, depth, depth);
    if (!row?.lane) return null;
    const inTracks = Math.min(Math.max(depth - row.top - LANE_PADDING_PX, 0), row.height - 2 * LANE_PADDING_PX - 1);
    return { lane: row.lane, items: itemsAt(row.lane, Math.floor(inTracks / TRACK_PX), x, this.scale()) };
  }

  private scale(): Scale {
    const { from, span } = this.view;
    const pixelsPerMicro = this.canvas.clientWidth / span;
    return (instant) => (instant - from) * pixelsPerMicro;
  }

  private revealSelection(): void {
    const row = this.rows.find(({ lane }) => lane === this.view.selection?.lane);
    const { scrollTop, clientHeight } = this.scroller;
    if (row) this.scroller.scrollTop = Math.min(Math.max(scrollTop, row.top + row.height - clientHeight), row.top);
    this.repaint();
  }

  private repaint(): void {
    if (this.isFrameDue) return;
    this.isFrameDue = true;
    requestAnimationFrame(() => {
      this.isFrameDue = false;
      this.paint();
    });
  }

  private paint(): void {
    const { view, canvas } = this;
    const { scrollTop, clientHeight } = this.scroller;
    const axis = byId<HTMLCanvasElement>("axis");
    byId("sight").style.height = `${clientHeight}px`;
    axis.style.width = `${canvas.clientWidth}px`;
    const rows = rowsBetween(this.rows, scrollTop, scrollTop + clientHeight).map((row) => ({
      ...row,
      top: row.top - scrollTop,
    }));
    const ticks = ticksOf(view.clock, view.from, view.to, canvas.clientWidth);
    paintAxis(new Pen(axis), ticks, this.scale());
    paintLanes(new Pen(canvas), view, rows, ticks, this.scale());
    byId("names").replaceChildren(...rows.map((row) => this.nameOf(row)));
  }

  private nameOf({ lane, group, top, height }: Row): HTMLElement {
    const node = lane ? this.laneName(lane) : element("div", "group", group);
    node.style.top = `${top}px`;
    node.style.height = `${height}px`;
    return node;
  }

  private laneName(lane: Lane): HTMLElement {
    const { view } = this;
    const count = lane.items.reduce((sum, { kind }) => sum + Number(kind !== "wait" && kind !== "think"), 0);
    const choose = (): void => {
      view.select(nearestOn(lane, view.focus()));
      this.scroller.focus();
    };
    const node = button(
      lane === view.selection?.lane ? "lane selected" : "lane",
      choose,
      element("span", "name", lane.name),
      element("span", "count", countInWords(count)),
    );
    node.title = lane.name;
    node.tabIndex = -1;
    return node;
  }
}
