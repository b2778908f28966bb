// The gateway's own tools. An agent reads these descriptions, so none says that time is simulated.
import type { JsonObject, Kernel, ScheduledCheckRow } from "../kernel/index.js";
import { checkRequestSchema, nameSchema, parseWith, timeZoneSchema } from "../spec/index.js";
import { formatInstant, formatLocal, InputError, SECOND, timeZone } from "../time/index.js";
import type { ToolContext } from "./types.js";

export interface BuiltIn {
  readonly description: string;
  readonly parameters: JsonObject;
  readonly readOnly: boolean;
  /** Whether it exists at present, and for whom: all roles, or those listed. */
  offeredTo(kernel: Kernel): boolean | readonly string[];
  run(kernel: Kernel, args: JsonObject, context: ToolContext): unknown;
}

const text = (description: string): JsonObject => ({ type: "string", description });

const checkRoles = ({ checkRoles: roles }: Kernel): false | readonly string[] => roles.length > 0 && roles;

function timesOf({ next, every, until }: ScheduledCheckRow): object {
  return { next, every, until };
}

export const GET_TIME = "get_time";

export const BUILT_INS: ReadonlyMap<string, BuiltIn> = new Map<string, BuiltIn>([
  [
    GET_TIME,
    {
      description:
        "Gives the current date and time. Always use it: the clock of the machine that you run on may be wrong.",
      parameters: {
        type: "object",
        properties: { time_zone: text("An IANA zone, such as Europe/Paris, to get the local time as well.") },
      },
      readOnly: true,
      offeredTo: (kernel) => kernel.clock.armed,
      run(_, args, { now }) {
        if (now === null) throw new InputError("the time is not available");
        const second = now - (((now % SECOND) + SECOND) % SECOND);
        const current_time = formatInstant(second);
        if (args.time_zone === undefined || args.time_zone === null) return { current_time };
        const time_zone = parseWith(timeZoneSchema, args.time_zone, "time_zone");
        return { current_time, time_zone, local_time: formatLocal(second, timeZone(time_zone)) };
      },
    },
  ],
  [
    "schedule_check",
    {
      description: "Schedules a reminder. You are sent its note when the time comes, once or at an interval.",
      parameters: {
        type: "object",
        properties: {
          note: text("What you want to be told then."),
          at: text("When: an instant with an offset (2026-03-02T09:00:00Z), or an ISO 8601 duration from now (PT2H)."),
          every: text("Repeat at this ISO 8601 interval. Without `at`, the first time is one interval from now."),
          until: text("When to stop repeating: an instant, or a duration from now."),
        },
        required: ["note"],
      },
      readOnly: false,
      offeredTo: checkRoles,
      run(kernel, args, { role }) {
        const check = kernel.scheduleCheck(role ?? "default", parseWith(checkRequestSchema, args));
        return { check_id: check.check_id, ...timesOf(check) };
      },
    },
  ],
  [
    "list_scheduled_checks",
    {
      description: "Lists the reminders that you have scheduled and that are still to come.",
      parameters: { type: "object", properties: {} },
      readOnly: true,
      offeredTo: checkRoles,
      run: (kernel, _, { role }) => ({
        checks: kernel
          .activeChecks(role ?? "default")
          .map((check) => ({ check_id: check.check_id, note: check.note, ...timesOf(check) })),
      }),
    },
  ],
  [
    "cancel_scheduled_check",
    {
      description: "Cancels a reminder that you scheduled.",
      parameters: {
        type: "object",
        properties: { check_id: text("The id that schedule_check gave.") },
        required: ["check_id"],
      },
      readOnly: false,
      offeredTo: checkRoles,
      run(kernel, args, { role }) {
        const checkId = parseWith(nameSchema, args.check_id, "check_id");
        kernel.cancelCheck(role ?? "default", checkId);
        return { cancelled: checkId };
      },
    },
  ],
]);
