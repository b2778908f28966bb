export type {
  ClockState,
  FireFacts,
  Json,
  JsonObject,
  LogEntry,
  LogKind,
  NextEvent,
  NotificationBatch,
  NotificationItem,
  NotificationsState,
  RoleRulesView,
  TriggerRow,
  TriggerStatus,
  TriggersState,
} from "../kernel/index.js";
export type { Snapshot } from "../spec/index.js";
export { formatInstant, InputError, type InputErrorCode, type InstantLike, toInstant } from "../time/index.js";
export type * from "./events.js";
export { RelayedReply } from "./reply.js";
export { Simulation } from "./simulation.js";
export type * from "./types.js";
export { namedRandom } from "./world.js";
