// The toolbar and the keyboard.
import { spanInWords } from "../words.js";
import type { Chart } from "./chart.js";
import { byId } from "./dom.js";
import type { View } from "./view.js";
import { stepFault, stepItem, stepLane } from "./walk.js";

type Commands = Map<string, () => void>;

function toggleTheme(view: View, prefersDark: boolean): void {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : prefersDark;
  style.colorScheme = isDark ? "light" : "dark";
  view.announce("theme");
}

/** By key. A toolbar button names its key in `data-key`. */
function commandsOf(view: View, chart: Chart): Commands {
  const darkness = matchMedia("(prefers-color-scheme: dark)");
  darkness.addEventListener("change", () => view.announce("theme"));
  const zoomIn = (): void => view.zoomTo(view.span / 2);
  return new Map(
    Object.entries({
      ArrowLeft: () => stepItem(view, chart.lanes, -1),
      ArrowRight: () => stepItem(view, chart.lanes, 1),
      Home: () => stepItem(view, chart.lanes, -Infinity),
      End: () => stepItem(view, chart.lanes, Infinity),
      ArrowUp: () => stepLane(view, chart.lanes, -1),
      ArrowDown: () => stepLane(view, chart.lanes, 1),
      "[": () => view.pan(-view.span / 4),
      "]": () => view.pan(view.span / 4),
      "+": zoomIn,
      "=": zoomIn,
      "-": () => view.zoomTo(view.span * 2),
      0: () => view.fit(),
      f: () => view.zoomToSelection(),
      n: () => stepFault(view, 1),
      p: () => stepFault(view, -1),
      z: () => view.toggleZone(),
      t: () => toggleTheme(view, darkness.matches),
      "/": () => byId("filter").focus(),
      "?": () => byId<HTMLDialogElement>("help").showModal(),
      Escape: () => view.select(null),
    }),
  );
}

function listenToKeys(commands: Commands): void {
  document.addEventListener("keydown", (event) => {
    const target = event.target as HTMLElement;
    if (target.id === "filter" && event.key === "Enter") byId("lanes").focus();
    // The side panels keep the keys that scroll them.
    const isScrolling = /^(Arrow(Up|Down)|Home|End)$/.test(event.key) && target.closest(".panel");
    if (event.ctrlKey || event.metaKey || event.altKey || isScrolling || target.closest("input, dialog[open]")) return;
    const command = commands.get(event.key);
    if (!command) return;
    event.preventDefault();
    command();
  });
}

export function connectControls(view: View, chart: Chart): void {
  const commands = commandsOf(view, chart);
  listenToKeys(commands);
  for (const control of document.querySelectorAll<HTMLElement>("[data-key], [data-span]")) {
    const command = commands.get(control.dataset.key ?? "");
    control.addEventListener("click", command ?? (() => view.zoomTo(Number(control.dataset.span))));
  }
  const filter = byId<HTMLInputElement>("filter");
  filter.addEventListener("input", () => chart.filter(filter.value));

  const describeView = (): void => {
    byId("zone").textContent = view.clock.zone;
    byId("range").textContent = `${spanInWords(Math.round(view.span))} from ${view.clock.stamp(view.from)}`;
  };
  view.on(["range", "zone"], describeView);
  describeView();
}
