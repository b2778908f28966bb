export {
  type Case,
  type CaseOptions,
  type Claim,
  ClaimError,
  type ClaimOptions,
  checkClaim,
  type Fire,
  firesOf,
  runCase,
} from "./claim.js";
export { checkInvariants, invariants } from "./invariants.js";
export { SCRIPT_START, type Script, type ScriptWorld, type Step, sampleTools } from "./script.js";
export { type ScriptOptions, scriptArbitrary } from "./script-arbitrary.js";
export { StandInTime } from "./stand-in-time.js";
export type { Invariant } from "./step-invariants.js";
export { type Frame, playScript, type Trace, type View } from "./trace.js";
export { type Call, type TriggerOptions, triggerArbitrary } from "./trigger-arbitrary.js";
