// What JSON and YAML files are both refused for.
import { LIMITS } from "../kernel/index.js";
import { InputError, type InputErrorCode, quote } from "../time/index.js";

export function faultAt(text: string, offset: number, cause: string, code?: InputErrorCode): InputError {
  const lines = text.slice(0, offset).split("\n");
  return new InputError(`line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}: ${cause}`, code);
}

export function tooDeep(text: string, offset: number): InputError {
  return faultAt(text, offset, `the nesting is past the limit of ${LIMITS.nesting} levels`, "limit");
}

export function repeatedKey(text: string, offset: number, key: string): InputError {
  return faultAt(text, offset, `the key ${quote(key)} is a duplicate; keep one of the two`);
}
