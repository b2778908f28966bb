import { formatInstant, InputError, parseInstant } from "../time/index.js";
import type { RecordEntry } from "./entries.js";

/** An entry as its line in the file, which starts with `type` and `at`. */
export function formatEntry(entry: RecordEntry): string {
  const line: { type: string; at: string | number | null } = Object.assign({ type: "", at: null }, entry);
  line.at = entry.at === null ? null : formatInstant(entry.at);
  return JSON.stringify(line);
}

export function parseEntry(line: string): RecordEntry {
  const entry = JSON.parse(line);
  if (typeof entry?.type !== "string") throw new InputError("it is not an entry");
  if (entry.at !== null) entry.at = parseInstant(entry.at);
  return entry;
}
