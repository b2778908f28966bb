import { html, htmlPage, type Markup } from "../report/html.js";
import { verdictBadges } from "../report/masthead.js";
import { runsInWords, type SummaryCell, type SummaryTable, summaryTables } from "./summary-tables.js";
import type { Estimate, Summary } from "./types.js";

function intervalBar({ value, low, high }: Estimate): Markup {
  const [from, to] = [100 * (low ?? value), 100 * (high ?? value)];
  return html`<svg class="interval" viewBox="-1 0 102 1" preserveAspectRatio="none" aria-hidden="true">
<rect width="${100 * value}" height="1" opacity="0.15"/><rect x="${from}" width="${to - from}" height="1" opacity="0.35"/>
<rect x="${100 * value - 0.75}" width="1.5" height="1"/>
</svg>`;
}

function cellContent(cell: SummaryCell): Markup {
  if (typeof cell === "string") return html`${cell}`;
  if ("command" in cell) return html`<code>${cell.command}</code>`;
  if ("verdicts" in cell) return html`<div class="badges">${verdictBadges(cell.verdicts)}</div>`;
  return html`<div class="rate">${intervalBar(cell.rate)}${cell.text}</div>`;
}

function card({ title, heading, rows }: SummaryTable): Markup {
  return html`<section class="card"><header><h2>${title}</h2></header><div class="body" tabindex="0"><table>
<thead><tr>${heading.map((name) => html`<th>${name}</th>`)}</tr></thead>
<tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cellContent(cell)}</td>`)}</tr>`)}</tbody>
</table></div></section>`;
}

/** A sweep's summary as one self-contained HTML page. */
export function renderSummary(summary: Summary): string {
  const title = `Sweep of ${summary.scenario}`;
  const masthead = html`<header class="masthead"><div><h1>${title}</h1><p>${runsInWords(summary)}</p></div></header>`;
  return htmlPage({ title, body: html`${masthead}${summaryTables(summary).map(card)}`, style: "summary.css" });
}
