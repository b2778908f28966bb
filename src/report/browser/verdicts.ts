import { LOOKS } from "../timeline.js";
import { countInWords, spanInWords } from "../words.js";
import { badge, button, element } from "./dom.js";
import type { View } from "./view.js";
import { everyItem, type Placed } from "./walk.js";

const MAX_ROWS = 200;
const COLUMNS = ["Expectation", "Verdict", "Opened", "Reaction", "Off by"];

function verdictRow(view: View, placed: Placed): HTMLElement {
  const { openedAt = null, reactedAt = null, offByMicros = 0 } = placed.item.bounds ?? {};
  const stamp = (at: number | null): string => (at === null ? "" : view.clock.stamp(at));
  const cells = [
    button("link", () => view.select(placed), placed.lane.name),
    badge(placed.item.kind),
    stamp(openedAt),
    stamp(reactedAt),
    offByMicros === 0 ? "" : `${offByMicros < 0 ? "−" : "+"}${spanInWords(offByMicros)}`,
  ];
  return element("tr", "", ...cells.map((cell) => element("td", "", cell)));
}

/** The verdicts in time order, faults first. */
export function verdictTable(view: View): HTMLElement[] {
  const verdicts = everyItem(view.timeline, ({ bounds }) => bounds !== undefined);
  if (verdicts.length === 0) return [element("p", "empty", "Select anything on the timeline to see its details.")];
  const rank = ({ item }: Placed): number => (LOOKS[item.kind].isFault ? 0 : 1);
  verdicts.sort((a, b) => rank(a) - rank(b) || a.item.from - b.item.from);
  const note = verdicts.length > MAX_ROWS ? `the first ${MAX_ROWS} of ${countInWords(verdicts.length)}, ` : "";
  const table = element(
    "table",
    "",
    element("thead", "", element("tr", "", ...COLUMNS.map((name) => element("th", "", name)))),
    element("tbody", "", ...verdicts.slice(0, MAX_ROWS).map((placed) => verdictRow(view, placed))),
  );
  return [
    element("header", "", element("h2", "", "Verdicts ", element("small", "", `${note}faults first`))),
    element("div", "body", table),
  ];
}
