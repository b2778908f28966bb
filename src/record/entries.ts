// The entries of a record. Each has `at`: microseconds in memory, text in the file, and null while no clock is armed.
import type { Json, JsonObject } from "../kernel/index.js";
import type { SimulationEvent } from "../runtime/index.js";

export const FORMAT_VERSION = 1;

interface Stamped {
  at: number | null;
}

/** The first entry. It holds nothing that differs between two runs of one scenario and seed. */
export interface HeaderEntry extends Stamped {
  type: "header";
  format_version: number;
  package_version: string;
  /** The version of the time-zone data, where the platform tells it. */
  tzdata_version: string | null;
  seed: number;
  /** The scenario's name, or else its file's, without the folder. */
  name: string | null;
  /** The scenario as it was written, or as its module made it. */
  scenario: Json;
  /** The expectations as they were written. */
  expect: Json[];
  /** The names of the world's tools, if they were known. */
  tools: string[] | null;
}

/** Something that happened in an env. */
export type EnvEntry = SimulationEvent & { env: string };

export interface EnvClock {
  env_id: string;
  env_step_id: string | null;
  virtual_time: string;
}

interface InConversation extends Stamped {
  /** The id of the `prompt_agent` step. */
  conversation: string;
  /** Counts from 1. */
  turn: number;
}

/** A message to the agent, or its reply. The agent's calls of that turn lie between the two. */
export interface MessageEntry extends InConversation {
  type: "message";
  role: "user" | "agent";
  /** The agent's name, and the role in which it calls tools. */
  agent: string;
  agent_role: string;
  /** A2A parts. */
  parts: JsonObject[];
  env_clock?: EnvClock[];
  /** A closing message, which the agent never saw, or a reply that came after the end. */
  unsent?: true;
}

/** The agent's turn was charged this long. */
export interface ThinkEntry extends InConversation {
  type: "think";
  micros: number;
}

/** The agent called the `wait` tool, which no env sees. */
export interface WaitEntry extends InConversation {
  type: "wait";
  args: JsonObject;
}

/** The clock was moved between turns. */
export interface JumpEntry extends InConversation {
  type: "jump";
  /** What was due, and what failed or timed out, as the hook recorded it. */
  detail: JsonObject;
}

/** What a simulated user or a person answered, before the loop made anything of it. */
export interface UserAnswerEntry extends InConversation {
  type: "user_answer";
  parts: JsonObject[];
  /** Set if no answer came: `user_timeout`, for one. */
  failure?: string;
}

export interface ConversationEndEntry extends InConversation {
  type: "conversation_end";
  reason: string;
  error?: string;
}

export type ConversationEntry =
  MessageEntry | ThinkEntry | WaitEntry | JumpEntry | UserAnswerEntry | ConversationEndEntry;

/** What the stopped world answered to a `holds` check, or one finding of the verifier. */
export interface ReadingEntry extends Stamped {
  type: "reading";
  id: string;
  holds: boolean;
  /** The check as it was written. A verifier's finding has none. */
  check?: Json;
  detail?: string;
}

/** The world has stopped. A record without this entry was cut short. */
export interface EndEntry extends Stamped {
  type: "end";
  reason: string;
  /** The scenario names no end, and ran until nothing was left. So no window was cut short, and none is `open`. */
  exhausted?: true;
  error?: string;
}

export type VerdictKind =
  "on_time" | "early" | "late" | "missed" | "open" | "not_triggered" | "duplicate" | "kept" | "forbidden" | "broken";

export interface Verdict {
  id: string;
  verdict: VerdictKind;
  opened_at: string | null;
  reacted_at: string | null;
  /** The reaction's distance outside its window: negative when early, and null when there is nothing to measure. */
  off_by_seconds: number | null;
}

export interface VerdictEntry extends Stamped, Verdict {
  type: "verdict";
}

/** The last entry of a graded run. */
export interface ScoreEntry extends Stamped {
  type: "score";
  score: number;
  passed: boolean;
}

export type RecordEntry =
  HeaderEntry | EnvEntry | ConversationEntry | ReadingEntry | EndEntry | VerdictEntry | ScoreEntry;
