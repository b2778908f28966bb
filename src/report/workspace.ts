// The fixed parts of the timeline page, which its script fills in.
import { DAY, HOUR, MINUTE, SECOND } from "../time/index.js";
import { html, type Markup } from "./html.js";
import { type Kind, LOOKS } from "./timeline.js";

const SPANS = { Month: 31 * DAY, Week: 7 * DAY, Day: DAY, Hour: HOUR, Minute: MINUTE, Second: SECOND };

const LEGEND: Kind[] = ["message", "reply", "call", "fired", "cancelled", "failed", "wait", "think"];

const KEYS = [
  ["← →", "The previous or next item on the lane"],
  ["Home End", "The lane's first or last item"],
  ["↑ ↓", "The lane above or below"],
  ["n p", "The next or previous fault"],
  ["+ -", "Zoom, or hold Ctrl and scroll"],
  ["[ ]", "Pan, or drag"],
  ["f 0", "Zoom to the selection, or to the whole run"],
  ["z t", "Switch the time zone, or the theme"],
  ["/", "Filter the lanes"],
  ["Esc", "Select nothing"],
] as const;

function legendItem(kind: Kind): Markup {
  const { name, tone, symbol } = LOOKS[kind];
  const swatch = symbol
    ? html`<svg class="${tone}" viewBox="-7 -7 14 14" aria-hidden="true"><path d="${symbol}"/></svg>`
    : html`<i class="${tone}"></i>`;
  return html`<li>${swatch}${name}</li>`;
}

function keyRow([keys, meaning]: readonly [string, string]): Markup {
  return html`<dt>${keys.split(" ").map((key) => html`<kbd>${key}</kbd>`)}</dt><dd>${meaning}</dd>`;
}

export const WORKSPACE = html`<main>
<section class="card chart" aria-label="Timeline">
<div class="toolbar">
<div class="buttons" role="group" aria-label="Zoom">
<button data-key="-" aria-label="Zoom out">−</button><button data-key="+" aria-label="Zoom in">+</button>
<button data-key="0">All</button>${Object.entries(SPANS).map(([name, span]) => html`<button data-span="${span}">${name}</button>`)}
</div>
<output id="range" aria-live="off"></output>
<div class="buttons">
<button id="zone" data-key="z" title="Switch between the scenario's zone and UTC"></button>
<button data-key="t">Theme</button><button data-key="?">Keys</button>
</div>
</div>
<div class="axis"><input id="filter" type="search" placeholder="Filter lanes" aria-label="Filter lanes"><canvas id="axis"></canvas></div>
<div id="lanes" tabindex="0" role="application" aria-label="Lanes. The arrow keys select, and the question mark lists every key.">
<div id="extent"><div id="sight"><div id="names"></div><canvas id="canvas"></canvas></div></div>
</div>
<ul class="legend">${LEGEND.map(legendItem)}<li><i class="closed"></i>Closed hours</li></ul>
</section>
<section id="details" class="card panel" aria-label="Details" aria-live="polite"></section>
<section id="conversation" class="card panel"><header><h2>Conversation</h2></header><div id="messages" class="body"></div></section>
</main>
<dialog id="help" class="card"><form method="dialog"><header><h2>Keys</h2><button class="quiet">Close</button></header></form><dl>${KEYS.map(keyRow)}</dl></dialog>
<noscript>The timeline needs JavaScript.</noscript>`;
