// A summary as tables of text, which the terminal and the page both show.
import { countInWords, spanInWords } from "../report/words.js";
import type { AgentSummary, Comparison, Estimate, ExpectationSummary, Summary } from "./types.js";

export type VerdictCounts = ExpectationSummary["verdicts"];

export type SummaryCell = string | { rate: Estimate; text: string } | { verdicts: VerdictCounts } | { command: string };

export interface SummaryTable {
  title: string;
  heading: string[];
  rows: SummaryCell[][];
}

/** With as many digits as it takes to tell a near miss from none or all. */
function fixed(value: number, digits: number, whole: number): string {
  const text = (value * whole).toFixed(digits);
  const isMisleading = Number(text) % whole === 0 && Math.abs(value - Math.round(value)) > 1e-9;
  return isMisleading && digits < 6 ? fixed(value, digits + 1, whole) : text;
}

const percent = (value: number): string => `${fixed(value, 1, 100)}%`;
const decimal = (value: number): string => fixed(value, 3, 1);

function signed(format: (value: number) => string): (value: number) => string {
  return (value) => (value > 0 ? `+${format(value)}` : format(value));
}

function estimate({ value, low, high }: Estimate, format: (value: number) => string): string {
  return low === null || high === null ? format(value) : `${format(value)} (${format(low)} to ${format(high)})`;
}

function agentRow({ agent, runs, passed, errors, pass_rate, score }: AgentSummary): SummaryCell[] {
  const rate = { rate: pass_rate, text: estimate(pass_rate, percent) };
  return [agent, ...[runs, passed, errors].map(countInWords), rate, estimate(score, decimal)];
}

function comparisonRow({ agent, against, seeds, better, worse, pass_rate, score }: Comparison): SummaryCell[] {
  const differences = [estimate(pass_rate, signed(percent)), estimate(score, signed(decimal))];
  return [agent, against, ...[seeds, better, worse].map(countInWords), ...differences];
}

function expectationRow({ id, verdicts, late_by_seconds: late }: ExpectationSummary): SummaryCell[] {
  const lateness = [late?.p50, late?.p90, late?.p99, late?.max];
  return [id, { verdicts }, ...lateness.map((seconds) => (seconds === undefined ? "–" : spanInWords(seconds * 1e6)))];
}

function tablesOfAgent({ agent, expectations, worst }: AgentSummary): SummaryTable[] {
  const hasErrors = worst.some(({ error }) => error !== undefined);
  return [
    {
      title: `Expectations of ${agent}`,
      heading: ["Expectation", "Verdicts", "Late by p50", "p90", "p99", "Max"],
      rows: expectations.map(expectationRow),
    },
    {
      title: `Worst seeds of ${agent}`,
      heading: ["Seed", "Score", "Repeat it with", ...(hasErrors ? ["Error"] : [])],
      rows: worst.map(({ seed, score, command, error = "" }) => [
        String(seed),
        decimal(score),
        { command },
        ...(hasErrors ? [error] : []),
      ]),
    },
  ];
}

export function summaryTables({ agents, comparisons }: Summary): SummaryTable[] {
  const tables = [
    {
      title: "Agents, with 95% confidence intervals",
      heading: ["Agent", "Runs", "Passed", "Errors", "Pass rate", "Mean score"],
      rows: agents.map(agentRow),
    },
    {
      title: "Paired differences, seed by seed",
      heading: ["Agent", "Against", "Seeds", "Better", "Worse", "Pass rate", "Score"],
      rows: comparisons.map(comparisonRow),
    },
    ...agents.flatMap(tablesOfAgent),
  ];
  return tables.filter(({ rows }) => rows.length > 0);
}

export function runsInWords({ done, total, resumed }: Summary): string {
  const count = done < total ? `${countInWords(done)} of ${countInWords(total)}` : countInWords(total);
  return `${count} ${total === 1 ? "run" : "runs"}${resumed > 0 ? `, ${countInWords(resumed)} done earlier` : ""}`;
}
