import type { Json } from "../kernel/index.js";
import type { Listener } from "../runtime/index.js";
import { FORMAT_VERSION, type HeaderEntry, type RecordEntry } from "./entries.js";
import { RecordFile } from "./file.js";
import { PACKAGE_VERSION as version } from "./package-version.js";

export interface RecorderOptions {
  /** The folder to write `record.jsonl` in. It is made if need be, and refused if it holds anything. */
  folder?: string;
  /** Whether to keep the entries in memory. By default they are kept only if there is no folder. */
  keep?: boolean;
  /** The rest go into the header. */
  seed?: number;
  name?: string;
  scenario?: Json;
  expect?: Json[];
  tools?: string[];
}

/** Puts what happens in a run into one order, in memory or on disk or both. */
export class Recorder {
  /** Empty unless entries are kept. */
  readonly entries: RecordEntry[] = [];
  private readonly keeps: boolean;
  private readonly file: RecordFile | null;

  constructor(options: RecorderOptions = {}) {
    this.keeps = options.keep ?? options.folder === undefined;
    this.file = options.folder === undefined ? null : new RecordFile(options.folder);
    this.add(headerOf(options));
  }

  /** Why the file can no longer be written, if it cannot. */
  get failure(): Error | null {
    return this.file?.failure ?? null;
  }

  /** The entry is in the file when this returns. Once a write has failed, every later one throws the same error. */
  add(entry: RecordEntry): void {
    this.file?.append(entry);
    if (this.keeps) this.entries.push(entry);
  }

  /** A listener for `Simulation.subscribe`. */
  listener(env = "env"): Listener {
    return (event) => this.add({ env, ...event });
  }

  close(): void {
    this.file?.close();
  }
}

function headerOf({ seed = 0, name, scenario = null, expect = [], tools }: RecorderOptions): HeaderEntry {
  return {
    type: "header",
    at: null,
    format_version: FORMAT_VERSION,
    package_version: version,
    tzdata_version: process.versions.tz ?? null,
    seed,
    name: name ?? null,
    scenario,
    expect,
    tools: tools ?? null,
  };
}
