import type { Tone } from "../timeline.js";
import { element } from "./dom.js";

export type Colour = Tone | "text" | "line" | "page" | "shade";

/** Draws on a canvas in CSS pixels and in the theme's colours. One pen serves one frame. */
export class Pen {
  readonly width: number;
  readonly height: number;
  private readonly context: CanvasRenderingContext2D;
  private readonly colours = new Map<Colour, string>();

  constructor(canvas: HTMLCanvasElement) {
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    this.context = canvas.getContext("2d") as CanvasRenderingContext2D;
    this.context.scale(devicePixelRatio, devicePixelRatio);
    this.context.font = `11px ${getComputedStyle(canvas).fontFamily}`;
    this.context.textBaseline = "middle";
  }

  box(colour: Colour, left: number, right: number, top: number, height: number, alpha = 1, radius = 0): void {
    // Zoomed in, a long bar is wider than a canvas can place.
    const from = Math.round(Math.max(left, -10));
    const to = Math.round(Math.min(right, this.width + 10));
    if (to < from) return;
    this.use(colour, alpha);
    this.context.beginPath();
    this.context.roundRect(from, top, Math.max(to - from, 1), height, radius);
    this.context.fill();
  }

  symbol(colour: Colour, path: string, x: number, y: number): void {
    this.use(colour, 1);
    this.context.translate(x, y);
    this.context.fill(new Path2D(path));
    this.context.translate(-x, -y);
  }

  measure(text: string): number {
    return this.context.measureText(text).width;
  }

  /** Writes the text only if it ends before `limit`, and says whether it did. */
  text(colour: Colour, text: string, x: number, y: number, limit: number): boolean {
    if (limit - x < 10 || x + this.measure(text) > limit) return false;
    this.use(colour, 1);
    this.context.fillText(text, x, y + 0.5);
    return true;
  }

  private use(colour: Colour, alpha: number): void {
    this.context.fillStyle = this.colours.get(colour) ?? this.resolve(colour);
    this.context.globalAlpha = alpha;
  }

  /** A canvas cannot read `light-dark()`, so an element reads it instead. */
  private resolve(colour: Colour): string {
    const probe = document.body.appendChild(element("i", ""));
    probe.style.color = `var(--${colour})`;
    const { color } = getComputedStyle(probe);
    probe.remove();
    this.colours.set(colour, color);
    return color;
  }
}
