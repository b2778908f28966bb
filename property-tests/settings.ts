/** fast-check's settings. `PROPERTY_SEED=7 PROPERTY_SCALE=100` searches elsewhere, and a hundred times as long. */
export const runs = (count) => ({
  seed: Number(process.env.PROPERTY_SEED ?? 1),
  numRuns: count * Number(process.env.PROPERTY_SCALE ?? 1),
});
