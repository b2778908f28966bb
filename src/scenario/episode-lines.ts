// An episode as JSON lines: one answer for each request, in order.
import { z } from "zod";
import type { AgentReply } from "../agent/index.js";
import { jsonObjectSchema, nameSchema, parseWith } from "../spec/index.js";
import { formatInstant, InputError, messageOf } from "../time/index.js";
import type { Episode, EpisodeEnd, EpisodeTurn } from "./episode.js";

const requestSchema = z.discriminatedUnion("op", [
  z.strictObject({ op: z.literal("reset"), seed: z.int().nullish() }),
  z.strictObject({ op: z.literal("call_tool"), tool: nameSchema, args: jsonObjectSchema.optional() }),
  z.strictObject({ op: z.literal("step"), reply: z.union([z.string(), z.array(jsonObjectSchema)]).optional() }),
]);

function onTheWire(step: EpisodeTurn | EpisodeEnd): object {
  if (step.message === null) {
    const { endReason, ...rest } = step;
    return { ...rest, end_reason: endReason };
  }
  const { now, tools, systemPrompt = null, ...rest } = step;
  return {
    ...rest,
    now: now === null ? null : formatInstant(now),
    tools: tools.map(({ name, description, parameters }) => ({ name, description, parameters })),
    system_prompt: systemPrompt,
  };
}

function parseRequest(line: string): z.infer<typeof requestSchema> {
  try {
    return parseWith(requestSchema, JSON.parse(line.trim()), "the request");
  } catch (error) {
    throw error instanceof SyntaxError
      ? new InputError(`the request is not one line of JSON: ${error.message}`)
      : error;
  }
}

async function perform(episode: Episode, line: string): Promise<object> {
  const request = parseRequest(line);
  if (request.op === "reset") return onTheWire(await episode.reset(request.seed ?? undefined));
  if (request.op === "step") return onTheWire(await episode.step(request.reply as AgentReply | undefined));
  const { isError, value } = await episode.callTool(request.tool, request.args);
  return { is_error: isError, value };
}

/** A request that is refused changes nothing, so the episode goes on. */
export async function answerLine(episode: Episode, line: string): Promise<object> {
  try {
    return { ok: true, ...(await perform(episode, line)) };
  } catch (error) {
    return { ok: false, error: messageOf(error) };
  }
}
