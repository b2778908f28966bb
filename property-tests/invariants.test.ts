import fc from "fast-check";
import { checkInvariants, scriptArbitrary } from "tickless/testing";
import { test } from "vitest";
import { runs } from "./settings.js";

test("every invariant holds on any script", async () => {
  await fc.assert(
    fc.asyncProperty(scriptArbitrary(), (script) => checkInvariants(script)),
    runs(40),
  );
});
