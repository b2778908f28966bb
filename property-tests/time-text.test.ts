// Common spellings are read without Temporal, so Temporal checks them.
import { Temporal } from "@js-temporal/polyfill";
import fc from "fast-check";
import { formatInstant, toInstant } from "tickless";
import { durationSchema } from "tickless/spec";
import { expect, test } from "vitest";

const settings = { seed: 20_260_302, numRuns: 1000 };

test("a printed instant is what Temporal reads it as, and reads back", () => {
  const instants = fc.integer({
    min: toInstant("1700-01-01T00:00:00Z"),
    max: toInstant("2199-12-31T23:59:59.999999Z"),
  });
  const property = fc.property(instants, fc.constantFrom(1, 1000, 1e6, 864e8), (exact, unit) => {
    const instant = exact - (exact % unit);
    const text = formatInstant(instant);
    expect(text).toMatch(instant % 1e6 === 0 ? /:\d\dZ$/ : /\.\d{6}Z$/);
    expect(Temporal.Instant.from(text).epochNanoseconds).toBe(BigInt(instant) * 1000n);
    expect(toInstant(text)).toBe(instant + 0);
  });
  fc.assert(property, settings);
});

test("a duration is what Temporal reads it as, and is refused where Temporal refuses it", () => {
  const texts = fc.stringMatching(/^P(\d{0,4}D)?T?(\d{0,4}H)?(\d{0,4}M)?(\d{0,4}(\.\d{0,6})?S)?$/);
  const byTemporal = (text) => {
    try {
      return /^[^T]*M/.test(text) ? undefined : Temporal.Duration.from(text).total("microseconds");
    } catch {
      return undefined;
    }
  };
  fc.assert(
    fc.property(texts, (text) => void expect(durationSchema.safeParse(text).data).toBe(byTemporal(text))),
    settings,
  );
});
