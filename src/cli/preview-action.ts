import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { RecordEntry } from "../record/index.js";
import { type Preview, previewScenario } from "../scenario/preview.js";
import type { TriggerPreview } from "../scenario/preview-triggers.js";
import type { LoadOptions } from "../scenario/types.js";
import { InputError, messageOf } from "../time/index.js";
import { shortTime } from "./local-time.js";
import { MemoryWatch } from "./memory-watch.js";
import { Story } from "./story.js";
import { count, note, paint, print, safe, table, warn } from "./terminal.js";

const MAX_ENTRIES_TOLD = 2000;
const MAX_LISTED = 100;
const LINES_PER_WRITE = 256;

export interface PreviewFlags extends LoadOptions {
  until?: string;
  html?: string | true;
  json?: boolean;
}

/** One way of printing a preview. */
interface View {
  hear(entry: RecordEntry, envCount: number): void;
  finish(result: Preview): void;
}

export async function preview(file: string, { html, json, ...options }: PreviewFlags): Promise<void> {
  const view = json ? jsonView() : storyView(file);
  const stop = new AbortController();
  const memory = new MemoryWatch(stop);
  const keep = html !== undefined;
  // Once its reader has gone, a preview that draws nothing has no reason to go on.
  if (!keep) process.stdout.once("error", () => stop.abort());
  const listener: View["hear"] = (entry, envCount) => {
    view.hear(entry, envCount);
    if (keep) memory.noteEntry();
  };
  try {
    const result = await previewScenario(file, { ...options, listener, signal: stop.signal, keep });
    view.finish(result);
    list(result.warnings, warn);
    if (html !== undefined) await writePage(html, result);
  } catch (error) {
    if (keep || !stop.signal.aborted) throw error;
  }
}

function jsonView(): View {
  const lines: string[] = [];
  const flush = (): void => print(lines.splice(0).join("\n"));
  return {
    hear(entry, envCount) {
      if (entry.type !== "log") return;
      const line = JSON.stringify(envCount > 1 ? { ...entry.entry, env_id: entry.env } : entry.entry);
      if (lines.push(safe(line)) === LINES_PER_WRITE) flush();
    },
    finish({ triggers, remarks }) {
      if (lines.length > 0) flush();
      const waits = triggers.flatMap(({ id, waitsFor }) => (waitsFor ? `${id} waits for ${waitsFor}` : []));
      list(waits.map(safe), note);
      list(remarks.map(safe), note);
    },
  };
}

/** The story is told at the end, when each action's text is at hand. */
function storyView(file: string): View {
  const opening: RecordEntry[] = [];
  let isCut = false;
  return {
    hear(entry) {
      if (entry.type === "log" && entry.entry.kind === "added") return;
      if (opening.length < MAX_ENTRIES_TOLD) opening.push(entry);
      else isCut = true;
    },
    finish(result) {
      printPreview(file, result, opening, isCut);
      list(result.remarks.map(safe), (remark) => print(`${paint("blue", "note:")} ${remark}`));
    },
  };
}

function list(lines: string[], say: (line: string) => void): void {
  for (const line of lines.slice(0, MAX_LISTED)) say(line);
  if (lines.length > MAX_LISTED) say(`… and ${lines.length - MAX_LISTED} more`);
}

function printPreview(file: string, { seed, span, triggers }: Preview, opening: RecordEntry[], isCut: boolean): void {
  const zone = span?.timeZone ?? "UTC";
  const time = (at: number | null): string => (at === null ? "" : shortTime(at, zone));
  const extent = span
    ? `from ${time(span.start)} to ${time(span.end)} ${zone}`
    : "and no clock, so it was only checked";
  print(`${paint("bold", safe(file))}, seed ${seed}: ${count(triggers.length, "trigger")} ${extent}`);

  const byKey = new Map(triggers.map((trigger) => [JSON.stringify([trigger.env, trigger.id]), trigger]));
  const story = new Story((env, id, index) => byKey.get(JSON.stringify([env, id]))?.actions()[index]);
  for (const entry of opening) story.tell(entry);
  if (isCut || story.untold > 0) print(paint("dim", "\n… and more, which --json and --html show."));

  const fired = triggers.filter(({ fires }) => fires > 0);
  printTable(["Trigger", "Fires", "First", "Last"], fired, ({ id, fires, firstAt, lastAt }) => [
    id,
    String(fires),
    time(firstAt),
    fires > 1 ? time(lastAt) : "",
  ]);
  const waiting = triggers.filter(({ waitsFor }) => waitsFor !== null);
  printTable(["Trigger", "Waits for"], waiting, ({ id, waitsFor }) => [id, waitsFor ?? ""]);
  print();
}

function printTable(heading: string[], triggers: TriggerPreview[], row: (trigger: TriggerPreview) => string[]): void {
  if (triggers.length > 0) print(`\n${table(heading, triggers.slice(0, MAX_LISTED).map(row))}`);
  if (triggers.length > MAX_LISTED) print(paint("dim", `… and ${count(triggers.length - MAX_LISTED, "more trigger")}`));
}

async function writePage(target: string | true, { entries }: Preview): Promise<void> {
  const { renderTimeline, TIMELINE_FILE } = await import("../report/index.js");
  const place = target === true ? "." : target;
  const isFile = /\.html?$/i.test(place) && !statSync(place, { throwIfNoEntry: false })?.isDirectory();
  const path = isFile ? place : join(place, TIMELINE_FILE);
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, renderTimeline(entries, { grade: null }));
  } catch (error) {
    throw new InputError(`cannot write ${path}: ${messageOf(error)}`);
  }
  note(`Report: ${path}`);
}
