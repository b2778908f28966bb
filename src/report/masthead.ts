import type { Grade } from "../grade/index.js";
import type { RecordEntry } from "../record/index.js";
import { html, type Markup } from "./html.js";
import { type Kind, LOOKS, type Timeline } from "./timeline.js";
import { countInWords, spanInWords } from "./words.js";

/** A badge for each kind of verdict that has a count. */
export function verdictBadges(counts: Partial<Record<Kind, number>>): Markup[] {
  return Object.entries(LOOKS).flatMap(([kind, { name, tone }]) => {
    const count = counts[kind as Kind];
    return count ? html`<span class="badge ${tone}">${countInWords(count)} ${name}</span>` : [];
  });
}

function outcome({ verdicts, score, passed }: Grade): Markup {
  const counts: Partial<Record<Kind, number>> = {};
  for (const { verdict } of verdicts) counts[verdict] = (counts[verdict] ?? 0) + 1;
  // Rounded down, so that a run that failed never shows 1.
  const shown = Math.floor(score * 1000) / 1000;
  return html`<div class="outcome">
<div class="badges">${verdictBadges(counts)}</div>
<div class="score ${passed ? "good" : "bad"}">${passed ? "Passed" : "Not passed"} <small>score ${shown}</small></div>
</div>`;
}

/** The top of the page: what ran, and how it went. */
export function masthead(title: string, entries: RecordEntry[], timeline: Timeline, grade: Grade | null): Markup {
  const [header] = entries;
  const end = entries.findLast((entry) => entry.type === "end");
  const facts = [
    ...(header?.type === "header" ? [`Seed ${header.seed}`] : []),
    `${spanInWords(timeline.end - timeline.start)} simulated`,
    `${countInWords(entries.length)} entries`,
    end ? `ended: ${end.reason}` : "the record was cut short",
  ];
  return html`<header class="masthead">
<div><h1>${title}</h1><p>${facts.join(" · ")}</p>${end?.error !== undefined && html`<p class="bad">${end.error}</p>`}</div>
${grade !== null && grade.verdicts.length > 0 && outcome(grade)}
</header>`;
}
