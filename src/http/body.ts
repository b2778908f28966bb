import type { Readable } from "node:stream";
import type { Context } from "hono";
import { bodyLimit } from "hono/body-limit";
import { LIMITS } from "../kernel/index.js";
import { Refusal } from "../protocol/index.js";
import { InputError, messageOf } from "../time/index.js";

export interface BodyLimits {
  bytes: number;
  depth: number;
}

export const REQUEST_LIMITS: BodyLimits = { bytes: LIMITS.jsonBytes, depth: LIMITS.nesting };

/** A snapshot holds values of the greatest depth inside its own structure. */
export const SNAPSHOT_LIMITS: BodyLimits = { bytes: LIMITS.snapshotBytes, depth: 2 * LIMITS.nesting };

/** What our own server tells its app. Inside another app, a middleware may have read the body already. */
export interface OwnBindings {
  unreadBody: Readable;
}

const decoder = new TextDecoder();

/** It throws at once if the declared length is past the limit. */
export function readText(c: Context, { bytes }: BodyLimits): Promise<string> {
  const length = c.req.header("content-length");
  // Hono's check opens the body as a web stream, which is slow, so it is left to bodies of unknown length.
  if (length === undefined) {
    const limit = bodyLimit({ maxSize: bytes, onError: () => refuseSize(bytes) });
    return limit(c, async () => {}).then(() => c.req.text());
  }
  if (Number(length) > bytes) refuseSize(bytes);
  const stream = (c.env as Partial<OwnBindings> | undefined)?.unreadBody;
  return stream ? textOf(stream) : c.req.text();
}

/** Hono's reader allows for a stream in any state, which takes a good part of a small request's time. */
function textOf(stream: Readable): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    stream.on("data", (chunk: Buffer) => chunks.push(chunk));
    stream.on("end", () => resolve(decoder.decode(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks))));
    stream.on("error", reject);
  });
}

function refuseSize(bytes: number): never {
  throw new Refusal(413, `The body is past the limit of ${bytes / 2 ** 20} MiB`);
}

/** A body is JSON whatever its content type says. No body at all reads as an empty object. */
export function parseBody(text: string, { depth }: BodyLimits): unknown {
  if (text === "") return {};
  if (nestsPast(text, depth)) throw new InputError(`The body is nested past the limit of ${depth} deep`, "limit");
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`The body is not valid JSON: ${messageOf(error)}`);
  }
}

/** Asked before parsing, since megabytes of brackets would parse into gigabytes. */
function nestsPast(text: string, limit: number): boolean {
  if (!opensMoreThan(text, limit)) return false;
  let depth = 0;
  let inString = false;
  for (let index = 0; index < text.length && depth <= limit; index++) {
    const character = text[index];
    if (character === '"') inString = !inString;
    else if (inString) index += character === "\\" ? 1 : 0;
    else if (character === "{" || character === "[") depth++;
    else if (character === "}" || character === "]") depth--;
  }
  return depth > limit;
}

/** Most bodies have too few brackets to nest deeply, and searching for them is far quicker than a walk. */
function opensMoreThan(text: string, limit: number): boolean {
  let count = 0;
  for (const bracket of ["{", "["]) {
    for (let at = text.indexOf(bracket); at !== -1; at = text.indexOf(bracket, at + 1)) {
      if (++count > limit) return true;
    }
  }
  return false;
}
