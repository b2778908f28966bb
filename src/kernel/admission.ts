// Everything that can refuse a registration, checked before any of it is added.
import { InputError, quote } from "../time/index.js";
import { jsonEqual } from "./json.js";
import { LIMITS } from "./limits.js";
import { DEFAULT_WATCH_ROLES, type State } from "./state.js";
import { type ExecutorSpec, forEachTool, Registration, type Trigger, triggerSource } from "./trigger.js";

/** The names of the world's tools. */
export interface KnownTools {
  has(name: string): boolean;
  keys(): Iterable<string>;
}

const NAMES_SHOWN = 12;

function refuse(id: string, place: string, problem: string): never {
  throw new InputError(`trigger ${quote(id)}: ${place}: ${problem}`);
}

function nameOf(executor: string | null): string {
  return executor === null ? "the unnamed executor" : `executor ${quote(executor)}`;
}

function checkConfig(state: State, { watchRoles, executors }: Registration): void {
  const set = state.watchRoles;
  if (set !== null && watchRoles !== null && !jsonEqual([...set], [...watchRoles])) {
    throw new InputError(
      `watch_roles: expected ${quote(set)} until the triggers are cleared, got ${quote(watchRoles)}`,
    );
  }
  const watched = set ?? watchRoles ?? DEFAULT_WATCH_ROLES;
  for (const { name, role, source } of executors) {
    const before = state.executors.get(name);
    if (before !== undefined && !jsonEqual(before.source, source)) {
      throw new InputError(`${nameOf(name)} is already set, and cannot change until the triggers are cleared`);
    }
    if (watched.includes(role)) {
      throw new InputError(`${nameOf(name)}: role: ${quote(role)} is watched; expected a role of its own`);
    }
  }
}

function checkExecutors(
  id: string,
  { when, program, barrier }: Trigger,
  executors: Map<string | null, ExecutorSpec>,
): void {
  program.actions.forEach((action, index) => {
    if (action.type !== "nl") return;
    const place = `actions[${index}].executor`;
    const executor = executors.get(action.executor);
    if (executor === undefined) refuse(id, place, `${nameOf(action.executor)} is not registered`);
    if (when.type !== "time" && when.roles?.includes(executor.role)) {
      refuse(id, "when.roles", `${quote(executor.role)} is the role of its own executor, which would set it off again`);
    }
    if (barrier !== null && executor.hours !== null) {
      refuse(id, "barrier", `a call cannot be held for ${nameOf(action.executor)}, which has working hours`);
    }
  });
}

export function checkTools(id: string, trigger: Trigger, known: KnownTools): void {
  forEachTool(trigger, (tool, place) => {
    if (known.has(tool)) return;
    const names = [...known.keys()].sort();
    const shown = names.slice(0, NAMES_SHOWN).map(quote).join(", ") + (names.length > NAMES_SHOWN ? ", ..." : "");
    refuse(id, place(), `there is no tool ${quote(tool)}; expected one of ${shown}`);
  });
}

function anchorOf(trigger: Trigger | undefined): string | undefined {
  return trigger?.when.type === "time" ? trigger.when.after?.anchor : undefined;
}

function checkCycles(state: State, added: Map<string, Trigger>): void {
  const anchors = new Set<string | undefined>();
  for (const trigger of added.values()) anchors.add(anchorOf(trigger));
  const walkOf = new Map<string, string>();
  for (const start of added.keys()) {
    // Only a trigger that something follows can be on a cycle. This keeps a chain added link by link from being walked.
    if (!anchors.has(start) && !state.followers.has(start)) continue;
    let id: string | undefined = start;
    while (id !== undefined && !walkOf.has(id)) {
      walkOf.set(id, start);
      const row = state.rowsById.get(id);
      id = anchorOf(row === undefined ? added.get(id) : state.rows.trigger(row));
      // A follow-up that has its mark, or has ended, no longer waits for its anchor, so no cycle runs through it.
      if (id !== undefined && row !== undefined && !state.followers.get(id)?.has(row)) break;
      if (id !== undefined && walkOf.get(id) === start) {
        refuse(id, "when.after", "it follows itself, directly or through others; expected a chain with a start");
      }
    }
  }
}

function isSame(left: Trigger, right: Trigger): boolean {
  return left === right || jsonEqual(triggerSource({ ...left, id: null }), triggerSource({ ...right, id: null }));
}

/** Gives each trigger's id, and the counter after those that it generated. It changes nothing. */
export function admit(
  state: State,
  registration: Registration,
  known: KnownTools | null,
): { ids: string[]; lastGeneratedId: number } {
  if (!(registration instanceof Registration)) {
    throw new InputError(`expected what compileRegistration of tickless/spec gives, got ${quote(registration)}`);
  }
  checkConfig(state, registration);
  const executors = new Map(state.executors);
  for (const executor of registration.executors) executors.set(executor.name, executor);
  let { lastGeneratedId } = state;
  let given: Set<string | null> | undefined;
  const generateId = (): string => {
    given ??= new Set(registration.triggers.map(({ id }) => id));
    for (;;) {
      const id = `trg_${++lastGeneratedId}`;
      if (!given.has(id) && !state.rowsById.has(id)) return id;
    }
  };

  const batch = new Set<string>();
  const followUps = new Map<string, Trigger>();
  let total = state.rowsById.size;
  for (const trigger of registration.triggers) {
    const id = trigger.id ?? generateId();
    if (batch.size === batch.add(id).size) refuse(id, "id", "it is used twice; expected each id once");
    const row = state.rowsById.get(id);
    if (row !== undefined) {
      if (isSame(state.rows.trigger(row), trigger)) continue;
      refuse(id, "id", "it is registered with another spec; remove that one first");
    }
    if (++total > LIMITS.triggers) throw new InputError(`more than the limit of ${LIMITS.triggers} triggers`, "limit");
    checkExecutors(id, trigger, executors);
    if (known !== null) checkTools(id, trigger, known);
    if (anchorOf(trigger) !== undefined) followUps.set(id, trigger);
  }
  if (followUps.size > 0) checkCycles(state, followUps);
  return { ids: [...batch], lastGeneratedId };
}
