import { isJsonObject, type Json, type JsonObject } from "../kernel/index.js";
import { parseWith } from "../spec/index.js";
import { InputError, quote } from "../time/index.js";
import { givenKeys } from "./fields.js";
import { type ShortForm, type StepsForm, shortFormSchema, stepsFormSchema } from "./file-schema.js";
import { expandShortForm } from "./short-form.js";

export interface Form extends StepsForm {
  /** What the steps were made from, if the file has the short form. */
  short?: ShortForm;
}

/** Checks a scenario's outer shape, and brings each form to the one that has steps. */
export function readForm(data: Json): Form {
  if (Array.isArray(data)) return { steps: data };
  if (!isJsonObject(data) || Object.keys(data).length === 0) {
    throw new InputError(`expected a list of steps, or an object with start and triggers, but got ${quote(data)}`);
  }
  const written = givenKeys(withoutNotes(data));
  if (written.steps !== undefined) {
    parseWith(stepsFormSchema, written);
    return written as StepsForm;
  }
  parseWith(shortFormSchema, written);
  const short = written as ShortForm;
  return { ...expandShortForm(short), short };
}

/** A key that starts with `x-` is the author's own, such as a home for YAML anchors. */
function withoutNotes(data: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(data).filter(([key]) => !key.startsWith("x-")));
}
