import type { Estimate } from "./types.js";

const Z_95 = 1.959964;

/** Student's two-sided 95% values, for 1 to 10 degrees of freedom. */
const T_95 = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228];

/** Past the table, the first terms of Fisher's expansion are within 0.003. */
function studentT(degrees: number): number {
  return T_95[degrees - 1] ?? Z_95 + 2.3723 / degrees + 2.8225 / degrees ** 2;
}

/** Wilson's interval, which stays honest when every run passes or none does. */
export function rateEstimate(successes: number, trials: number): Estimate {
  const squared = Z_95 ** 2;
  const middle = (successes + squared / 2) / (trials + squared);
  const half = (Z_95 * Math.sqrt((successes * (trials - successes)) / trials + squared / 4)) / (trials + squared);
  return {
    value: successes / trials,
    low: successes === 0 ? 0 : middle - half,
    high: successes === trials ? 1 : middle + half,
  };
}

/** Student's interval for the mean of values that lie between `least` and 1. */
export function meanEstimate(values: Float64Array, least: number): Estimate {
  const count = values.length;
  const value = values.reduce((sum, each) => sum + each, 0) / count;
  if (count < 2) return { value, low: null, high: null };
  const variance = values.reduce((sum, each) => sum + (each - value) ** 2, 0) / (count - 1);
  const half = studentT(count - 1) * Math.sqrt(variance / count);
  return { value, low: Math.max(value - half, least), high: Math.min(value + half, 1) };
}

/** By nearest rank, so it is always one of the values. */
export function percentile(sorted: Float64Array, percent: number): number {
  return sorted[Math.ceil((percent * sorted.length) / 100) - 1] as number;
}
