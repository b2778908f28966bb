// A tool that answers through a promise races with agents and executors. In a replay the record settles the race.
import type { RecordEntry } from "../record/index.js";
import type { Tool, ToolsFactory } from "../runtime/index.js";
import { isThenable } from "../runtime/reply.js";
import type { Cues } from "./replay-cues.js";

/** A tool's calls by one trigger, or by all callers, start in the same order in every replay. */
const keyOf = (triggerId: string | null, tool: string): string => JSON.stringify([triggerId, tool]);

/** The same tools, whose promised answers each wait for their place in the record. */
export function inRecordedOrder(factory: ToolsFactory, env: string, recorded: RecordEntry[], cues: Cues): ToolsFactory {
  const places = answerPlaces(env, recorded);
  const held = (name: string, tool: Tool): Tool => ({
    ...tool,
    run(args, context): unknown {
      const place = places.get(keyOf(context.triggerId, name))?.pop();
      const answer = tool.run(args, context);
      return place !== undefined && isThenable(answer) ? cues.hold(answer, place) : answer;
    },
  });
  return (context) =>
    Object.fromEntries(Object.entries(factory(context)).map(([name, tool]) => [name, held(name, tool)]));
}

/** Where each call's answer is, for the last call first. One that never came is past the record's end. */
function answerPlaces(env: string, recorded: RecordEntry[]): Map<string, number[]> {
  const places = new Map<string, number[]>();
  const resultPlaces = new Map<number, number>();
  for (let index = recorded.length - 1; index > 0; index--) {
    const entry = recorded[index] as RecordEntry;
    if (!("env" in entry) || entry.env !== env) continue;
    if (entry.type === "result") resultPlaces.set(entry.call, index);
    if (entry.type !== "call" && entry.type !== "action_call") continue;
    const key = keyOf(entry.type === "call" ? null : entry.trigger_id, entry.tool);
    const list = places.get(key) ?? [];
    list.push(entry.type === "call" ? (resultPlaces.get(entry.call) ?? Infinity) : index);
    places.set(key, list);
  }
  return places;
}
