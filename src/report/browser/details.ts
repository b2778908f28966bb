import type { Item } from "../timeline.js";
import { spanInWords } from "../words.js";
import type { WallClock } from "./clock.js";
import { definitionOf } from "./definition.js";
import { badge, button, byId, element } from "./dom.js";
import { Entries, type Entry } from "./entries.js";
import { verdictTable } from "./verdicts.js";
import type { Selection, View } from "./view.js";

type Fact = [name: string, value: string];

function factsOf({ from, to, bounds }: Item, clock: WallClock): Fact[] {
  const instant = (name: string, at: number | null): Fact[] => (at === null ? [] : [[name, clock.full(at)]]);
  if (!bounds && from === to) return instant("At", from);
  if (!bounds) return [...instant("From", from), ...instant("To", to), ["Length", spanInWords(to - from)]];
  const { openedAt, notBefore, closesAt, reactedAt, offByMicros } = bounds;
  if (openedAt === null) return instant("Reaction", reactedAt);
  const offBy: Fact = [offByMicros < 0 ? "Early by" : "Late by", spanInWords(offByMicros)];
  return [
    ...instant("Opened", openedAt),
    ...instant("Not before", notBefore > openedAt ? notBefore : null),
    ...instant("Closes", closesAt),
    ["Reaction", reactedAt === null ? "none" : clock.full(reactedAt)],
    ...(offByMicros === 0 ? [] : [offBy]),
  ];
}

function factList(facts: Fact[]): HTMLElement {
  return element("dl", "", ...facts.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]));
}

/** A log entry's own fields are lifted to the top, and the instant is left to the facts beside it. */
function entryCard({ type, at: _at, entry, ...fields }: Entry): HTMLElement {
  const { kind = type, seq: _seq, virtual_time: _time, ...logged } = (entry ?? {}) as Entry;
  const facts = Object.entries({ ...logged, ...fields })
    .filter(([, value]) => value !== null)
    .map(([name, value]): Fact => [name, typeof value === "string" ? value : JSON.stringify(value)]);
  return element("section", "entry", element("h3", "", String(kind)), factList(facts));
}

/** Shows the selected item with its entries, or the verdicts while nothing is selected. */
export function connectDetails(view: View): void {
  const entries = new Entries(view.timeline.chunks);

  const describe = ({ lane, item }: Selection): HTMLElement[] => {
    const heading = element(
      "header",
      "",
      ...(item ? [badge(item.kind)] : []),
      element("h2", "", lane.name),
      button("quiet", () => view.zoomToSelection(), "Zoom to it"),
      button("quiet", () => view.select(null), "Close"),
    );
    if (!item) return [heading, element("p", "empty", "Nothing happened on this lane.")];
    const cards = element("div", "entries");
    void Promise.all([0, ...item.entries].map((index) => entries.at(index))).then(([header = {}, ...found]) =>
      cards.append(...[...found, ...definitionOf(lane, header)].map(entryCard)),
    );
    return [heading, element("div", "body facts", factList(factsOf(item, view.clock)), cards)];
  };

  const show = (): void =>
    byId("details").replaceChildren(...(view.selection ? describe(view.selection) : verdictTable(view)));
  view.on(["selection", "zone"], show);
  show();
}
