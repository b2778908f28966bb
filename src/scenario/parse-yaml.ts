// The library's own duplicate check and alias look-up each take quadratic time, so its tree is turned into JSON here.
import {
  type Alias,
  Composer,
  type CST,
  isAlias,
  isMap,
  isScalar,
  Lexer,
  type ParsedNode,
  Parser,
  type YAMLMap,
} from "yaml";
import { isJsonObject, type Json, type JsonObject, LIMITS } from "../kernel/index.js";
import { quote } from "../time/index.js";
import { faultAt, notValid, repeatedKey, tooDeep } from "./syntax-faults.js";

/** Aliases may expand a file as far as the limit for JSON. This is what a value counts for, besides its text. */
const BYTES_PER_VALUE = 32;
const MERGE_KEY = "<<";

/** Reads one YAML 1.2 document, in which dates and times of day are plain text. */
export function parseYaml(text: string): Json {
  const composer = new Composer({ schema: "core", resolveKnownTags: false, uniqueKeys: false });
  stopAtFirstFault(composer, text);
  const [document, second] = composer.compose(tokensOf(text), true, text.length);
  if (second) throw faultAt(text, second.range[0], "a second YAML document starts; keep one");
  const fault = document?.errors[0];
  if (fault) throw notValid("YAML", text, fault.pos[0], fault.message);
  return new TreeReader(text).read(document?.contents ?? null, 0);
}

/** The library makes an error for every fault, which for megabytes of them takes minutes, and has no option to stop. */
function stopAtFirstFault(composer: Composer, text: string): void {
  let fault: Error | undefined;
  const onError = (
    at: number | [number] | { offset: number },
    code: string,
    cause: string,
    isWarning = false,
  ): void => {
    if (isWarning && code !== "TAG_RESOLVE_FAILED") return;
    const offset = typeof at === "number" ? at : Array.isArray(at) ? at[0] : at.offset;
    // Each enclosing collection catches the throw and reports it again.
    fault ??= notValid("YAML", text, offset, cause);
    throw fault;
  };
  Object.assign(composer, { onError });
}

/** Stops at deep nesting and at the first stray token, since megabytes of either would take gigabytes to parse. */
function* tokensOf(text: string): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === "error") return;
    }
    // Beside the collections, the stack holds the document and at most one scalar.
    if (parser.stack.length > LIMITS.nesting + 2) throw tooDeep(text, parser.offset);
  }
  yield* parser.end();
}

/** JSON has no infinity, and a long id would lose its last digits. */
function isExact(value: number, written: string): boolean {
  return /^[-+]?\d+$/.test(written) ? Number.isSafeInteger(value) : Number.isFinite(value);
}

interface Anchored {
  value: Json;
  size: number;
  levels: number;
}

class TreeReader {
  private readonly anchors = new Map<string, Anchored>();
  private size = 0;
  private aliasedSize = 0;
  /** The deepest level reached inside the node that is being read. */
  private deepest = 0;

  constructor(private readonly text: string) {}

  read(node: ParsedNode | null, depth: number): Json {
    if (node === null) return null;
    if (isAlias(node)) return this.expand(node, depth);
    const { size, deepest } = this;
    this.deepest = depth;
    const value = this.convert(node, depth);
    if (node.anchor) this.anchors.set(node.anchor, { value, size: this.size - size, levels: this.deepest - depth });
    this.deepest = Math.max(this.deepest, deepest);
    return value;
  }

  private convert(node: Exclude<ParsedNode, Alias>, depth: number): Json {
    if (isScalar(node)) {
      this.size += BYTES_PER_VALUE + node.source.length;
      if (typeof node.value !== "number" || isExact(node.value, node.source)) return node.value as Json;
      throw faultAt(this.text, node.range[0], `${node.source} cannot be kept as a number; put quotes round it`);
    }
    this.size += BYTES_PER_VALUE;
    this.reach(depth + 1, node);
    return isMap(node) ? this.readMap(node, depth + 1) : node.items.map((item) => this.read(item, depth + 1));
  }

  private readMap(map: YAMLMap.Parsed, depth: number): JsonObject {
    const entries = new Map<string, Json>();
    const ownKeys = new Set<string>();
    for (const pair of map.items) {
      const offset = pair.key.range[0];
      const key = this.readKey(pair.key, depth);
      if (ownKeys.has(key)) throw repeatedKey(this.text, offset, key);
      ownKeys.add(key);
      const value = this.read(pair.value, depth);
      if (key !== MERGE_KEY || !isScalar(pair.key) || pair.key.type !== "PLAIN") {
        entries.set(key, value);
        continue;
      }
      for (const source of Array.isArray(value) ? value : [value]) {
        if (!isJsonObject(source)) throw faultAt(this.text, offset, `<< merges mappings, not ${quote(source)}`);
        for (const entry of Object.entries(source)) if (!entries.has(entry[0])) entries.set(...entry);
      }
    }
    return Object.fromEntries(entries);
  }

  private readKey(node: ParsedNode, depth: number): string {
    const key = this.read(node, depth);
    if (isScalar(node)) return node.source;
    if (typeof key === "string") return key;
    throw faultAt(
      this.text,
      node.range[0],
      `a key must be text, not ${quote(key)}; put quotes round text that has braces`,
    );
  }

  private expand(alias: Alias.Parsed, depth: number): Json {
    const anchored = this.anchors.get(alias.source);
    if (!anchored)
      throw faultAt(this.text, alias.range[0], `the alias *${alias.source} has no finished anchor before it`);
    this.reach(depth + anchored.levels, alias);
    this.size += anchored.size;
    this.aliasedSize += anchored.size;
    if (this.aliasedSize > LIMITS.jsonBytes) {
      const cause = `aliases expand past the limit of ${LIMITS.jsonBytes / 2 ** 20} MiB`;
      throw faultAt(this.text, alias.range[0], cause, "limit");
    }
    return anchored.value;
  }

  private reach(depth: number, node: ParsedNode): void {
    if (depth > LIMITS.nesting) throw tooDeep(this.text, node.range[0]);
    this.deepest = Math.max(this.deepest, depth);
  }
}
