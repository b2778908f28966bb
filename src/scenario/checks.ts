// What no single step can tell.
import type { Trigger } from "../kernel/index.js";
import { formatInstant, InputError, quote } from "../time/index.js";
import { endOf } from "./ends.js";
import { DEFAULT_ROLE, type EnvPlan, type Plan } from "./plan.js";

export function checkPlan(plan: Plan, isPreview: boolean): void {
  for (const env of plan.envs) {
    checkAnchors(env);
    checkEnd(plan, env);
    if (!isPreview && env.gateway === null) checkBacking(env);
  }
  if (!isPreview) checkHearing(plan);
}

function nameOf({ id }: Trigger): string {
  return id === null ? "a trigger with no id" : `trigger ${quote(id)}`;
}

function checkAnchors({ triggers }: EnvPlan): void {
  const ids = new Set(triggers.map(({ id }) => id));
  for (const trigger of triggers) {
    const anchor = trigger.when.type === "time" ? trigger.when.after?.anchor : undefined;
    if (anchor === undefined || ids.has(anchor)) continue;
    throw new InputError(
      `${nameOf(trigger)}: when.after: expected the id of a trigger in the scenario, got ${quote(anchor)}`,
    );
  }
}

function checkEnd(plan: Plan, { clock }: EnvPlan): void {
  const end = clock && endOf(plan, clock.t0);
  if (clock === null || end === null || end >= clock.t0) return;
  throw new InputError(`the end, ${formatInstant(end)}, is before the start, ${formatInstant(clock.t0)}`);
}

/** A dry run takes any executor, and cannot say why an env has no tools. */
function checkBacking(env: EnvPlan): void {
  for (const trigger of env.triggers) {
    for (const [index, action] of trigger.program.actions.entries()) {
      const place = `${nameOf(trigger)}: actions[${index}]`;
      if (action.type === "nl" && !env.executors.has(action.executor)) {
        throw new InputError(`${place}: it names no executor, and there is none for such actions: name one`);
      }
      if (action.type === "tool" && !env.tools && !env.mcp && action.tool !== "get_time") {
        const advice = "name them in the scenario, or give --tools, --mcp or --gateway";
        throw new InputError(
          `${place}: it calls ${quote(action.tool)}, but the env ${quote(env.id)} has no tools: ${advice}`,
        );
      }
    }
  }
}

/** Forgetting an agent's role would otherwise give a run in which the world never answers it. */
function checkHearing({ envs, steps }: Plan): void {
  const prompts = steps.flatMap(({ prompt }) => prompt ?? []);
  const heard = new Set<string>();
  for (const { triggers, watchRoles } of envs) {
    for (const { when } of triggers) {
      if (when.type !== "time") for (const role of when.roles ?? watchRoles ?? [DEFAULT_ROLE]) heard.add(role);
    }
  }
  const executors = envs.flatMap((env) => [...env.executors.values()]);
  if (prompts.length === 0 || heard.size === 0 || [...prompts, ...executors].some(({ role }) => heard.has(role)))
    return;
  const agents = new Set(prompts.map(({ agentName, role }) => `${quote(agentName)} has the role ${quote(role)}`));
  throw new InputError(
    `the action and state triggers can hear none of the agents: they hear the roles ${quote([...heard])}, ` +
      `but ${[...agents].join(" and ")}. Give --role NAME=ROLE, or change watch_roles`,
  );
}
