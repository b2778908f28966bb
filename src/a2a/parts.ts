import { z } from "zod";
import type { JsonObject } from "../kernel/index.js";
import { jsonObjectSchema } from "../spec/index.js";

export type FileContent = ({ bytes: string } | { uri: string }) & { name?: string; mimeType?: string };

/** A piece of a message, in the shape of A2A 0.3 whichever version carried it. */
export type Part = (
  | { kind: "text"; text: string }
  | { kind: "file"; file: FileContent }
  | { kind: "data"; data: JsonObject }
) & { metadata?: JsonObject };

const metadata = jsonObjectSchema.optional();
const fileFields = { name: z.string().optional(), mimeType: z.string().optional() };

export const partSchema: z.ZodType<Part> = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("text"), text: z.string(), metadata }),
  z.object({
    kind: z.literal("file"),
    file: z.union([z.object({ bytes: z.base64(), ...fileFields }), z.object({ uri: z.string(), ...fileFields })]),
    metadata,
  }),
  z.object({ kind: z.literal("data"), data: jsonObjectSchema, metadata }),
]);

export function textPart(text: string): Part {
  return { kind: "text", text };
}

/** What a reply says: its last text part, or nothing. */
export function lastText(parts: readonly Part[]): string {
  return parts.findLast((part) => part.kind === "text")?.text ?? "";
}
