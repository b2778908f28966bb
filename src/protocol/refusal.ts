import { InputError, type InputErrorCode } from "../time/index.js";

/** A refusal for which the protocol names a status of its own. */
export class Refusal extends InputError {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

const STATUSES: Record<InputErrorCode, number> = { invalid: 400, limit: 400, conflict: 409 };

/** The HTTP status that stands for an error. */
export function statusOf(error: unknown): number {
  if (error instanceof Refusal) return error.status;
  return error instanceof InputError ? STATUSES[error.code] : 500;
}
