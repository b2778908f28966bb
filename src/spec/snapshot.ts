// The stored form of a simulation. A release must go on opening every earlier version of it.
import { z } from "zod";
import {
  checkNesting,
  copyJson,
  FiringLog,
  isJsonObject,
  type Json,
  type JsonObject,
  type KernelImage,
  LIMITS,
  triggerSource,
} from "../kernel/index.js";
import { InputError, quote } from "../time/index.js";
import { explained, parseWith } from "./parse.js";
import { compileExecutor, TriggerCompiler } from "./registration.js";
import { checkTriggers, type SavedSimulation, type Stored, storedSchema } from "./snapshot-state.js";

/** Plain JSON. Only its envelope is public: the checksum refuses any edit to `state`. */
export type Snapshot = { format: string; version: number; checksum: string; state: JsonObject };

const FORMAT = "tickless-snapshot";
const VERSION = 1;
/** Values at the limit of nesting sit a few levels down in a snapshot. */
const NESTING = 2 * LIMITS.nesting;
/** What the keys of one saved trigger take, less its spec. */
const LEAST_TRIGGER_BYTES = 300;

const headerSchema = z.looseObject({ format: z.literal(FORMAT), version: z.int().min(1) });
const envelopeSchema = z.strictObject({
  ...headerSchema.shape,
  checksum: z.string(),
  state: z.custom<JsonObject>(isJsonObject, "expected an object"),
});

function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return product ^ (product >>> 15);
}

function hashText(start: number, text: string): number {
  let hash = mix(start, text.length);
  for (let at = 0; at < text.length; at++) hash = mix(hash, text.charCodeAt(at));
  return hash;
}

/** It finds damage, not forgery. An object's entries are summed, so a store that reorders keys does no harm. */
function hashOf(value: Json): number {
  if (typeof value !== "object" || value === null) return hashText(typeof value === "string" ? 1 : 2, String(value));
  let hash = Array.isArray(value) ? 3 : 4;
  if (Array.isArray(value)) for (const item of value) hash = mix(hash, hashOf(item));
  else for (const key of Object.keys(value)) hash = (hash + hashText(hashOf(value[key] as Json), key)) | 0;
  return mix(mix(hash, 5), 6);
}

function checksumOf(state: JsonObject): string {
  return (hashOf(state) >>> 0).toString(16).padStart(8, "0");
}

/** Triggers share their specs in memory but not in JSON, so a snapshot that is too large could exhaust the heap. */
function checkSize({ triggers }: KernelImage): void {
  let bytes = 0;
  for (const { spec } of triggers) bytes += LEAST_TRIGGER_BYTES + spec.whenSource.length + spec.program.source.length;
  if (bytes <= LIMITS.snapshotBytes) return;
  const limit = `${LIMITS.snapshotBytes / 2 ** 20} MiB`;
  throw new InputError(`a snapshot of these ${triggers.length} triggers would pass the limit of ${limit}`, "limit");
}

export function toSnapshot({ kernel, world, last_call }: SavedSimulation): Snapshot {
  checkSize(kernel);
  const stored: Stored = {
    kernel: {
      ...kernel,
      executors: kernel.executors.map(({ name, source }) => ({ name, source })),
      triggers: kernel.triggers.map((saved) => ({ ...saved, spec: triggerSource(saved.spec) })),
      log: kernel.log.read(0),
    },
    world,
    last_call,
  };
  const state = copyJson(stored, NESTING) as JsonObject;
  return { format: FORMAT, version: VERSION, checksum: checksumOf(state), state };
}

/** Refuses what is damaged or newer. The result shares nothing with `snapshot`. */
export function fromSnapshot(snapshot: unknown): SavedSimulation {
  explained(() => checkNesting(snapshot, NESTING + 1), "snapshot");
  const { version } = parseWith(headerSchema, snapshot, "snapshot");
  if (version > VERSION) {
    throw new InputError(
      `snapshot: its format is version ${version}, newer than version ${VERSION}, which this release reads; upgrade Tickless`,
    );
  }
  const envelope = parseWith(envelopeSchema, snapshot, "snapshot");
  const state = copyJson(envelope.state, NESTING) as JsonObject;
  if (checksumOf(state) !== envelope.checksum) {
    throw new InputError(
      `snapshot: it is damaged or was edited: its state does not have the checksum ${quote(envelope.checksum)}`,
    );
  }
  const { kernel, world, last_call } = parseWith(storedSchema, state, "snapshot: state");
  const compiler = new TriggerCompiler();
  const image: KernelImage = {
    ...kernel,
    executors: kernel.executors.map(({ name, source }) => compileExecutor(name, source)),
    triggers: kernel.triggers.map((saved, index) => ({
      ...saved,
      spec: compiler.compile({ ...saved.spec, id: saved.id }, index),
    })),
    log: FiringLog.of(kernel.log),
  };
  checkTriggers(image);
  return { kernel: image, world, last_call };
}
