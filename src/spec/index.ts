export { toolListSchema } from "./actions.js";
export * from "./basics.js";
export { checkSchema } from "./check.js";
export { hoursSchema, spanSchema } from "./hours.js";
export { checkRequestSchema, checkSettingsSchema, takeRequestSchema } from "./notifications.js";
export { compiled, entriesOf, parseWith } from "./parse.js";
export { anchoredWhereSchema, onlyIfSchema, predicateSchema, whereSchema } from "./predicate.js";
export {
  compileExecutor,
  compileRegistration,
  executorSchema,
  registrationSchema,
  triggerSchema,
} from "./registration.js";
export { fromSnapshot, type Snapshot, toSnapshot } from "./snapshot.js";
export type { SavedSimulation, SavedWorld } from "./snapshot-state.js";
