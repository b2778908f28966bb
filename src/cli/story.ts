// A record, told as who did what at which simulated time.
import { type Part, textOf } from "../agent/index.js";
import { asText, isJsonObject, type Json, type JsonObject, type LogEntry } from "../kernel/index.js";
import type { RecordEntry } from "../record/index.js";
import { spanInWords } from "../report/words.js";
import type { CallEvent } from "../runtime/index.js";
import { parseInstant, SECOND } from "../time/index.js";
import { localTime, shortTime } from "./local-time.js";
import { clip, paint, print, type Style, safe, terminalWidth, wrap } from "./terminal.js";

const TIME_WIDTH = 8;
const WHO_WIDTH = 14;
const MAX_LINES = 500;
const MAX_ROWS_A_LINE = 3;

interface Line {
  who: string;
  what: string;
  /** Who acts: the world, the agent or the user. */
  color: Style;
  tone?: Style;
}

/** An action as the scenario wrote it, for a dry run, in which it makes no call. */
export type ActionFinder = (env: string, triggerId: string, index: number) => JsonObject | undefined;

export class Story {
  zone = "UTC";
  /** How many lines were left out once it had grown too long. */
  untold = 0;
  private told = 0;
  private day = "";
  private time = "";
  private readonly calls = new Map<string, CallEvent>();
  private readonly agentsByRole = new Map<string, string>();

  constructor(private readonly findAction?: ActionFinder) {}

  get isFull(): boolean {
    return this.told >= MAX_LINES;
  }

  tell(entry: RecordEntry): void {
    const line = this.lineFor(entry);
    if (!line) return;
    if (this.isFull) this.untold++;
    else this.print(entry.at, line);
  }

  private print(at: number | null, { who, what, color, tone }: Line): void {
    const { day, time } = at === null ? { day: "No clock", time: "" } : localTime(at, this.zone);
    if (day !== this.day) print(`\n${paint("bold", day)}`);
    const stamp = day === this.day && time === this.time ? "" : time;
    const name = clip(safe(who), 2 * WHO_WIDTH).padEnd(WHO_WIDTH);
    const indent = TIME_WIDTH + name.length + 6;
    const room = Math.max(terminalWidth() - indent, 2 * WHO_WIDTH);
    const rows = wrap(safe(what.slice(0, room * MAX_ROWS_A_LINE + 1)), room, MAX_ROWS_A_LINE);
    const text = rows.join(`\n${" ".repeat(indent)}`);
    print(`  ${stamp.padEnd(TIME_WIDTH)}  ${paint(color, name)}  ${tone ? paint(tone, text) : text}`);
    this.told++;
    this.day = day;
    this.time = time;
  }

  private lineFor(entry: RecordEntry): Line | null {
    switch (entry.type) {
      case "clock":
        if (entry.state.armed) this.zone = entry.state.time_zone ?? "UTC";
        return null;
      case "message": {
        const who = entry.agent === "default-agent" ? "agent" : entry.agent;
        this.agentsByRole.set(entry.agent_role, who);
        const what = `“${textOf(entry.parts as Part[]).replace(/\s*\n\s*/g, " ")}”`;
        return entry.role === "agent"
          ? { who, what, color: "cyan" }
          : { who: "user", what, color: "magenta", tone: "dim" };
      }
      case "call":
        this.calls.set(`${entry.call} ${entry.env}`, entry);
        return null;
      case "result":
        return this.callLine(`${entry.call} ${entry.env}`, entry.is_error, entry.value);
      case "wait":
        return { who: "agent", what: callText("wait", entry.args), color: "cyan" };
      case "action_call":
        if (entry.purpose !== "action") return null;
        return { who: entry.trigger_id, what: callText(entry.tool, entry.args), color: "yellow" };
      case "executor_call":
        return { who: entry.trigger_id, what: instructionText(entry.executor, entry.instruction), color: "yellow" };
      case "log": {
        const line = this.logLine(entry.env, entry.entry);
        return line && { who: entry.entry.trigger_id, color: "yellow", ...line };
      }
      default:
        return null;
    }
  }

  private callLine(key: string, isError: boolean, value: Json): Line | null {
    const call = this.calls.get(key);
    this.calls.delete(key);
    if (!call || call.parent !== undefined) return null;
    const who = this.agentsByRole.get(call.role) ?? call.role;
    const what = callText(call.tool, call.args);
    return isError
      ? { who, what: `${what} failed: ${asText(value)}`, color: "cyan", tone: "red" }
      : { who, what, color: "cyan" };
  }

  private logLine(env: string, entry: LogEntry): Pick<Line, "what" | "tone"> | null {
    const { detail, provoking, until } = entry;
    switch (entry.kind) {
      case "action_ok": {
        const action = this.findAction?.(env, entry.trigger_id, entry.action_index ?? 0);
        if (action) return { what: actionText(action) };
        if (!isJsonObject(detail) || "tool" in detail || "executor" in detail) return null;
        return { what: "notify" in detail ? `notifies on ${asText(detail.notify ?? "")}` : argumentsText(detail) };
      }
      case "delayed":
        return { what: `waits ${spanInWords((entry.virtual_seconds ?? 0) * SECOND)}`, tone: "dim" };
      case "deferred":
        return {
          what: `waits for working hours${until ? `, at ${shortTime(parseInstant(until), this.zone)}` : ""}`,
          tone: "dim",
        };
      case "cancelled":
        return {
          what: `is cancelled by ${provoking && "tool" in provoking ? provoking.tool : entry.anchor}`,
          tone: "dim",
        };
      case "action_failed":
      case "eval_error":
        return { what: `fails: ${asText(detail ?? "")}`, tone: "red" };
      case "verify_failed":
        return { what: "fails to verify its action", tone: "red" };
      default:
        return null;
    }
  }
}

function actionText({
  type,
  tool,
  args,
  executor,
  instruction,
  channel,
  text,
  action,
  tools,
  role,
}: JsonObject): string {
  if (type === "tool") return callText(String(tool), isJsonObject(args) ? args : {});
  if (type === "nl") return instructionText(typeof executor === "string" ? executor : null, String(instruction));
  return type === "notify"
    ? `notifies on ${channel}: “${text}”`
    : `${action}s ${[tools].flat().join(", ")} for ${role}`;
}

function instructionText(executor: string | null, instruction: string): string {
  return `tells ${executor ?? "the executor"}: “${instruction}”`;
}

function callText(tool: string, args: JsonObject): string {
  return `${tool}(${argumentsText(args)})`;
}

function argumentsText(args: JsonObject): string {
  return Object.entries(args)
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}`)
    .join(", ");
}
