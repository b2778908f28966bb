export { checkTools, type KnownTools } from "./admission.js";
export { CallIndex } from "./call-index.js";
export type { Call, Hold } from "./calls.js";
export { answerCheck, checkCall, startCheck } from "./check.js";
export type { ClockReader } from "./clock.js";
export { CHECK_CHANNEL, type TakeRequest } from "./delivery.js";
export type * from "./effects.js";
export {
  asText,
  checkNesting,
  copyJson,
  isJsonObject,
  type Json,
  type JsonObject,
  jsonEqual,
  readResult,
  setKey,
} from "./json.js";
export { Kernel, type KernelOptions } from "./kernel.js";
export { LIMITS } from "./limits.js";
export { FiringLog, KEPT_FIRST, KEPT_LAST, type Trace, type TracedEntry } from "./log.js";
export { type CheckSettings, DEFAULT_CHECK_SETTINGS } from "./mailbox.js";
export { asJson } from "./outcomes.js";
export { type Path, readPath, type Scope } from "./path.js";
export { bindConditions, type Condition, holds, matches, type Predicate } from "./predicate.js";
export { type Distribution, drawUniform, newStream } from "./random.js";
export type { CheckRequest } from "./reminders.js";
export type { KernelImage } from "./save.js";
export type * from "./saved.js";
export { type Span, spanEnd } from "./span.js";
export type { Placeholder, Template } from "./template.js";
export * from "./trigger.js";
export type * from "./views.js";
