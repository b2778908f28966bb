import { closeSync, openSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { InputError, messageOf } from "../time/index.js";
import type { RecordEntry } from "./entries.js";
import { RECORD_FILE } from "./file.js";
import { parseEntry, parseHeader } from "./line.js";

const CHUNK_BYTES = 1 << 16;

/** The record's file, given that or its folder. */
export function recordPath(path: string): string {
  return reading(path, () => statSync(path)).isDirectory() ? join(path, RECORD_FILE) : path;
}

/**
 * The entries of a run's folder, or of a `record.jsonl`, read as they are asked for. The header comes first.
 * A last line that a kill or a full disk cut short is left out.
 */
export function* readRecord(path: string): Generator<RecordEntry, void> {
  const file = recordPath(path);
  let number = 0;
  let hasHeader = false;
  for (const { text, isWhole } of lines(file)) {
    number++;
    // An editor may have added a byte-order mark, carriage returns or a blank line.
    const line = text.trim();
    if (line === "") continue;
    let entry: RecordEntry;
    try {
      entry = hasHeader ? parseEntry(line) : parseHeader(line);
    } catch (error) {
      const isJunk = error instanceof SyntaxError;
      if (isJunk && !isWhole) break;
      throw new InputError(`${file}, line ${number}: ${isJunk ? "it is damaged, and not JSON" : messageOf(error)}`);
    }
    hasHeader = true;
    yield entry;
  }
  if (!hasHeader) throw new InputError(`${file} is not a record: it has no header`);
}

function* lines(file: string): Generator<{ text: string; isWhole: boolean }, void> {
  const descriptor = reading(file, () => openSync(file, "r"));
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  const decoder = new StringDecoder();
  const read = (): number => reading(file, () => readSync(descriptor, chunk));
  let rest = "";
  try {
    for (let size = read(); size > 0; size = read()) {
      const texts = decoder.write(chunk.subarray(0, size)).split("\n");
      texts[0] = rest + texts[0];
      rest = texts.pop() ?? "";
      for (const text of texts) yield { text, isWhole: true };
    }
    yield { text: rest, isWhole: false };
  } finally {
    closeSync(descriptor);
  }
}

function reading<T>(file: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new InputError(`cannot read the record ${file}: ${messageOf(error)}`);
  }
}
