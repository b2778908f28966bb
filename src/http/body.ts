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

/** The request's JSON, whatever its content type says. No body at all reads as an empty object. */
export async function readJson(c: Context, { bytes, depth }: BodyLimits): Promise<unknown> {
  const refuse = (): never => {
    throw new Refusal(413, `The body is past the limit of ${bytes / 2 ** 20} MiB`);
  };
  const length = c.req.header("content-length");
  // Hono's check opens the body as a web stream, which is slow, so it is left to bodies of unknown length.
  if (length === undefined) await bodyLimit({ maxSize: bytes, onError: refuse })(c, async () => {});
  else if (Number(length) > bytes) refuse();

  const text = await c.req.text();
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
