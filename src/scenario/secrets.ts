// A run's folder gets shared, and the way to a server or an agent often holds a key.
import { resolve } from "node:path";
import { looksSecret } from "../agent/index.js";
import { isJsonObject, type Json } from "../kernel/index.js";
import type { Assignments, LoadOptions } from "./types.js";

const HIDDEN = "(not recorded)";
const CONNECTION_KEYS = new Set(["mcp", "command"]);
const CONNECTION_TEXT = /^(https?:|cmd:|openai:.*@)/i;
/** What happens in the world is recorded anyway. */
const CONTENT_KEYS = new Set(["triggers", "agent_triggers", "expect", "prompt", "system_prompt", "parts"]);
const CREDENTIAL = /\/\/[^/\s]*@|(token|secret|key|password)["']?[= ](?!["']?\$\{)/i;

/** A scenario as the record's header shows it. */
export function withoutConnections(value: Json): Json {
  if (typeof value === "string") return CONNECTION_TEXT.test(value) ? HIDDEN : value;
  if (Array.isArray(value)) return value.map(withoutConnections);
  if (!isJsonObject(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => {
    if (CONTENT_KEYS.has(key)) return [key, item];
    return [key, CONNECTION_KEYS.has(key) || looksSecret(key, item) ? HIDDEN : withoutConnections(item)];
  });
  return Object.fromEntries(entries);
}

/** The flags that a replay needs. It needs no agent, and must do without a server whose flag holds a key. */
export function storableOptions({ agent: _agent, mcp, gateway, cwd = ".", ...rest }: LoadOptions): LoadOptions {
  const harmless = (values: Assignments = []): string[] => [values].flat().filter((value) => !CREDENTIAL.test(value));
  return { ...rest, mcp: harmless(mcp), gateway: harmless(gateway), cwd: resolve(cwd) };
}
