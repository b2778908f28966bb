import { closeSync, openSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { InputError, messageOf } from "../time/index.js";
import type { RecordEntry } from "./entries.js";
import { RECORD_FILE } from "./file.js";
import { parseEntry } from "./line.js";

export function* readRecord(path: string): Generator<RecordEntry> {}
