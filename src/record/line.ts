import { isJsonObject } from "../kernel/index.js";
import { formatInstant, InputError, MILLISECOND, quote, remember, toInstant } from "../time/index.js";
import { FORMAT_VERSION, type RecordEntry } from "./entries.js";

const KINDS = {
  text: (value: unknown): boolean => typeof value === "string",
  "a number": (value: unknown): boolean => typeof value === "number",
  "true or false": (value: unknown): boolean => typeof value === "boolean",
  "an object": isJsonObject,
  "a list of objects": (value: unknown): boolean => Array.isArray(value) && value.every(isJsonObject),
};

type Fields = Record<string, keyof typeof KINDS>;

/** What readers rely on. A schema for each entry would take longer than the rest of reading and grading together. */
const REQUIRED: Partial<Record<RecordEntry["type"], Fields>> = {
  header: { format_version: "a number", seed: "a number", expect: "a list of objects" },
  log: { entry: "an object" },
  clock: { state: "an object" },
  call: { call: "a number", role: "text", tool: "text", args: "an object" },
  result: { call: "a number", is_error: "true or false" },
  message: { role: "text", agent: "text", agent_role: "text", parts: "a list of objects" },
  think: { micros: "a number" },
  user_answer: { parts: "a list of objects" },
  reading: { id: "text", holds: "true or false" },
  end: { reason: "text" },
  verdict: { id: "text", verdict: "text" },
};

const requiredFields = new Map(Object.entries(REQUIRED).map(([type, fields]) => [type, Object.entries(fields)]));

/** An entry as its line in the file, which starts with `type` and `at`. */
export function formatEntry(entry: RecordEntry): string {
  const at = entry.at === null ? null : formatInstant(entry.at);
  return JSON.stringify(Object.assign({ type: entry.type, at }, entry, { at }));
}

export function parseEntry(line: string): RecordEntry {
  const entry = JSON.parse(line);
  if (typeof entry?.type !== "string") throw new InputError("it is damaged: it has no type");
  for (const [key, kind] of requiredFields.get(entry.type) ?? []) {
    if (!KINDS[kind](entry[key])) throw damaged(key, kind, entry[key]);
  }
  if (typeof entry.at === "string") entry.at = readInstant(entry.at);
  else if (entry.at !== null) throw damaged("at", "an instant or null", entry.at);
  return entry;
}

/** The version is checked first, since a newer format may have changed anything else. */
export function parseHeader(line: string): RecordEntry {
  const header = JSON.parse(line);
  if (header?.format_version > FORMAT_VERSION) {
    throw new InputError(
      `the record has format version ${quote(header.format_version)}, which is newer than version ${FORMAT_VERSION}, ` +
        "the latest that this Tickless reads: upgrade Tickless",
    );
  }
  if (header?.type !== "header") throw new InputError("this is not a record: it does not start with a header");
  return parseEntry(line);
}

/** What prints back the same is right. Only other text needs the full parser, which costs as much as ten entries. */
const readInstant = remember((text): number => {
  const guess = Date.parse(`${text.slice(0, 19)}Z`) * MILLISECOND + Number(text.slice(20, -1));
  return toInstant(Number.isSafeInteger(guess) && formatInstant(guess) === text ? guess : text);
});

function damaged(key: string, expected: string, value: unknown): InputError {
  return new InputError(`it is damaged: ${key} should be ${expected}, not ${quote(value)}`);
}
