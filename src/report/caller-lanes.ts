import { getOrAdd } from "../grade/maps.js";
import type { JsonObject } from "../kernel/index.js";
import type { MessageEntry, RecordEntry } from "../record/index.js";
import type { CallEvent } from "../runtime/index.js";
import { itemAt } from "./items.js";
import type { Group, Item, Lane } from "./timeline.js";

/** The conversation shows this much of a call's arguments, and the details show all. */
const ARGUMENTS_LENGTH = 160;

function textOf(parts: JsonObject[]): string {
  return parts.map((part) => (typeof part.text === "string" ? part.text : JSON.stringify(part))).join("\n");
}

function inConversation(args: JsonObject): Pick<Item, "track" | "text"> {
  return { track: 1, text: JSON.stringify(args).slice(0, ARGUMENTS_LENGTH) };
}

/** A lane for each agent, with its messages above its calls, one for each executor, and one for hooks. */
export class CallerLanes {
  private readonly byName = new Map<string, Lane>();
  /** Of the agents in each role, the one that was last sent a message. */
  private readonly byRole = new Map<string, Lane>();
  private readonly byConversation = new Map<string, Lane>();
  private readonly openCalls = new Map<string, Item>();

  add(entry: RecordEntry, index: number, now: number): void {
    if (entry.type === "message") this.addMessage(entry, index, now);
    else if (entry.type === "call") this.openCalls.set(`${entry.call} ${entry.env}`, this.addCall(entry, index, now));
    else if (entry.type === "result") {
      const call = this.openCalls.get(`${entry.call} ${entry.env}`);
      this.openCalls.delete(`${entry.call} ${entry.env}`);
      call?.entries.push(index);
      if (call && entry.is_error) call.kind = "call_error";
    } else if (entry.type === "wait") {
      const call = { ...itemAt("call", now, [index], "wait"), ...inConversation(entry.args) };
      this.byConversation.get(entry.conversation)?.items.push(call);
    } else if (entry.type === "think") {
      const lane = this.byConversation.get(entry.conversation);
      lane?.items.push({ ...itemAt("think", now, [index]), to: now + entry.micros });
    }
  }

  lanes(group: Group): Lane[] {
    return [...this.byName.values()].filter((lane) => lane.group === group);
  }

  private addMessage({ agent, agent_role, conversation, role, parts }: MessageEntry, index: number, now: number): void {
    const lane = this.laneOf("Agents", agent);
    this.byRole.set(agent_role, lane);
    this.byConversation.set(conversation, lane);
    lane.items.push({ ...itemAt(role === "agent" ? "reply" : "message", now, [index]), text: textOf(parts) });
  }

  private addCall({ role, tool, args, source, caused_by }: CallEvent, index: number, now: number): Item {
    const item = itemAt("call", now, [index], tool);
    if (source === "post_turn_hook") this.laneOf("Other callers", "hooks").items.push(item);
    else if (caused_by) this.laneOf("Other callers", role).items.push(item);
    // A gateway's record has calls and no conversation, so the role is all that names the agent.
    else (this.byRole.get(role) ?? this.laneOf("Agents", role)).items.push(Object.assign(item, inConversation(args)));
    return item;
  }

  private laneOf(group: Group, name: string): Lane {
    return getOrAdd(this.byName, `${group}\n${name}`, () => ({ group, name, items: [], hours: [] }));
  }
}
