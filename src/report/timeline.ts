// What the page's script is given to draw. The browser's bundle includes this file, so it imports nothing.

/** A colour of the theme, by its CSS variable. */
export type Tone = "muted" | "world" | "agent" | "good" | "warn" | "bad" | "extra";

interface Look {
  name: string;
  tone: Tone;
  /** An SVG path around the origin. A kind that has none is drawn as a bar. */
  symbol?: string;
  /** Pixels below the middle of its track, so that a message and its reply both show at one instant. */
  drop?: number;
  /** Counts against the score. */
  isFault?: true;
}

const DOT = "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0";
const DIAMOND = "M0-5 5 0 0 5-5 0Z";
const CROSS = "M-3-5 0-2 3-5 5-3 2 0 5 3 3 5 0 2-3 5-5 3-2 0-5-3Z";

const looks = {
  wait: { name: "Waiting", tone: "world" },
  think: { name: "Thinking", tone: "agent" },
  cancelled: { name: "Cancelled", tone: "muted", symbol: "M-4-4h8v8h-8ZM-2.5-2.5v5h5v-5Z" },
  fired: { name: "Fired", tone: "world", symbol: DOT },
  failed: { name: "Failed", tone: "bad", symbol: CROSS },
  message: { name: "Message", tone: "muted", symbol: "M-5-3.5h10l-5 7Z", drop: -4 },
  reply: { name: "Reply", tone: "agent", symbol: "M-5 3.5h10l-5-7Z", drop: 4 },
  call: { name: "Tool call", tone: "agent", symbol: DIAMOND },
  call_error: { name: "Failed call", tone: "bad", symbol: DIAMOND },
  not_triggered: { name: "not triggered", tone: "muted" },
  open: { name: "open", tone: "muted" },
  on_time: { name: "on time", tone: "good" },
  kept: { name: "kept", tone: "good" },
  duplicate: { name: "duplicate", tone: "extra", isFault: true },
  early: { name: "early", tone: "warn", isFault: true },
  late: { name: "late", tone: "warn", isFault: true },
  missed: { name: "missed", tone: "bad", isFault: true },
  forbidden: { name: "forbidden", tone: "bad", isFault: true },
  broken: { name: "broken", tone: "bad", isFault: true },
} satisfies Record<string, Look>;

export type Kind = keyof typeof looks;

/** In painting order, so that a fault is never hidden under a success. */
export const LOOKS: Record<Kind, Look> = looks;

/** The instants of a graded window. */
export interface Bounds {
  openedAt: number | null;
  notBefore: number;
  closesAt: number;
  reactedAt: number | null;
  offByMicros: number;
}

/** One thing on a lane. Instants are microseconds since the epoch, and a point has `from` equal to `to`. */
export interface Item {
  kind: Kind;
  from: number;
  to: number;
  /** Its line within the lane, from 0. */
  track: number;
  label: string;
  /** Where its entries are in the record. */
  entries: number[];
  /** What the conversation shows of it. */
  text?: string;
  bounds?: Bounds;
}

export type Group = "Agents" | "Expectations" | "Triggers" | "Other callers";

export interface Lane {
  group: Group;
  name: string;
  /** Sorted by `from`. */
  items: Item[];
  /** Indexes into `Timeline.closedHours`. */
  hours: number[];
}

export interface Timeline {
  start: number;
  end: number;
  timeZone: string;
  lanes: Lane[];
  /** For each calendar, the spans in which it is closed. */
  closedHours: [from: number, to: number][][];
  /** The record, in gzipped base64 chunks of JSON, which the page unpacks only to show details. */
  chunks: string[];
}

export const ENTRIES_PER_CHUNK = 2000;
