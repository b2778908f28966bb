// What a snapshot's `state` must be. A checksum is easy to mend, so the kernel does not rest on that alone.
import { z } from "zod";
import {
  type ExecutorSpec,
  type FireFacts,
  isJsonObject,
  type Json,
  type JsonObject,
  type KernelImage,
  LIMITS,
  type LogEntry,
  type NotificationBatch,
  type SavedKernel,
  type SavedTrigger,
  type Trigger,
} from "../kernel/index.js";
import { InputError, MAX_INSTANT, MIN_INSTANT, quote } from "../time/index.js";
import { nameSchema, rateSchema, timeZoneSchema } from "./basics.js";

/** What a snapshot holds of a tools module. */
export interface SavedWorld {
  streams: [string, number[]][];
  /** Absent unless the module offers to save itself. */
  state?: Json | undefined;
}

export interface SavedSimulation<Kernel = KernelImage> {
  kernel: Kernel;
  world: SavedWorld;
  last_call: number;
}

export type Stored = SavedSimulation<SavedKernel<JsonObject, Pick<ExecutorSpec, "name" | "source">, LogEntry[]>>;

/** Built at the first restore, so that a start without one does not pay for it. */
export const storedSchema: z.ZodType<Stored> = z.lazy(() => {
  const count = z.int().min(0);
  const instant = z.int().min(MIN_INSTANT).max(MAX_INSTANT);
  // A mark or a delay's end that never comes may lie past the safe integers.
  const time = z.number().min(MIN_INSTANT).refine(Number.isInteger, "expected whole microseconds");
  const names = z.array(nameSchema);
  const json = z.custom<Json>();
  const object = <T>(): z.ZodType<T> => z.custom<T>(isJsonObject, "expected an object");
  const stream = z.array(z.uint32()).length(4);
  const call = z.object({ role: z.string(), tool: z.string(), args: object<JsonObject>(), result: json });
  const fire = z.object({
    wait: z.enum(["delay", "opening"]),
    index: count,
    number: count,
    cause: z.number(),
    turn: z.number(),
    delayed: z.boolean(),
    resent: z.boolean(),
    call: call.nullable(),
    results: z.array(json).nullable(),
  });
  const wait = { mark: time.nullable(), fire: fire.nullable(), anchored: z.boolean() };
  const trigger = z.object({
    ...wait,
    id: nameSchema,
    spec: object<JsonObject>(),
    order: count,
    status: z.enum(["armed", "firing", "fired", "failed", "cancelled"]),
    anchor_fired: z.boolean(),
    reanchor_after_fire: z.boolean(),
    until: instant,
    last_mark: instant.nullable(),
    first_end: instant.nullable(),
    fires: count,
    failures: count,
    stream: stream.nullable(),
    delay_streams: z.array(stream.nullable()),
    queued: z.array(z.object({ cause: z.number(), call })),
    deadlines: z.array(z.object({ ...wait, rank: count, anchor: object<FireFacts>() })).max(LIMITS.backlog),
    deadlines_opened: count,
    deadlines_begun: count,
  });
  const check = z.object({
    number: count,
    to: z.string(),
    note: z.string(),
    every: z.int().positive().nullable(),
    until: instant.nullable(),
    next: instant,
    fired: count,
    status: z.enum(["active", "done", "cancelled"]),
  });
  const texts = { to: z.string(), channel: z.string(), text: z.string(), trigger_id: z.string() };
  const mailbox = z.object({
    settings: z.object({ roles: names, max_active: count, min_interval: z.int().positive() }),
    last_number: count,
    notifications: z.array(z.object({ number: count, ...texts, at: instant.nullable() })),
    active_checks: z.array(z.object({ order: count, check })),
    finished_checks: z.array(check),
    taken: z.array(z.tuple([z.string(), object<NotificationBatch>()])),
  });
  const clock = z
    .object({
      armed: z.boolean(),
      t0: z.int(),
      now: z.int(),
      elapsed: count,
      rate: rateSchema,
      generation: count,
      time_zone: timeZoneSchema.nullable(),
    })
    .refine(
      ({ armed, t0, now }) => t0 <= now && (!armed || (t0 >= MIN_INSTANT && now <= MAX_INSTANT)),
      "expected t0 and now in range and in order",
    );
  const log = z
    .array(object<LogEntry>())
    .refine(
      (entries) => entries.every(({ seq }, index) => Number.isSafeInteger(seq) && seq > (entries[index - 1]?.seq ?? 0)),
      "expected entries in the order of their seq",
    );
  const kernel = z.object({
    seed: z.int(),
    dry_run: z.boolean(),
    clock,
    watch_roles: names.nullable(),
    executors: z.array(z.object({ name: nameSchema.nullable(), source: json })),
    last_order: count,
    last_generated_id: count,
    triggers: z.array(trigger).max(LIMITS.triggers),
    role_rules: z.array(z.tuple([z.string(), z.object({ disabled: names, allowed: names })])),
    mailbox,
    log,
  });
  const world = z.object({ streams: z.array(z.tuple([z.string(), stream])), state: json.optional() });
  return z.object({ kernel, world, last_call: count });
});

function fitsItsSpec(saved: SavedTrigger<Trigger>, executors: ReadonlySet<string | null>): boolean {
  const { when, program } = saved.spec;
  const each = when.type === "time" && when.after?.each === true;
  const isUnfinished = saved.status === "armed" || saved.status === "firing";
  return (
    (saved.status === "firing") === (saved.fire !== null) &&
    (saved.fire === null || (when.type === "time" ? saved.mark !== null && !each : saved.fire.call !== null)) &&
    (saved.mark === null || (when.type === "time" && !each)) &&
    (saved.queued.length === 0 || (when.type === "action" && saved.fire !== null)) &&
    (saved.deadlines.length === 0 || (each && isUnfinished)) &&
    [saved, ...saved.deadlines].every(({ fire }) => fire === null || fire.index < program.actions.length) &&
    program.actions.every((action) => action.type !== "nl" || executors.has(action.executor))
  );
}

/** Refuses saved triggers that are each of the right shape, but that no simulation could have come to. */
export function checkTriggers({ triggers, executors }: KernelImage): void {
  const names = new Set(executors.map(({ name }) => name));
  const ids = new Set<string>();
  for (const saved of triggers) {
    if (ids.size < ids.add(saved.id).size && fitsItsSpec(saved, names)) continue;
    throw new InputError(`snapshot: it is damaged: the state of trigger ${quote(saved.id)} does not fit its spec`);
  }
}
