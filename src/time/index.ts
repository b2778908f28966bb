export { Calendar, Daily } from "./calendar.js";
export { parseDuration, toDuration } from "./duration.js";
export { InputError, type InputErrorCode, messageOf, quote } from "./errors.js";
export { formatDuration, formatInstant, formatLocal } from "./format.js";
export { type InstantLike, parseInstant, toBound, toInstant } from "./instant.js";
export { type Moment, parseEnd, parseMoment, resolveMoment } from "./moment.js";
export { remember } from "./remember.js";
export {
  DAY,
  HOUR,
  LONGEST_TIMER_MS,
  MAX_DURATION,
  MAX_INSTANT,
  MILLISECOND,
  MIN_INSTANT,
  MINUTE,
  SECOND,
} from "./units.js";
export { fixedZone, timeZone, Zone } from "./zone.js";
