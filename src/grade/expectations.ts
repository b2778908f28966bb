import {
  CallIndex,
  type Check,
  type Condition,
  copyJson,
  type Json,
  type JsonObject,
  type Span,
} from "../kernel/index.js";
import { anchoredWhereSchema, parseWith } from "../spec/index.js";
import { InputError, type Moment, quote } from "../time/index.js";
import { getOrAdd } from "./maps.js";
import { type ExpectationFields, expectationSchema } from "./schema.js";
import { Watch } from "./watch.js";

/** An expectation with windows: of a reaction, or (`never`) of none. */
export interface Timed {
  kind: "reaction" | "never";
  id: string;
  watch: Watch;
  after: string | null;
  onlyIf: readonly Condition[];
  notBefore: Moment | null;
  within: Span | null;
  /** Infinity if not given. */
  by: number;
  allowRepeats: boolean;
}

export interface Holds {
  kind: "holds";
  id: string;
  check: Check;
  /** The check as it was written, by which a record knows it. */
  source: JsonObject;
}

export type Expectation = Timed | Holds;

/** Compiled once, and good for any number of runs. */
export interface Expectations {
  readonly source: Json[];
  readonly byId: ReadonlyMap<string, Expectation>;
  /** Every name that an `after` gives. */
  readonly anchors: ReadonlySet<string>;
  readonly calls: CallIndex<Watch>;
  readonly replies: Watch[];
}

const SUBJECTS = ["call", "reply", "never", "holds"] as const;
const WINDOW_KEYS = ["after", "only_if", "not_before", "within", "by", "allow_repeats"] as const;

export function refusal(id: string, reason: string): InputError {
  return new InputError(`expectation ${quote(id)}: ${reason}`);
}

/** Compiles the `expect` list of a scenario. */
export function compileExpectations(list: unknown): Expectations {
  if (!Array.isArray(list)) throw new InputError(`expect should be a list of expectations, not ${quote(list)}`);
  const source = copyJson(list) as Json[];
  const byId = new Map<string, Expectation>();
  const anchors = new Set<string>();
  // Expectations that look for the same thing share a watch, so that a call is tested and kept once for them all.
  const watches = new Map<string, Watch>();
  for (const [index, item] of source.entries()) {
    const written = item as JsonObject;
    const subject = typeof written?.id === "string" ? `expectation ${quote(written.id)}` : `expect[${index}]`;
    const expectation = compileOne(parseWith(expectationSchema, item, subject), written, watches);
    if (byId.has(expectation.id)) throw refusal(expectation.id, "another expectation has this id");
    byId.set(expectation.id, expectation);
    if (expectation.kind !== "holds" && expectation.after !== null) anchors.add(expectation.after);
  }

  const calls = new CallIndex<Watch>();
  const replies: Watch[] = [];
  for (const watch of watches.values()) {
    if (watch.tool === null) replies.push(watch);
    else calls.add(watch.tool, watch.fixed, watch);
  }
  return { source, byId, anchors, calls, replies };
}

function compileOne(fields: ExpectationFields, written: JsonObject, watches: Map<string, Watch>): Expectation {
  const { id, holds, after = null } = fields;
  const subjects = SUBJECTS.filter((key) => fields[key] !== undefined);
  if (subjects.length !== 1) {
    throw refusal(
      id,
      `it needs exactly one of call, reply, never and holds, but has ${subjects.join(" and ") || "none"}`,
    );
  }
  if (holds) {
    const stray = WINDOW_KEYS.find((key) => fields[key] !== undefined);
    if (stray) throw refusal(id, `holds is read once, at the end, so it takes no ${stray}`);
    return { kind: "holds", id, check: holds, source: written.holds as JsonObject };
  }

  const watchKey = JSON.stringify([written.call ?? written.never, written.reply]);
  const watch = getOrAdd(watches, watchKey, () => watchOf(fields, written));
  if (fields.within !== undefined && fields.by !== undefined) throw refusal(id, "give within or by, not both");
  if (fields.never && fields.allow_repeats !== undefined) throw refusal(id, "never takes no allow_repeats");
  if (after === null && fields.only_if) throw refusal(id, "only_if tests an anchor, so it needs after");
  if (after === null && watch.anchored.length > 0)
    throw refusal(id, "a placeholder reads the anchor, so it needs after");
  if (watch.anchored.some(canDropOut)) {
    throw refusal(id, "an equals may not be one optional placeholder: pick the fires that have the value with only_if");
  }
  return {
    kind: fields.never ? "never" : "reaction",
    id,
    watch,
    after,
    onlyIf: fields.only_if ?? [],
    notBefore: fields.not_before ?? null,
    within: fields.within ?? null,
    by: fields.by ?? Infinity,
    allowRepeats: fields.allow_repeats ?? false,
  };
}

/** A window without the value would fit every call, and the matching needs each call to fit one kind of window. */
function canDropOut({ predicate }: Condition): boolean {
  return predicate.kind === "unbound" && predicate.template.kind === "placeholder" && predicate.template.optional;
}

function watchOf(fields: ExpectationFields, written: JsonObject): Watch {
  const call = fields.call ?? fields.never;
  if (call) return new Watch(call.tool, call.role ?? null, call.where ?? []);
  // A reply is matched as if it were a call with one argument, so that it may read the anchor too.
  const where = parseWith(anchoredWhereSchema, { reply: written.reply }, `expectation ${quote(fields.id)}`);
  return new Watch(null, null, where);
}
