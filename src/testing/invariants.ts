import { messageOf } from "../time/index.js";
import * as reactions from "./reaction-invariants.js";
import * as replays from "./replay-invariants.js";
import * as schedules from "./schedule-invariants.js";
import type { Script, ScriptWorld } from "./script.js";
import {
  advanceAndSetRateMoveNoMark,
  elapsedNeverGoesBack,
  logIsWhole,
  nextEventIsTheEarliestWait,
  refusalsChangeNothing,
} from "./step-invariants.js";
import { playScript } from "./trace.js";

const { sameSeedGivesSameLog, aSnapshotKeepsTheFuture, ...otherReplays } = replays;

/** What holds of every script. Each takes the trace of one, and throws or rejects if it does not hold. */
export const invariants = {
  elapsedNeverGoesBack,
  refusalsChangeNothing,
  nextEventIsTheEarliestWait,
  advanceAndSetRateMoveNoMark,
  logIsWhole,
  ...schedules,
  ...reactions,
  // These two come first, since a world that breaks either breaks others for the same reason.
  sameSeedGivesSameLog,
  aSnapshotKeepsTheFuture,
  ...otherReplays,
};

/** Plays a script, and rejects with the name of the first invariant that it breaks. */
export async function checkInvariants(script: Script, world: ScriptWorld = {}): Promise<void> {
  const trace = await playScript(script, world);
  for (const [name, invariant] of Object.entries(invariants)) {
    try {
      await invariant(trace);
    } catch (cause) {
      throw new Error(`${name} does not hold: ${messageOf(cause)}`, { cause });
    }
  }
}
