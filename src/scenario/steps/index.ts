import { z } from "zod";
import { isJsonObject, type JsonObject } from "../../kernel/index.js";
import { nameSchema, parseWith } from "../../spec/index.js";
import { InputError, quote } from "../../time/index.js";
import type { Deployment } from "../envs.js";
import { givenKeys } from "../fields.js";
import type { Step, Task } from "../plan.js";
import { placed, withPlace } from "../refusals.js";
import { type Linked, linkSteps } from "../step-graph.js";
import { registerAgentTriggers } from "./agent-triggers.js";
import { setEnvClockRate, syncEnvClock } from "./clock.js";
import { registerEnvTriggers } from "./env-triggers.js";
import { commonKeys, type Setting, type StepKind } from "./kind.js";
import { promptAgent } from "./prompt.js";
import { configureScheduledChecks } from "./scheduled-checks.js";

export const STEP_KINDS = new Map<string, StepKind>([
  ["sync_env_clock", syncEnvClock],
  ["set_env_clock_rate", setEnvClockRate],
  ["register_env_triggers", registerEnvTriggers],
  ["register_agent_triggers", registerAgentTriggers],
  ["configure_scheduled_checks", configureScheduledChecks],
  ["prompt_agent", promptAgent],
]);

const commonSchema = z.object(commonKeys);
const SKIPPED: Task = { perform: async () => {} };

/** A step of which only the common keys have been checked. */
export interface DraftStep extends Step, Linked<DraftStep> {
  type: string;
  written: JsonObject;
  dependents: DraftStep[];
}

/** Gives the steps in an order in which they can run. `areNamed` says whether refusals should name them. */
export function draftSteps(list: unknown, areNamed: boolean): DraftStep[] {
  if (!Array.isArray(list) || list.length === 0)
    throw new InputError(`expected a list of steps, but got ${quote(list)}`);
  const drafts = list.map((item, index): DraftStep => {
    const place = typeof item?.id === "string" ? `step ${quote(item.id)}` : `steps[${index}]`;
    try {
      const written = isJsonObject(item) ? givenKeys(item) : item;
      const { id, type, depends_on: dependsOn, fail_task_on_error: failsRun } = parseWith(commonSchema, written);
      const links = { dependsOn, prerequisiteCount: 0, dependents: [] };
      return { id, type, written, failsRun, place: areNamed ? place : null, ...links, ...SKIPPED };
    } catch (error) {
      throw placed(place, error);
    }
  });
  return linkSteps(drafts);
}

/** What `deploy_env` steps deploy and the file maps. With neither, it is each env that a step names. */
export function deploymentsOf(steps: DraftStep[], mapped: string[]): Deployment[] {
  const deployed = steps
    .filter(({ type }) => type === "deploy_env")
    .map(({ id, place, written }) => ({ id: parseWith(nameSchema, written.env_id, `${place}: env_id`), stepId: id }));
  const named = steps.flatMap(({ type, written: { env_id } }) => {
    const countsAsDeployed = deployed.length === 0 ? STEP_KINDS.has(type) : false;
    return typeof env_id === "string" && (countsAsDeployed || type.startsWith("deploy_")) ? [env_id] : [];
  });
  const rest = [...new Set([...named, ...mapped])].filter(
    (id) => !deployed.some((env) => env.id === id || env.stepId === id),
  );
  const all = [...deployed, ...rest.map((id) => ({ id, stepId: null }))];
  return all.length > 0 ? all : [{ id: "env", stepId: null }];
}

export function deployedRoles(steps: DraftStep[], defaultName: string): Map<string, string> {
  const roles = new Map<string, string>();
  for (const { type, written } of steps) {
    if (type !== "deploy_agent" || typeof written.role !== "string") continue;
    roles.set(String(written.agent_name ?? defaultName), written.role);
  }
  return roles;
}

export async function compileSteps(steps: DraftStep[], setting: Setting): Promise<void> {
  const { options, warnings } = setting.loader;
  for (const { type, place } of steps) {
    if (STEP_KINDS.has(type) || type.startsWith("deploy_") || options.skipStep?.includes(type)) continue;
    const unknown = `${place} has the type ${quote(type)}, which Tickless does not know`;
    if (!options.isPreview) {
      throw new InputError(`${unknown}. Leaving it out may change the result; to do so, give --skip-step ${type}`);
    }
    warnings.push(`${unknown}. The preview leaves it out, and a run needs --skip-step ${type}`);
  }
  for (const step of steps) {
    const kind = options.skipStep?.includes(step.type) ? undefined : STEP_KINDS.get(step.type);
    if (kind) Object.assign(step, await withPlace(step.place, () => kind.compile(step.written, setting)));
  }
}
