import { closeSync, mkdirSync, openSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { InputError, messageOf } from "../time/index.js";
import type { RecordEntry } from "./entries.js";
import { formatEntry } from "./line.js";

export const RECORD_FILE = "record.jsonl";

/** A new `record.jsonl`. Nothing is buffered, so that a hang or a kill loses no entry. */
export class RecordFile {
  failure: Error | null = null;
  private readonly path: string;
  private descriptor: number | null;

  constructor(folder: string) {
    this.path = join(folder, RECORD_FILE);
    this.descriptor = create(folder, this.path);
  }

  append(entry: RecordEntry): void {
    // A failed write may have left half a line, and that is harmless only as the last one.
    if (this.failure) throw this.failure;
    if (this.descriptor === null) throw new Error(`${this.path} is closed`);
    const line = `${formatEntry(entry)}\n`;
    try {
      writeFileSync(this.descriptor, line);
    } catch (error) {
      this.failure = writeFailure(this.path, error);
      this.close();
      throw this.failure;
    }
  }

  close(): void {
    if (this.descriptor !== null) closeSync(this.descriptor);
    this.descriptor = null;
  }
}

function create(folder: string, path: string): number {
  try {
    mkdirSync(folder, { recursive: true });
    if (readdirSync(folder).length === 0) return openSync(path, "wx");
  } catch (error) {
    throw isDiskFull(error) ? writeFailure(path, error) : new InputError(`cannot make ${path}: ${messageOf(error)}`);
  }
  throw new InputError(`${folder} is not empty, and a run overwrites nothing: name a new folder`);
}

export function isDiskFull(error: unknown): boolean {
  const { code } = error as NodeJS.ErrnoException;
  return code === "ENOSPC" || code === "EDQUOT";
}

function writeFailure(path: string, error: unknown): Error {
  const cause = isDiskFull(error) ? `the disk is full (${messageOf(error)})` : messageOf(error);
  return new Error(`cannot write ${path}: ${cause}. What was written so far still opens`, { cause: error });
}
