import { z } from "zod";
import { copyJson, holds, type Json } from "../kernel/index.js";
import { parseWith, predicateSchema } from "../spec/index.js";
import { InputError, quote } from "../time/index.js";

/** What a condition is asked about. */
export interface Situation {
  turn: number;
  message: string;
  statusOf(envId: string, triggerId: string): string | undefined;
}

interface When {
  type: string;
  holds(situation: Situation): boolean;
  envTriggers: { envId: string; triggerId: string }[];
  /** With its defaults filled in. */
  spec: Json;
}

export interface CompiledAgentTrigger {
  /** Null until registration gives it one. */
  id: string | null;
  once: boolean;
  when: When;
  /** The env triggers that its conditions name. */
  envTriggers: When["envTriggers"];
  says: string[];
  ends: boolean;
  /** Equal for two triggers that do the same. */
  fingerprint: string;
}

export const MAX_AGENT_TRIGGERS = 256;
const MAX_TRIGGER_BYTES = 16 * 1024;
const MAX_REGEX_LENGTH = 4096;

const text = (longest: number): z.ZodString => z.string().min(1).max(longest);

const stepSchema = z
  .object({ type: z.literal("step"), turn: z.int().min(1).default(1), cmp: z.enum(["eq", "gte"]).default("eq") })
  .transform(
    (spec): When => ({
      type: spec.type,
      holds: ({ turn }) => (spec.cmp === "eq" ? turn === spec.turn : turn >= spec.turn),
      envTriggers: [],
      spec,
    }),
  );

const envTriggerSchema = z
  .object({
    type: z.literal("env_trigger"),
    env_id: text(256),
    trigger_id: text(128),
    status: text(128).default("fired"),
  })
  .transform(
    (spec): When => ({
      type: spec.type,
      holds: ({ statusOf }) => statusOf(spec.env_id, spec.trigger_id) === spec.status,
      envTriggers: [{ envId: spec.env_id, triggerId: spec.trigger_id }],
      spec,
    }),
  );

const messagePredicateSchema = z
  .looseObject({ regex: z.string().max(MAX_REGEX_LENGTH).optional() })
  .transform((spec, context) => {
    const compiled = predicateSchema.safeParse(spec, { reportInput: true });
    if (compiled.success) return { spec: spec as Json, predicate: compiled.data };
    context.issues.push(...(compiled.error.issues as z.core.$ZodRawIssue[]));
    return z.NEVER;
  });

const conversationalSchema = z
  .object({ type: z.literal("conversational"), where: z.strictObject({ message: messagePredicateSchema }) })
  .transform(
    ({ type, where: { message } }): When => ({
      type,
      holds: (situation) => holds(message.predicate, situation.message),
      envTriggers: [],
      spec: { type, message: message.spec },
    }),
  );

const groupSchema = z.object({ type: z.enum(["all", "any"]), of: z.array(z.lazy(() => whenSchema)).min(1) }).transform(
  ({ type, of }): When => ({
    type,
    holds: (situation) => of[type === "all" ? "every" : "some"]((when) => when.holds(situation)),
    envTriggers: of.flatMap((when) => when.envTriggers),
    spec: { type, of: of.map((when) => when.spec) },
  }),
);

const whenSchema: z.ZodType<When> = z.discriminatedUnion("type", [
  stepSchema,
  envTriggerSchema,
  conversationalSchema,
  groupSchema,
]);

const actionSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("say"), text: text(8192) }),
  z.object({ type: z.literal("end") }),
]);

export const agentTriggerSchema = z
  .object({
    id: text(128).nullish(),
    once: z.boolean().default(true),
    when: whenSchema,
    actions: z.array(actionSchema).min(1),
  })
  .transform(
    ({ id, once, when, actions }): CompiledAgentTrigger => ({
      id: id ?? null,
      once,
      when,
      envTriggers: when.envTriggers,
      says: actions.flatMap((action) => (action.type === "say" ? action.text : [])),
      ends: actions.some((action) => action.type === "end"),
      fingerprint: JSON.stringify({ once, when: when.spec, actions }),
    }),
  )
  .refine(({ fingerprint }) => Buffer.byteLength(fingerprint) <= MAX_TRIGGER_BYTES, "expected at most 16 KiB");

const batchSchema = z.object({ triggers: z.array(agentTriggerSchema).min(1).max(MAX_AGENT_TRIGGERS) });

/** Checks a list of agent triggers. The result may be registered in many runs. */
export function compileAgentTriggers(triggers: unknown): CompiledAgentTrigger[] {
  const batch = parseWith(batchSchema, { triggers: copyJson(triggers) }, "agent triggers").triggers;
  const ids = batch.flatMap(({ id }) => id ?? []);
  const twice = ids.find((id, index) => ids.indexOf(id) < index);
  if (twice !== undefined) throw new InputError(`agent triggers: the id ${quote(twice)} is used twice`);
  return batch;
}
