import type { Lane } from "../timeline.js";
import type { Entry } from "./entries.js";

function listOf(value: unknown): Entry[] {
  return [value ?? []].flat() as Entry[];
}

/** A lane's expectation or trigger as the scenario wrote it, if the record's header has it. */
export function definitionOf({ group, name }: Lane, { expect, scenario }: Entry): Entry[] {
  const steps = listOf((scenario as Entry | null)?.steps ?? scenario);
  const triggersOf = (step: Entry): Entry[] =>
    listOf(step.triggers).filter(({ id }) => name === id || name === `${step.env_id} / ${id}`);
  const [type, written] =
    group === "Expectations"
      ? ["expected", listOf(expect).filter(({ id }) => id === name)]
      : ["trigger", group === "Triggers" ? steps.flatMap(triggersOf) : []];
  return written.map(({ id: _id, ...fields }) => ({ ...fields, type }));
}
