// What JSON and YAML files are both refused for.
import { LIMITS } from "../kernel/index.js";
import { InputError, type InputErrorCode, quote } from "../time/index.js";

const EXCERPT_LENGTH = 35;

export function faultAt(text: string, offset: number, cause: string, code?: InputErrorCode): InputError {
  const lines = text.slice(0, offset).split("\n");
  return new InputError(`line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}: ${cause}`, code);
}

export function notValid(format: string, text: string, offset: number, cause: string): InputError {
  const start = text.lastIndexOf("\n", offset - 1) + 1;
  const [line = ""] = text.slice(Math.max(start, offset - EXCERPT_LENGTH), offset + EXCERPT_LENGTH).split("\n");
  const hint = line.includes("\u00a0") ? ", which has a no-break space in place of a plain one" : "";
  return faultAt(text, offset, `it is not valid ${format}: ${cause}, near ${quote(line)}${hint}`);
}

export function tooDeep(text: string, offset: number): InputError {
  return faultAt(text, offset, `the nesting is past the limit of ${LIMITS.nesting} levels`, "limit");
}

export function repeatedKey(text: string, offset: number, key: string): InputError {
  return faultAt(text, offset, `the key ${quote(key)} is a duplicate; keep one of the two`);
}
