import { z } from "zod";
import { lastText } from "../a2a/index.js";
import { copyJson, isJsonObject, type Json, type JsonObject, jsonEqual } from "../kernel/index.js";
import { parseWith } from "../spec/index.js";
import { InputError, quote } from "../time/index.js";
import { asFault } from "./faults.js";
import { hookEnv } from "./hook-env.js";
import type { LoadedHook } from "./hooks.js";
import { withoutSecrets } from "./metadata.js";
import { copyParts, partsSchema, toParts } from "./parts.js";
import type { Scene } from "./scene.js";
import type { HookEnv, HookTurn, Part, PostTurnHook, UserAnswer } from "./types.js";
import type { AnswerSlot } from "./user-side.js";

const RECORDS = "post_turn_hooks";

const decisionSchema = z.strictObject({
  end: z.string().min(1).optional(),
  message: z
    .preprocess((message) => (typeof message === "string" ? toParts(message) : message), partsSchema)
    .optional(),
});

/** A user's hook in one conversation. */
export class ModuleHook {
  private readonly scene: Scene;
  private readonly id: string;
  private readonly params: JsonObject;
  private readonly postTurn: PostTurnHook;
  private readonly envs: HookEnv[];

  constructor(scene: Scene, { id, params }: LoadedHook, postTurn: PostTurnHook) {
    this.scene = scene;
    this.id = id;
    this.params = params;
    this.postTurn = postTurn;
    this.envs = scene.timeline.envs.map((env) => hookEnv(env, id));
  }

  async run(slot: AnswerSlot, _startedAt: number | null, isLast: boolean): Promise<UserAnswer | null> {
    try {
      const { postTurn } = this;
      const decision = readDecision(await postTurn(this.turnFor(slot, isLast), copyJson(this.params) as JsonObject));
      // A hook that asks and does not wait has still asked. If the question failed, that was the hook's to handle.
      if (slot.asking) await slot.asking.catch(() => {});
      if (slot.answer && !jsonEqual(readDecision(slot.answer) as Json, decision as Json)) {
        throw new InputError("it asked the user, so it must return that answer unchanged");
      }
      return decision;
    } catch (error) {
      throw asFault(error, "hook_failed", `the hook ${quote(this.id)}`);
    }
  }

  private turnFor(slot: AnswerSlot, last: boolean): HookTurn {
    const { scene, id } = this;
    const { turn: number, metadata, options } = scene;
    let agentParts: Part[] | undefined;
    let shown: JsonObject | undefined;
    return {
      number,
      last,
      agentReply: lastText(slot.reply),
      get agentParts() {
        agentParts ??= copyParts(slot.reply);
        return agentParts;
      },
      seed: copyJson(options.seed ?? 0),
      get metadata() {
        shown ??= withoutSecrets(metadata.run);
        return shown;
      },
      envs: [...this.envs],
      askUser: async (note) => structuredClone(await slot.askUser(note)),
      userTriggers: async () => structuredClone(await slot.askTriggers()),
      record: (entry) => metadata.append(RECORDS, { hook: id, turn: number, ...readEntry(entry) }),
      records: () => structuredClone(metadata.list(RECORDS).filter(({ hook }) => hook === id)),
      heartbeat: () => options.heartbeat?.(),
    };
  }
}

function readDecision(value: unknown): UserAnswer | null {
  if (value === null || value === undefined) return null;
  const { end, message } = parseWith(decisionSchema, value, "its return value");
  if (end !== undefined) return message?.length ? { end, message } : { end };
  if (message === undefined) throw new InputError("it must return null, { message } or { end }, but returned {}");
  return { message };
}

function readEntry(entry: unknown): JsonObject {
  const copy = copyJson(entry);
  if (isJsonObject(copy) && !("hook" in copy) && !("turn" in copy)) return copy;
  throw new InputError(`record() takes an object without the keys hook and turn, got ${quote(entry)}`);
}
