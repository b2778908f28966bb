import { z } from "zod";
import { type Part, partSchema, textPart } from "../a2a/index.js";
import { copyJson } from "../kernel/index.js";

export const partsSchema: z.ZodType<Part[]> = z.array(partSchema);

/** The text parts, one a line. */
export function textOf(parts: readonly Part[]): string {
  const [first] = parts;
  if (parts.length === 1 && first?.kind === "text") return first.text;
  return parts.flatMap((part) => (part.kind === "text" ? part.text : [])).join("\n");
}

export function toParts(message: string | Part[]): Part[] {
  return typeof message === "string" ? [textPart(message)] : message;
}

export function copyParts(parts: Part[]): Part[] {
  return copyJson(parts) as Part[];
}

export function isBlank(part: Part): boolean {
  return part.kind === "text" && part.text.trim() === "";
}
