import { countInWords } from "../words.js";
import { button, byId, element } from "./dom.js";
import type { View } from "./view.js";
import { everyItem, type Placed } from "./walk.js";

/** Only this many lines are in the document at once. */
const PAGE = 300;

/** The messages and the agents' calls, in the record's order. It follows the selection, and sets it. */
export class Conversation {
  private readonly view: View;
  private readonly list = byId("messages");
  private readonly lines: Placed[];
  private readonly nodes = new Map<Placed, HTMLElement>();
  private first = 0;

  constructor(view: View) {
    this.view = view;
    this.lines = everyItem(view.timeline, ({ text }) => text !== undefined);
    this.lines.sort((a, b) => (a.item.entries[0] ?? 0) - (b.item.entries[0] ?? 0));
    byId("conversation").hidden = this.lines.length === 0;
    view.on(["zone"], () => this.showFrom(this.first));
    view.on(["selection"], () => this.follow());
    this.showFrom(0);
  }

  private follow(): void {
    this.list.querySelector(".selected")?.classList.remove("selected");
    const selected = this.view.selection?.item;
    if (!selected) return;
    const at = selected.bounds?.reactedAt ?? selected.from;
    const own = this.lines.findIndex(({ item }) => item.entries.some((entry) => selected.entries.includes(entry)));
    const index = own >= 0 ? own : this.lines.findIndex(({ item }) => item.from >= at);
    this.reveal(index >= 0 ? index : this.lines.length - 1)?.classList.toggle("selected", own >= 0);
  }

  private reveal(index: number): HTMLElement | undefined {
    const line = this.lines[index];
    if (!line) return undefined;
    if (!this.nodes.has(line)) this.showFrom(Math.max(index - PAGE / 2, 0));
    const node = this.nodes.get(line) as HTMLElement;
    const { scrollTop, clientHeight } = this.list;
    const isInSight = node.offsetTop >= scrollTop && node.offsetTop + node.offsetHeight <= scrollTop + clientHeight;
    if (!isInSight) this.list.scrollTop = node.offsetTop - clientHeight / 3;
    return node;
  }

  private showFrom(first: number): void {
    this.first = first;
    this.nodes.clear();
    for (const line of this.lines.slice(first, first + PAGE)) this.nodes.set(line, this.lineNode(line));
    const more = (count: number, word: string, index: number): HTMLElement[] =>
      count > 0 ? [button("more", () => this.reveal(index), `${countInWords(count)} ${word}`)] : [];
    this.list.replaceChildren(
      ...more(first, "earlier", first - 1),
      ...this.nodes.values(),
      ...more(this.lines.length - first - PAGE, "later", first + PAGE),
    );
  }

  private lineNode(line: Placed): HTMLElement {
    const { kind, label, from, text = "" } = line.item;
    const select = (): void => this.view.select(line);
    if (kind !== "message" && kind !== "reply") {
      return button(`line ${kind}`, select, element("b", "", label), ` ${text}`);
    }
    const speaker = kind === "reply" ? line.lane.name : `To ${line.lane.name}`;
    const heading = button("", select, element("b", "", speaker), element("time", "", this.view.clock.stamp(from)));
    return element("article", `line ${kind}`, heading, element("p", "", text));
  }
}
