import { asText, isJsonObject, type Json, type JsonObject } from "../kernel/index.js";
import type { ToolResult } from "../runtime/index.js";

/** A tool's result as MCP and `/step` carry it. */
export type McpResult = { content: JsonObject[]; structuredContent?: JsonObject; isError: boolean };

export function toMcpResult({ isError, value, native }: Pick<ToolResult, "isError" | "value" | "native">): McpResult {
  if (native) return { content: [], ...native, isError };
  return { content: [{ type: "text", text: asText(value) }], isError };
}

/** The text that triggers read: that of the text blocks, or else the structured content. */
export function fromMcpResult({ content, structuredContent, isError }: JsonObject): { isError: boolean; text: string } {
  const texts = Array.isArray(content) ? content.flatMap(textOf) : [];
  const text = texts.length === 0 && structuredContent ? asText(structuredContent) : texts.join("\n");
  return { isError: isError === true, text };
}

function textOf(block: Json): string[] {
  return isJsonObject(block) && block.type === "text" && typeof block.text === "string" ? [block.text] : [];
}
