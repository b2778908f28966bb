/** `invalid`: the input is wrong. `conflict`: it clashes with what is going on. `limit`: it is past a stated limit. */
export type InputErrorCode = "invalid" | "conflict" | "limit";

/** A refusal. Whatever threw it has changed nothing. */
export class InputError extends Error {
  override readonly name: string = "InputError";
  readonly code: InputErrorCode;

  constructor(message: string, code: InputErrorCode = "invalid") {
    super(message);
    this.code = code;
  }
}

const QUOTE_LENGTH = 80;

function textOf(value: unknown): string {
  if (typeof value !== "string" && typeof value !== "object") return String(value);
  try {
    return JSON.stringify(value) ?? "undefined";
  } catch {
    return "a value that is not JSON";
  }
}

/** A value as a message shows it: short, on one line, and with control characters escaped. */
export function quote(value: unknown): string {
  const text = textOf(value);
  return text.length > QUOTE_LENGTH ? `${text.slice(0, QUOTE_LENGTH)}...` : text;
}

/** Anything can be thrown, and not every object can be turned into a string. */
export function messageOf(error: unknown): string {
  if (typeof error !== "object" || error === null) return String(error);
  return "message" in error && typeof error.message === "string" ? error.message : textOf(error);
}
