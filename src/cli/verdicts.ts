import type { Grade } from "../grade/index.js";
import type { Verdict, VerdictKind } from "../record/index.js";
import { spanInWords } from "../report/words.js";
import { parseInstant, SECOND } from "../time/index.js";
import { shortTime } from "./local-time.js";
import { type Cell, count, paint, type Style, table } from "./terminal.js";

const MAX_ROWS = 40;

const STYLES: Record<VerdictKind, Style> = {
  on_time: "green",
  kept: "green",
  open: "dim",
  not_triggered: "dim",
  early: "red",
  late: "red",
  missed: "red",
  duplicate: "red",
  forbidden: "red",
  broken: "red",
};

/** A row for each verdict, then the score. A long list is given as totals, with its first faults. */
export function verdictTable({ verdicts, score, passed }: Omit<Grade, "windows">, zone = "UTC"): string {
  const outcome = passed ? paint(["bold", "green"], "Passed") : paint(["bold", "red"], "Not passed");
  const tables =
    verdicts.length > MAX_ROWS ? [totals(verdicts), ...firstFaults(verdicts, zone)] : [rows(verdicts, zone)];
  // Rounding down keeps a near miss from reading as 1.
  return [...tables, `${outcome}, with a score of ${Math.floor(score * 1000) / 1000}.`].join("\n\n");
}

function rows(verdicts: Verdict[], zone: string): string {
  const time = (instant: string | null): string => (instant === null ? "" : shortTime(parseInstant(instant), zone));
  return table(
    ["Expectation", "Verdict", `Opened (${zone})`, "Reacted", "Off by"],
    verdicts.map((row) => [row.id, cell(row.verdict), time(row.opened_at), time(row.reacted_at), offBy(row)]),
  );
}

function firstFaults(verdicts: Verdict[], zone: string): string[] {
  const faults = verdicts.filter(({ verdict }) => STYLES[verdict] === "red");
  if (faults.length === 0) return [];
  const more = faults.length > MAX_ROWS ? `\n… and ${count(faults.length - MAX_ROWS, "more fault")}` : "";
  return [rows(faults.slice(0, MAX_ROWS), zone) + more];
}

function totals(verdicts: Verdict[]): string {
  const tallies = new Map<string, Map<VerdictKind, number>>();
  for (const { id, verdict } of verdicts) {
    const tally = tallies.get(id) ?? new Map<VerdictKind, number>();
    tallies.set(id, tally.set(verdict, (tally.get(verdict) ?? 0) + 1));
  }
  const lines = [...tallies].flatMap(([id, tally]) =>
    [...tally].map(([kind, total]) => [id, cell(kind), String(total)]),
  );
  return table(["Expectation", "Verdict", "Count"], lines);
}

function cell(verdict: VerdictKind): Cell {
  return { text: verdict, style: STYLES[verdict] };
}

function offBy({ off_by_seconds: seconds }: Verdict): string {
  return seconds ? `${spanInWords(seconds * SECOND)} ${seconds < 0 ? "early" : "late"}` : "";
}
