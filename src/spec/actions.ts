import { z } from "zod";
import {
  type Action,
  CHECK_CHANNEL,
  type Delay,
  type JsonObject,
  NO_ARGS,
  type Program,
  type Template,
} from "../kernel/index.js";
import { quote, remember } from "../time/index.js";
import { jsonObjectSchema, nameSchema, nonBlank, positiveDurationSchema } from "./basics.js";
import { checkFormSchema, compileCheck } from "./check.js";
import { compileDistribution, seededDistributionSchema } from "./distribution.js";
import { spanOf } from "./hours.js";
import { PartError, within } from "./parse.js";
import { compileTemplate, type TemplateRules } from "./template.js";

const delay = z.union([spanOf(positiveDurationSchema), seededDistributionSchema]).optional();
const verify = checkFormSchema.optional();

/** A list of tools, or all of them. */
export const toolListSchema = z.union([z.literal("*").transform((all): string[] => [all]), z.array(nameSchema)]);

const actingRole = nameSchema.refine(
  (role) => role.trim() !== "default" && role.trim() !== "" && !role.includes("${"),
  'expected a literal role other than "default"',
);

const channelSchema = nonBlank(60).refine(
  (channel) => channel.trim().toLowerCase() !== CHECK_CHANNEL,
  "expected a channel other than that of the agent's own checks",
);

export const actionsSchema = z.array(
  z.discriminatedUnion("type", [
    z.strictObject({
      type: z.literal("tool"),
      tool: nameSchema,
      args: jsonObjectSchema.optional(),
      as: actingRole.optional(),
      delay,
      verify,
    }),
    z.strictObject({ type: z.literal("nl"), instruction: nonBlank(), executor: nameSchema.optional(), delay, verify }),
    z.strictObject({
      type: z.literal("permission"),
      action: z.enum(["enable", "disable"]),
      role: nameSchema,
      tools: toolListSchema,
      delay,
      verify,
    }),
    z.strictObject({
      type: z.literal("notify"),
      channel: channelSchema,
      text: nonBlank(),
      to: nonBlank(100).optional(),
      delay,
    }),
  ]),
);

type ActionForm = z.output<typeof actionsSchema>[number];

/** What the trigger around a list of actions lets its templates read. */
export type Readable = Pick<TemplateRules, "call" | "anchor">;

// Most actions of a large world call the same few tools.
const toolDetail = remember((tool): JsonObject => ({ tool }));

function compileDelay(form: ActionForm["delay"]): Delay | null {
  if (form === undefined) return null;
  if (!("dist" in form)) return { kind: "span", span: form };
  return { kind: "random", distribution: within(["delay"], () => compileDistribution(form)), seed: form.seed ?? null };
}

function flatArguments(args: JsonObject, template: Template): JsonObject | null {
  const flat =
    template.kind === "literal" && Object.values(args).every((value) => typeof value !== "object" || value === null);
  if (!flat) return null;
  return Object.keys(args).length === 0 ? NO_ARGS : args;
}

function compileAction(form: ActionForm, index: number, { call, anchor }: Readable): Action {
  const rules: TemplateRules = { call, anchor, results: index };
  const delay = compileDelay(form.delay);
  const check = form.type === "notify" ? undefined : form.verify;
  const verify =
    check === undefined ? null : within(["verify"], () => compileCheck(check, { ...rules, results: index + 1 }));
  switch (form.type) {
    case "tool": {
      const { tool, args = {}, as = null } = form;
      const template = within(["args"], () => compileTemplate(args, rules));
      const flatArgs = flatArguments(args, template);
      const detail = as === null ? toolDetail(tool) : { tool, as };
      return { type: "tool", delay, verify, detail, tool, as, args: flatArgs === null ? template : null, flatArgs };
    }
    case "nl": {
      const { instruction, executor = null } = form;
      const placeholder = /\$\{(args|result)\b[^}]{0,80}\}?/.exec(instruction)?.[0];
      if (placeholder !== undefined) {
        throw new PartError(
          ["instruction"],
          `an instruction is sent as it is written, so ${quote(placeholder)} would not be filled in`,
        );
      }
      return { type: "nl", delay, verify, detail: { executor }, instruction, executor };
    }
    case "permission": {
      const { action, role, tools } = form;
      return {
        type: "permission",
        delay,
        verify,
        detail: { permission: action, role, tools },
        allow: action === "enable",
        role,
        tools,
      };
    }
    case "notify": {
      const { channel, to = "default" } = form;
      const text = within(["text"], () => compileTemplate(form.text, rules));
      return { type: "notify", delay, verify, detail: { notify: channel }, channel, text, to };
    }
  }
}

export function compileProgram(forms: ActionForm[], source: string, readable: Readable): Program {
  const actions = forms.map((form, index) => within([index], () => compileAction(form, index, readable)));
  const waitsAfterAResult = actions.some(({ type, delay }, index) => index > 0 && (delay !== null || type === "nl"));
  const [first] = actions;
  const isDirect = first?.type === "tool" && first.delay === null && first.verify === null && first.flatArgs !== null;
  return {
    actions,
    onlyCall: isDirect && actions.length === 1 ? first : null,
    keepsResults: waitsAfterAResult || source.includes("${fire.results"),
    source,
  };
}
