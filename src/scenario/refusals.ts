import { InputError } from "../time/index.js";

/** The same refusal, led by where it arose. Any other error is left as it is. */
export function placed(place: string | null, error: unknown): unknown {
  return place !== null && error instanceof InputError
    ? new InputError(`${place}: ${error.message}`, error.code)
    : error;
}

export async function withPlace<T>(place: string | null, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw placed(place, error);
  }
}
