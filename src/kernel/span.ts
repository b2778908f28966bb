import type { Calendar } from "../time/index.js";

/** A duration, counted in working time if it has hours. */
export interface Span {
  readonly micros: number;
  readonly hours: Calendar | null;
}

export function spanEnd(span: Span, from: number): number {
  return span.hours === null ? from + span.micros : span.hours.addWorking(from, span.micros);
}
