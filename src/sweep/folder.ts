import { appendFileSync, closeSync, createReadStream, existsSync, mkdirSync, openSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "../record/replace-file.js";
import { InputError, messageOf } from "../time/errors.js";
import { folderFault, lockFolder } from "./lock.js";
import type { SweepResult } from "./types.js";

export const FILES = {
  results: "results.jsonl",
  records: "records",
  manifest: "sweep.json",
  summary: "summary.json",
  page: "summary.html",
} as const;

function resultIn(line: string): SweepResult | null {
  try {
    const result = JSON.parse(line.trim());
    const { seed, agent, score, verdicts } = result;
    return [seed, score].every(Number.isFinite) && typeof agent === "string" && Array.isArray(verdicts) ? result : null;
  } catch {
    return null;
  }
}

/** A sweep's folder, held by one command at a time. */
export class SweepFolder {
  readonly path: string;
  private readonly resultsPath: string;
  private readonly unlock: () => void;
  private descriptor: number | undefined;

  constructor(path: string) {
    this.path = path;
    this.resultsPath = join(path, FILES.results);
    try {
      mkdirSync(path, { recursive: true });
    } catch (error) {
      throw folderFault(`cannot make the folder ${path}`, error);
    }
    this.unlock = lockFolder(path);
  }

  /** Reads what earlier commands wrote, and drops a last line that a kill or a full disk cut short. */
  async readResults(take: (result: SweepResult) => void): Promise<void> {
    if (!existsSync(this.resultsPath)) return;
    let rest = "";
    let number = 0;
    let wholeBytes = 0;
    for await (const chunk of createReadStream(this.resultsPath, "utf8")) {
      const lines = (rest + chunk).split("\n");
      rest = lines.pop() as string;
      for (const line of lines) {
        number++;
        wholeBytes += Buffer.byteLength(line) + 1;
        const result = resultIn(line);
        if (result) take(result);
        else if (line.trim() !== "") {
          throw new InputError(
            `${this.resultsPath}, line ${number}, is not a result. Delete it, and its run is done again`,
          );
        }
      }
    }
    if (rest === "") return;
    truncateSync(this.resultsPath, wholeBytes);
    // An editor may have dropped no more than the last line break.
    const last = resultIn(rest);
    if (last) {
      this.append([last]);
      take(last);
    }
  }

  append(results: SweepResult[]): void {
    this.writing(this.resultsPath, () => {
      this.descriptor ??= openSync(this.resultsPath, "a");
      appendFileSync(this.descriptor, results.map((result) => `${JSON.stringify(result)}\n`).join(""));
    });
  }

  /** Writes files into the folder, or into one within it. */
  write(within: string, files: Record<string, string>): void {
    const folder = join(this.path, within);
    this.writing(folder, () => {
      mkdirSync(folder, { recursive: true });
      for (const [name, text] of Object.entries(files)) replaceFile(join(folder, name), text);
    });
  }

  has(name: string): boolean {
    return existsSync(join(this.path, name));
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.unlock();
  }

  private writing(path: string, write: () => void): void {
    try {
      write();
    } catch (error) {
      throw new Error(`cannot write ${path}: ${messageOf(error)}. The same command resumes from the results so far`);
    }
  }
}
