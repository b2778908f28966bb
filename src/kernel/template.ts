import { asText, copyJson, type Json, type JsonObject, setKey } from "./json.js";
import { type Path, readPath, type Scope } from "./path.js";

export interface Placeholder {
  readonly kind: "placeholder";
  readonly path: Path;
  readonly optional: boolean;
  /** As it was written, for messages. */
  readonly source: string;
}

export type Template =
  | Placeholder
  | { readonly kind: "literal"; readonly value: Json }
  | { readonly kind: "text"; readonly parts: readonly (string | Placeholder)[] }
  | { readonly kind: "list"; readonly items: readonly Template[] }
  | { readonly kind: "object"; readonly entries: readonly (readonly [string, Template])[] };

export class MissingValue extends Error {}

function lookUp(placeholder: Placeholder, scope: Scope): Json | undefined {
  const value = readPath(scope, placeholder.path);
  if (value === undefined && !placeholder.optional) throw new MissingValue(`${placeholder.source} has no value`);
  return value;
}

/** A fresh value that its receiver may change. Undefined means that an optional placeholder has dropped out. */
export function render(template: Template, scope: Scope): Json | undefined {
  switch (template.kind) {
    case "literal":
      return copyJson(template.value);
    case "placeholder": {
      const value = lookUp(template, scope);
      return value === undefined ? undefined : copyJson(value);
    }
    case "text": {
      let text = "";
      for (const part of template.parts) {
        const value = typeof part === "string" ? part : lookUp(part, scope);
        if (value !== undefined) text += asText(value);
      }
      return text;
    }
    case "list":
      return template.items.map((item) => render(item, scope)).filter((value) => value !== undefined);
    case "object": {
      const result: JsonObject = {};
      for (const [key, item] of template.entries) {
        const value = render(item, scope);
        if (value !== undefined) setKey(result, key, value);
      }
      return result;
    }
  }
}
