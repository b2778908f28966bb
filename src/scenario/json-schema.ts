import { z } from "zod";
import { agentTriggerSchema } from "../agent/index.js";
import { expectationSchema } from "../grade/index.js";
import type { JsonObject } from "../kernel/index.js";
import { triggerSchema } from "../spec/index.js";
import { stepSlot } from "./fields.js";
import { shortFormSchema, stepsFormSchema } from "./file-schema.js";
import { STEP_KINDS } from "./steps/index.js";
import { commonKeys } from "./steps/kind.js";

/** The JSON Schema of a scenario file, in the draft that editors know best. */
export function scenarioJsonSchema(): JsonObject {
  const knownSteps = [...STEP_KINDS].map(([type, { keys }]) =>
    z.object({ ...commonKeys, type: z.literal(type), ...keys }),
  );
  const otherType = z.string().meta({ not: { enum: [...STEP_KINDS.keys()] } });
  const parts = z.object({
    short_form: shortFormSchema.meta({ patternProperties: { "^x-": {} } }),
    steps_form: stepsFormSchema.meta({ patternProperties: { "^x-": {} } }),
    step_list: z.array(stepSlot),
    step: z.union([...knownSteps, z.object({ ...commonKeys, type: otherType })]),
    trigger: triggerSchema,
    agent_trigger: agentTriggerSchema,
    expectation: expectationSchema,
  });
  // One pass over all the parts gives them one set of shared definitions.
  const { $schema, properties, definitions } = z.toJSONSchema(parts, {
    target: "draft-7",
    io: "input",
    unrepresentable: "any",
  });
  return {
    $schema,
    title: "Tickless scenario",
    anyOf: ["short_form", "steps_form", "step_list"].map((name) => ({ $ref: `#/definitions/${name}` })),
    definitions: { ...properties, ...(definitions as object) },
  } as JsonObject;
}
