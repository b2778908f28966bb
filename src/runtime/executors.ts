import { asJson, type ExecutorSpec, type InstructionEffect, Registration } from "../kernel/index.js";
import { compileExecutor } from "../spec/index.js";
import { InputError, quote } from "../time/index.js";
import type { Callers } from "./callers.js";
import type { Cause } from "./events.js";
import { InstructionRequest } from "./instruction-request.js";
import type { Parts } from "./parts.js";
import { isThenable, type Outcome, returned, thrown } from "./reply.js";
import type { Executor, SimulationOptions } from "./types.js";

function inProcess({ executor, executors = {} }: SimulationOptions, name: string | null): Executor | undefined {
  if (name === null) return executor;
  return Object.hasOwn(executors, name) ? executors[name] : undefined;
}

/** Like a URL at which nothing answers, this fails the action and not the registration. */
function withoutClient(): never {
  throw new Error(
    `its a2a_url was not called: give the simulation the option remoteExecutor, such as a2aExecutor from tickless/http`,
  );
}

function reach(options: SimulationOptions, { name, url }: ExecutorSpec): Executor {
  const executor = inProcess(options, name);
  if (executor !== undefined) return executor;
  if (url !== null) return options.remoteExecutor ?? withoutClient;
  const subject = name === null ? "executor" : `executor ${quote(name)}`;
  throw new InputError(`${subject}: a2a_url: expected its URL, since the simulation has no such executor in process`);
}

export function requireReachable(options: SimulationOptions, executors: Iterable<ExecutorSpec>): void {
  for (const executor of executors) reach(options, executor);
}

/** Refuses executors that cannot be reached, and declares the in-process ones that triggers name and nothing declared. */
export function withExecutors({ options, kernel }: Parts, registration: Registration): Registration {
  const { triggers, watchRoles, executors } = registration;
  if (!kernel.dryRun) requireReachable(options, executors);
  const implied = new Map<string | null, ExecutorSpec>();
  for (const { program } of triggers) {
    for (const action of program.actions) {
      if (action.type !== "nl") continue;
      const name = action.executor;
      const declared = implied.has(name) || kernel.executors.has(name) || executors.some((spec) => spec.name === name);
      if (declared || !(kernel.dryRun || inProcess(options, name))) continue;
      implied.set(name, compileExecutor(name, { role: name ?? "executor" }));
    }
  }
  return implied.size === 0
    ? registration
    : new Registration(triggers, watchRoles, [...executors, ...implied.values()]);
}

export function performInstruction(parts: Parts, callers: Callers, effect: InstructionEffect): void {
  const { kernel, stream, driver, limits, options } = parts;
  const { triggerId, actionIndex, fire, instruction, ticket } = effect;
  const { name, role, timeoutSeconds } = effect.executor;
  const cause: Cause = { trigger_id: triggerId, action_index: actionIndex, fire };
  const causes = (callers.causes.get(role) ?? new Set<Cause>()).add(cause);

  const request = new InstructionRequest(effect, kernel.now, (tool, args = {}) =>
    callers.call(tool, args, { role, causedBy: [cause] }),
  );

  const finish = ({ isError, value, failure }: Outcome): void => {
    causes.delete(cause);
    if (causes.size === 0) callers.causes.delete(role);
    if (stream.heard) {
      stream.push({
        type: "executor_result",
        at: kernel.now,
        ...cause,
        executor: name,
        is_error: isError,
        value: asJson(value),
      });
    }
    if (isError) kernel.fail(ticket, String(value), failure === undefined);
    else kernel.succeed(ticket, value);
    if (failure !== undefined) request.giveUp(String(value));
  };

  callers.causes.set(role, causes);
  stream.push({ type: "executor_call", at: kernel.now, ...cause, executor: name, instruction });
  driver.announce();
  let answer: unknown;
  try {
    answer = reach(options, effect.executor)(request);
  } catch (error) {
    finish(thrown(error));
    return;
  }
  if (!isThenable(answer)) {
    finish(returned(answer));
    return;
  }
  limits.watch(answer, name ?? "the executor", timeoutSeconds, (outcome) => {
    driver.readRealTime();
    finish(outcome);
    driver.work();
  });
}
