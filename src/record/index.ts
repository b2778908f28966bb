export * from "./entries.js";
export { RECORD_FILE } from "./file.js";
export { formatEntry } from "./line.js";
export { readRecord, recordPath } from "./reader.js";
export { Recorder, type RecorderOptions } from "./recorder.js";
