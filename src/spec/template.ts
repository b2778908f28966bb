import type { Json, Path, Placeholder, Template } from "../kernel/index.js";
import { InputError, quote } from "../time/index.js";
import { within } from "./parse.js";
import { ANCHOR_PARTS, FIRE_PARTS, readsFacts, tryPath } from "./path.js";

/** What placeholders may read at one place in a trigger. */
export interface TemplateRules {
  /** `${args...}` and `${result...}`. */
  readonly call: boolean;
  readonly anchor: boolean;
  /** How many actions of its own fire have a result by now, or null if there is no fire. */
  readonly results: number | null;
  /** What a check's earlier steps have named. */
  readonly bound?: ReadonlySet<string>;
}

/** The path that a placeholder reads, or null for a bare word that nothing binds. */
function resolve(source: string, path: Path, optional: boolean, rules: TemplateRules): Path | null {
  const [root, part, index] = path;
  const refuse = (reason: string): never => {
    throw new InputError(`${quote(source)} ${reason}`);
  };
  if (path.length === 1 && typeof root === "string" && rules.bound?.has(root)) return ["bound", root];
  if (root === "args" || root === "result") {
    return rules.call ? path : refuse("reads a call, so it is allowed only in the actions of an action trigger");
  }
  if (path.length === 1 && typeof root === "string" && !optional) return null;
  if (root === "anchor" && readsFacts(path, ANCHOR_PARTS)) {
    return rules.anchor ? path : refuse("reads the anchor's fire, so it needs `each: true`");
  }
  if (root !== "fire" || !readsFacts(path, FIRE_PARTS)) {
    return refuse(
      "names nothing; expected args, result, fire.number, fire.results or one of anchor's, and then a path",
    );
  }
  if (rules.results === null) return refuse("reads a fire, and there is none here");
  if (part === "results" && typeof index === "number" && index >= rules.results) {
    return refuse("reads the result of an action that has not run by then");
  }
  return path;
}

function compileText(text: string, rules: TemplateRules): Template {
  const parts: (string | Placeholder)[] = [];
  let copiedTo = 0;
  for (let start = text.indexOf("${"); start !== -1; start = text.indexOf("${", start + 2)) {
    const end = text.indexOf("}", start) + 1;
    const source = end === 0 ? text.slice(start) : text.slice(start, end);
    const optional = source.endsWith("?}");
    const written = end === 0 ? null : tryPath(source.slice(2, optional ? -2 : -1));
    if (written === null) throw new InputError(`expected a placeholder such as "\${args.to}", got ${quote(source)}`);
    const path = resolve(source, written, optional, rules);
    if (path === null) continue;
    if (start > copiedTo) parts.push(text.slice(copiedTo, start));
    parts.push({ kind: "placeholder", path, optional, source });
    copiedTo = end;
  }
  if (parts.length === 0) return { kind: "literal", value: text };
  if (copiedTo < text.length) parts.push(text.slice(copiedTo));
  return parts.length === 1 ? (parts[0] as Placeholder) : { kind: "text", parts };
}

function hasPlaceholder(value: Json): boolean {
  if (typeof value === "string") return value.includes("${");
  return typeof value === "object" && value !== null && Object.values(value).some(hasPlaceholder);
}

export function compileTemplate(value: Json, rules: TemplateRules): Template {
  if (!hasPlaceholder(value)) return { kind: "literal", value };
  if (typeof value === "string") return compileText(value, rules);
  const part = (key: string | number, item: Json): Template => within([key], () => compileTemplate(item, rules));
  if (Array.isArray(value)) return { kind: "list", items: value.map((item, index) => part(index, item)) };
  return { kind: "object", entries: Object.entries(value as object).map(([key, item]) => [key, part(key, item)]) };
}
