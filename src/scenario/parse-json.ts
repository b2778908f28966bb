import { type Json, LIMITS } from "../kernel/index.js";
import { InputError, messageOf } from "../time/index.js";
import { notValid, repeatedKey, tooDeep } from "./syntax-faults.js";

/** `JSON.parse`, but it refuses deep nesting, and a key given twice, of which one would be lost in silence. */
export function parseJson(text: string): Json {
  checkKeysAndDepth(text);
  try {
    return JSON.parse(text);
  } catch (error) {
    const [, cause = "", offset] = /^(.*?)(?: in JSON)? at position (\d+)/s.exec(messageOf(error)) ?? [];
    if (offset === undefined) throw new InputError(`it is not valid JSON: ${messageOf(error).replace(/\s+/g, " ")}`);
    throw notValid("JSON", text, Number(offset), cause);
  }
}

/** Leaves every other fault of syntax to `JSON.parse`. */
function checkKeysAndDepth(text: string): void {
  const keysByLevel: Set<string>[] = [];
  let stringStart = 0;
  let stringEnd = 0;
  for (let offset = 0; offset < text.length; offset++) {
    const character = text[offset];
    if (character === '"') {
      stringStart = offset;
      for (offset++; offset < text.length && text[offset] !== '"'; offset++) if (text[offset] === "\\") offset++;
      stringEnd = offset;
    } else if (character === "{" || character === "[") {
      if (keysByLevel.push(new Set()) > LIMITS.nesting) throw tooDeep(text, offset);
    } else if (character === "}" || character === "]") {
      keysByLevel.pop();
    } else if (character === ":" && stringEnd > stringStart) {
      const key = text.slice(stringStart + 1, stringEnd);
      if (keysByLevel.at(-1)?.has(key)) throw repeatedKey(text, stringStart, key);
      keysByLevel.at(-1)?.add(key);
      stringEnd = stringStart;
    }
  }
}
