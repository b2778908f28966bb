import { isJsonObject, type Json, type JsonObject } from "../kernel/index.js";

/** The part of a run's metadata that one step writes. */
export class StepMetadata {
  readonly run: JsonObject;
  private readonly stepId: string;

  constructor(run: JsonObject, stepId: string) {
    this.run = run;
    this.stepId = stepId;
  }

  set(section: string, value: Json, key = this.stepId): void {
    // A computed key in a literal is an own property, even if it is `__proto__`.
    this.run[section] = { ...(this.run[section] as JsonObject | undefined), [key]: value };
  }

  list(section: string): JsonObject[] {
    const steps = this.run[section];
    const list = isJsonObject(steps) ? steps[this.stepId] : undefined;
    return Array.isArray(list) ? (list as JsonObject[]) : [];
  }

  append(section: string, entry: JsonObject): void {
    const list = this.list(section);
    if (list.push(entry) === 1) this.set(section, list);
  }
}

const ALWAYS_SECRET = /secret|passw(or)?d|passphrase|credential|authorization|cookie|bearer|(^|_)(auth|jwt|pwd)$/;
/** With a number for a value these are counts, such as `max_tokens`. */
const SECRET_UNLESS_NUMBER = /tokens?($|_)|(_|api|access|private)keys?$|api_?key/;

export function looksSecret(key: string, value: Json): boolean {
  const words = key.replace(/(?<=[a-z0-9])(?=[A-Z])|[^A-Za-z0-9]+/g, "_").toLowerCase();
  return ALWAYS_SECRET.test(words) || (typeof value !== "number" && SECRET_UNLESS_NUMBER.test(words));
}

/** A frozen copy, less every key that looks like a secret's, at any depth. */
export function withoutSecrets<T extends Json>(value: T): T {
  if (Array.isArray(value)) return Object.freeze(value.map(withoutSecrets)) as T;
  if (!isJsonObject(value)) return value;
  const kept = Object.entries(value).filter(([key, item]) => !looksSecret(key, item));
  return Object.freeze(Object.fromEntries(kept.map(([key, item]) => [key, withoutSecrets(item)]))) as T;
}
