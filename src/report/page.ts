import { compileExpectations, type Grade, grade } from "../grade/index.js";
import type { Json } from "../kernel/index.js";
import type { RecordEntry } from "../record/index.js";
import { buildTimeline } from "./build.js";
import { html, htmlPage, jsonElement } from "./html.js";
import { masthead } from "./masthead.js";
import { WORKSPACE } from "./workspace.js";

export const TIMELINE_FILE = "report.html";

export interface TimelineOptions {
  /** By default the record is graded by its own expectations. Null draws it ungraded, as a preview is. */
  grade?: Grade | null;
  /** The expectations as they were written, if they are not the record's own. */
  expect?: Json[];
  /** By default the scenario's name. */
  title?: string;
}

/** The timeline of a record, whole or cut short, as one self-contained HTML page. */
export function renderTimeline(record: Iterable<RecordEntry>, options: TimelineOptions = {}): string {
  const { expect } = options;
  const entries = Array.from(record, (entry) => (entry.type === "header" && expect ? { ...entry, expect } : entry));
  const header = entries.find((entry) => entry.type === "header");
  const graded =
    options.grade === undefined ? grade(entries, compileExpectations(header?.expect ?? [])) : options.grade;
  const timeline = buildTimeline(entries, header, graded);
  const title = options.title ?? header?.name ?? "Run";
  return htmlPage({
    title,
    body: html`${masthead(title, entries, timeline, graded)}${WORKSPACE}${jsonElement("timeline", timeline)}`,
    style: "timeline.css",
    script: "timeline.js",
  });
}
