import { z } from "zod";
import { copyJson, isJsonObject, type Json, type JsonObject, LIMITS } from "../kernel/index.js";
import { InputError, parseDuration, parseEnd, parseMoment, quote, timeZone, toInstant } from "../time/index.js";
import { compiled } from "./parse.js";

const text = (what: string): z.ZodString => z.string({ error: `expected ${what}` }).describe(what);

const durationText = text('a duration such as "PT90M"');
const momentText = text('an instant such as "2026-03-02T09:00:00Z" or a duration such as "PT2H"');

export const nameSchema = z.string().min(1);

export const rolesSchema = z.array(nameSchema).min(1);

export const idsSchema = z.array(nameSchema);

export const secondsSchema = z.number().positive();

export const instantSchema = text('an instant such as "2026-03-02T09:00:00Z"').transform(
  compiled((value: string) => toInstant(value)),
);

export const durationSchema = durationText.transform(compiled(parseDuration));

export const positiveDurationSchema = durationText.transform(
  compiled((value: string) => {
    const micros = parseDuration(value);
    if (micros === 0) throw new InputError(`expected a duration above zero, got ${quote(value)}`);
    return micros;
  }),
);

export const momentSchema = momentText.transform(compiled(parseMoment));

export const endSchema = momentText.transform(compiled(parseEnd));

export const timeZoneSchema = text('a time zone such as "America/New_York"').transform(
  compiled((name: string) => timeZone(name).name),
);

export const rateSchema = z.number().min(0).max(LIMITS.rate);

export const jsonSchema: z.ZodType<Json, unknown> = z.unknown().transform(compiled((value) => copyJson(value)));

export const jsonObjectSchema: z.ZodType<JsonObject, unknown> = z
  .unknown()
  .meta({ type: "object" })
  .transform(
    compiled((value) => {
      const copy = copyJson(value);
      if (isJsonObject(copy)) return copy;
      throw new InputError(`expected an object, got ${quote(copy)}`);
    }),
  );

/** Text with something in it besides white space. */
export function nonBlank(most: number = Infinity): z.ZodString {
  const schema = z.string().regex(/\S/, "expected text that is not blank");
  return most === Infinity ? schema : schema.max(most);
}
