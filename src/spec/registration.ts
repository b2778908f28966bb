import { z } from "zod";
import {
  copyJson,
  type ExecutorSpec,
  isJsonObject,
  type Json,
  type JsonObject,
  LIMITS,
  type Program,
  Registration,
  type Trigger,
  type When,
} from "../kernel/index.js";
import { InputError, quote } from "../time/index.js";
import { actionsSchema, compileProgram } from "./actions.js";
import { nameSchema, secondsSchema } from "./basics.js";
import { hoursSchema } from "./hours.js";
import { entriesOf, explained, PartError, parsePart, parseWith, within } from "./parse.js";
import { compileWhen, whenSchema } from "./when.js";

const EXECUTOR_SECONDS = 120;

const barrierSchema = z.strictObject({ at: z.literal("provoking_call"), timeout_seconds: secondsSchema.optional() });

/** Keys that we do not know are let through here, and here alone, since AgentEnv's tasks have them. */
export const triggerSchema = z.looseObject({
  id: nameSchema.optional(),
  when: whenSchema,
  actions: actionsSchema,
  barrier: barrierSchema.nullish(),
});

export const executorSchema = z.strictObject({
  a2a_url: z.url({ protocol: /^https?$/, error: "expected an http or https URL" }).optional(),
  role: nameSchema,
  timeout_seconds: secondsSchema.default(EXECUTOR_SECONDS),
  hours: hoursSchema.nullish(),
});

export const registrationSchema = z.strictObject({
  triggers: z.array(triggerSchema),
  watch_roles: z.array(nameSchema).nullish(),
  executor: executorSchema.nullish(),
  executors: entriesOf(executorSchema).nullish(),
});

// A batch is parsed a part at a time, so that a part that many triggers repeat is compiled once and shared.
const envelopeSchema = z.strictObject({
  ...registrationSchema.shape,
  triggers: z.custom<unknown[]>(Array.isArray, "expected a list"),
  executor: z.unknown().optional(),
  executors: entriesOf(z.unknown()).nullish(),
});

const laterPart = z.custom<Json>().optional();
const shellSchema = z.object({ ...triggerSchema.shape, when: laterPart, actions: laterPart });

export function compileExecutor(name: string | null, written: unknown): ExecutorSpec {
  const subject = name === null ? "executor" : `executor ${quote(name)}`;
  if (name === "") throw new InputError("executors: expected a name that is not empty");
  const { a2a_url, role, timeout_seconds, hours } = parseWith(executorSchema, written, subject);
  const source = copyJson({ a2a_url, role, timeout_seconds, hours: (written as JsonObject).hours ?? undefined });
  return { name, role, url: a2a_url ?? null, timeoutSeconds: timeout_seconds, hours: hours ?? null, source };
}

/** Compiles triggers, sharing what they have in common. */
export class TriggerCompiler {
  private readonly whens = new Map<string, { when: When; source: string }>();
  /** By what the templates may read: nothing, the call or the anchor. */
  private readonly programs = [0, 1, 2].map(() => new Map<string, Program>());

  compile(written: unknown, index: number): Trigger {
    const subject = (): string =>
      isJsonObject(written) && typeof written.id === "string" && written.id !== ""
        ? `trigger ${quote(written.id)}`
        : `triggers[${index}]`;
    return explained(() => {
      // What is compiled is what is kept as text, so a `Date` means the same now as after a snapshot.
      const shell = parsePart(shellSchema, copyJson(written));
      const { when, source } = within(["when"], () => this.when(shell.when));
      const program = within(["actions"], () => this.program(shell.actions, when));
      const barrier = (shell.barrier ?? null) as Trigger["barrier"];
      if (barrier !== null && when.type !== "action") {
        throw new PartError(["barrier"], `expected only on an action trigger, got one on a ${when.type} trigger`);
      }
      if (barrier !== null && program.actions.some(({ delay }) => delay !== null)) {
        throw new PartError(["barrier"], "a call cannot be held through a delay; expected one or the other");
      }
      return { id: shell.id ?? null, when, whenSource: source, program, barrier };
    }, subject);
  }

  private when(written: Json | undefined): { when: When; source: string } {
    const source = JSON.stringify(written);
    let known = this.whens.get(source);
    if (known === undefined) {
      known = { when: compileWhen(written), source };
      this.whens.set(source, known);
    }
    return known;
  }

  private program(written: Json | undefined, when: When): Program {
    const call = when.type === "action";
    const anchor = when.type === "time" && when.after?.each === true;
    const programs = this.programs[Number(call) + 2 * Number(anchor)] as Map<string, Program>;
    const source = JSON.stringify(written);
    let program = programs.get(source);
    if (program === undefined) {
      program = compileProgram(parsePart(actionsSchema, written), source, { call, anchor });
      programs.set(source, program);
    }
    return program;
  }
}

/** Compiles the body of `register`. A refusal names the trigger, the path, the value and what was expected. */
export function compileRegistration(body: unknown): Registration {
  const { triggers, watch_roles, executor, executors } = parseWith(envelopeSchema, body);
  if (triggers.length > LIMITS.triggers) {
    throw new InputError(`triggers: ${triggers.length} is past the limit of ${LIMITS.triggers} triggers`, "limit");
  }
  const specs = (executors ?? []).map(([name, written]) => compileExecutor(name, written));
  if (executor !== undefined && executor !== null) specs.unshift(compileExecutor(null, executor));
  const compiler = new TriggerCompiler();
  return new Registration(
    Array.from(triggers, (written, index) => compiler.compile(written, index)),
    watch_roles ? [...new Set(watch_roles)].sort() : null,
    specs,
  );
}
