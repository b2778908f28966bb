import { InputError, quote } from "../../time/index.js";
import type { SyncReport } from "./env.js";

/** The server names under which a simulation lists its built-in tools, and those of a tools module. */
const BUILT_IN = "gateway";
const IN_PROCESS = "tools";

/** `children` tells, for each server that has a card, whether the card offers `sync_time`. */
export function reportSync(
  envId: string,
  servers: readonly string[],
  children: ReadonlyMap<string, boolean>,
  timeUrl: string | null,
  tolerateMissing: boolean,
): SyncReport {
  const report: SyncReport = { env_get_time_url: timeUrl, synced: [], skipped: [] };
  for (const name of new Set([...children.keys(), ...servers])) {
    if (name === BUILT_IN) continue;
    if (children.get(name) ?? name === IN_PROCESS) report.synced.push(name);
    else report.skipped.push({ name, reason: children.has(name) ? "not_advertised" : "no_env_card" });
  }
  const [skipped] = report.skipped;
  if (skipped && !tolerateMissing) {
    const cause = `the server ${quote(skipped.name)} of env ${quote(envId)} cannot follow the clock (${skipped.reason})`;
    throw new InputError(`${cause}, and tolerate_missing_sync_time is false`);
  }
  return report;
}
