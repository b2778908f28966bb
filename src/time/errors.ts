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

/** A value as a message shows it: short, on one line, and with control characters escaped. */
export function quote(value: unknown): string {
  const text = typeof value === "string" || typeof value === "object" ? JSON.stringify(value) : String(value);
  return text.length > QUOTE_LENGTH ? `${text.slice(0, QUOTE_LENGTH)}...` : text;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
