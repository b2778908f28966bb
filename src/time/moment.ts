import { parseDuration } from "./duration.js";
import { InputError, quote } from "./errors.js";
import { toBound, toInstant } from "./instant.js";

/** An instant, or a duration from an origin that is known only later. */
export interface Moment {
  readonly relative: boolean;
  readonly micros: number;
}

function parse(text: string, readInstant: (text: string) => number): Moment {
  if (/^[+-]?P/i.test(text)) return { relative: true, micros: parseDuration(text) };
  if (/^[+-]?\d{4}/.test(text)) return { relative: false, micros: readInstant(text) };
  throw new InputError(
    `expected an instant such as "2026-03-02T09:00:00Z" or a duration such as "PT2H", got ${quote(text)}`,
  );
}

export function parseMoment(text: string): Moment {
  return parse(text, toInstant);
}

/** As `parseMoment`, but an instant past the range is Infinity: no bound. */
export function parseEnd(text: string): Moment {
  return parse(text, toBound);
}

export function resolveMoment(moment: Moment, origin: number): number {
  return moment.relative ? origin + moment.micros : moment.micros;
}
