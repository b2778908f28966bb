import { readFindings } from "../grade/index.js";
import type { ReadingEntry } from "../record/index.js";
import type { CallTool, Simulation } from "../runtime/index.js";
import { messageOf } from "../time/index.js";
import type { LiveStage, Verifier } from "./plan.js";

const TIME_LIMIT_SECONDS = 600;

/** A verifier that hangs ends the run at its time limit, or at once when the run is interrupted. */
export async function askVerifier(
  verifier: Verifier,
  { envs, live }: LiveStage,
  callTool: CallTool,
  at: number | null,
): Promise<ReadingEntry[]> {
  const worlds = new Map<string, Simulation>();
  for (const [{ label }, { simulation }] of envs) if (simulation) worlds.set(label, simulation);
  const [world] = worlds.values();

  let giveUp = (): void => {};
  const late = new Promise<never>((_, reject) => {
    giveUp = () => reject(new Error(`it gave no answer within ${TIME_LIMIT_SECONDS} s`));
  });
  const timer = setTimeout(giveUp, TIME_LIMIT_SECONDS * 1000);
  live.signal?.addEventListener("abort", giveUp);
  try {
    const ask = async (): Promise<unknown> => verifier({ record: [...live.recorder.entries], world, worlds, callTool });
    return readFindings(await Promise.race([ask(), late]), at);
  } catch (cause) {
    throw new Error(`the verifier failed: ${messageOf(cause)}`, { cause });
  } finally {
    clearTimeout(timer);
    live.signal?.removeEventListener("abort", giveUp);
  }
}
