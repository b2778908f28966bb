import { createHash } from "node:crypto";
import { asText, type LogEntry } from "../kernel/index.js";
import { formatWallTime, toMcpResult } from "../protocol/index.js";
import type { ActionCallEvent, CallEvent, ResultEvent, SimulationEvent } from "../runtime/index.js";
import { formatInstant, parseInstant } from "../time/index.js";

const ENGINE = "trigger_engine";
const DIGEST_LENGTH = 16;

/** Turns a simulation's events into the lines of AgentEnv's trajectory. */
export class Trajectory {
  private readonly append: (line: string) => void;
  /** The event id and the tag of each call that has no result yet. */
  private readonly openCalls = new Map<number, { id: string } & Pick<CallEvent, "source" | "hook_artifact_id">>();
  /** For each trigger in mid-fire, how many calls wait for a fire of their own, and the tool that they called. */
  private readonly queues = new Map<string, { length: number; tool: string | undefined }>();
  /** For each time trigger that is behind, the instant up to which its marks already have their line. */
  private readonly backlogs = new Map<string, number>();
  private count = 0;

  constructor(append: (line: string) => void) {
    this.append = append;
  }

  hear(event: SimulationEvent): void {
    switch (event.type) {
      case "call":
        this.called(event);
        break;
      case "result":
        this.answered(event);
        break;
      case "log":
        this.logged(event.entry, event.at);
        break;
      case "action_call":
        this.calledForTrigger(event);
        break;
      case "barrier_timeout": {
        const { trigger_ids, timeout_s } = event;
        this.write("trigger_barrier_timeout", event.at, {
          source: ENGINE,
          at: "provoking_call",
          trigger_ids,
          timeout_s,
        });
        break;
      }
      case "triggers_cleared":
      case "restored":
        this.queues.clear();
        this.backlogs.clear();
    }
  }

  private called({ at, call, tool, args, role, source, hook_artifact_id, caused_by }: CallEvent): void {
    const fields = { tool_call: { function_name: tool, arguments: args }, role, source, hook_artifact_id, caused_by };
    this.openCalls.set(call, { id: this.write("tool_call", at, fields), source, hook_artifact_id });
  }

  private answered({ at, call, is_error: isError, value, failure, native }: ResultEvent): void {
    const opened = this.openCalls.get(call);
    // A call that began before the gateway did has no line for this one to answer.
    if (!opened) return;
    this.openCalls.delete(call);
    const { id, ...tag } = opened;
    const shared = { tool_call_event_id: id, ...tag, changelog_id_before: null, changelog_id: null };
    if (failure) this.write("tool_call_failed", at, { ...shared, error: value });
    else this.write("tool_call_result", at, { ...shared, tool_call_result: toMcpResult({ isError, value, native }) });
  }

  /** The line for a fire is written as it starts, which for a queued call is when the fire before it ends. */
  private logged(entry: LogEntry, at: number | null): void {
    const { kind, trigger_id: id, provoking, queued } = entry;
    if (kind === "detected") {
      const tool = provoking && "tool" in provoking ? provoking.tool : undefined;
      if (queued) this.queues.set(id, { length: (this.queues.get(id)?.length ?? 0) + 1, tool });
      else if (this.startsBatch(entry, at)) this.fireStarted(id, tool, at);
    } else if (kind === "fired" || kind === "failed") {
      const queue = this.queues.get(id);
      if (!queue) return;
      if (--queue.length === 0) this.queues.delete(id);
      this.fireStarted(id, queue.tool, at);
    } else if (kind === "removed" || kind === "reanchored") {
      this.queues.delete(id);
      this.backlogs.delete(id);
    }
  }

  /** Marks that were due together share one line. */
  private startsBatch({ trigger_id: id, last_mark: mark, virtual_time: now }: LogEntry, at: number | null): boolean {
    if (mark === undefined || at === null) return true;
    const coveredUntil = this.backlogs.get(id);
    if (coveredUntil !== undefined && parseInstant(mark) <= coveredUntil) return false;
    if (mark === now) this.backlogs.delete(id);
    else this.backlogs.set(id, at);
    return true;
  }

  private fireStarted(id: string, tool: string | undefined, at: number | null): void {
    this.write("trigger_fired", at, { source: ENGINE, trigger_id: id, provoking_tool: tool });
  }

  private calledForTrigger(event: ActionCallEvent): void {
    if (event.purpose === "check") return;
    const text = asText(event.value);
    this.write("internal_tool_call", event.at, {
      source: ENGINE,
      trigger_id: event.trigger_id,
      action_index: event.action_index,
      tool: event.tool,
      arguments: event.args,
      as: event.as,
      ok: !event.is_error,
      result_len: text.length,
      result_sha256: createHash("sha256").update(text).digest("hex").slice(0, DIGEST_LENGTH),
      changelog_id_before: null,
      changelog_id_after: null,
    });
  }

  /** Gives the event's id. Fields that are undefined are left out. */
  private write(type: string, at: number | null, fields: object): string {
    const id = `event_${++this.count}`;
    const virtualTime = at === null ? "" : `"virtual_time":"${formatInstant(at)}",`;
    const head = `{"event_type":"${type}","event_id":"${id}","timestamp_utc":"${formatWallTime(Date.now())}",`;
    this.append(head + virtualTime + JSON.stringify(fields).slice(1));
    return id;
  }
}
