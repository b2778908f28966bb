import { z } from "zod";
import {
  anchoredWhereSchema,
  checkSchema,
  instantSchema,
  momentSchema,
  nameSchema,
  onlyIfSchema,
  predicateSchema,
  spanSchema,
} from "../spec/index.js";

const callSchema = z.strictObject({
  tool: nameSchema,
  where: anchoredWhereSchema.optional(),
  role: nameSchema.optional(),
});

/** The keys of one expectation. `compileExpectations` checks how they go together. */
export const expectationSchema = z.strictObject({
  id: nameSchema,
  call: callSchema.optional(),
  reply: predicateSchema.optional(),
  never: callSchema.optional(),
  holds: checkSchema.optional(),
  after: nameSchema.optional(),
  only_if: onlyIfSchema.optional(),
  not_before: momentSchema.optional(),
  within: spanSchema.optional(),
  by: instantSchema.optional(),
  allow_repeats: z.boolean().optional(),
});

export type ExpectationFields = z.output<typeof expectationSchema>;
