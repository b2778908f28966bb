import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { playScript, scriptArbitrary } from "tickless/testing";
import { expect, test } from "vitest";
import { runs } from "../settings.js";
import { damage, damaged, orRefused, REFUSED } from "./damage.js";

test("a snapshot with any damage is refused, and leaves the running state alone", async () => {
  const changes = fc.array(damage, { minLength: 10, maxLength: 10 });
  const property = fc.asyncProperty(scriptArbitrary({ maxSteps: 12 }), changes, async (script, all) => {
    const { simulation } = await playScript(script);
    const saved = simulation.snapshot();
    for (const offered of all.map((change) => damaged(saved, change))) {
      // A change may happen to write what was there already.
      expect((await orRefused(() => simulation.load(offered))) === REFUSED).toBe(!isDeepStrictEqual(offered, saved));
    }
    expect(simulation.snapshot()).toEqual(saved);
  });
  await fc.assert(property, runs(50));
});
