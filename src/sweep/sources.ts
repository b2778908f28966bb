import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { digestOf, isFile, portablePath } from "./naming.js";

const MODULE = /\.[cm]?[jt]s$/;
const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*["'`](\.\.?\/[^"'`\n]+)["'`]/g;
const DATA_READ = /\breadFile(?:Sync)?\s*\(\s*new URL\s*\(\s*["'`]([^"'`\n]+\.(?:json|csv|tsv|ya?ml))["'`]/g;

/** The files that a module's text names. Packages are left out, as is any path that is put together at run time. */
function filesNamedIn(path: string, text: string): string[] {
  if (!MODULE.test(path)) return [];
  return [...text.matchAll(RELATIVE_IMPORT), ...text.matchAll(DATA_READ)].flatMap(([, name = ""]) => {
    const named = resolve(dirname(path), name);
    // `require` takes a name without its ending.
    return [named, `${named}.js`, `${named}.json`, `${named}/index.js`].find(isFile) ?? [];
  });
}

/** A digest of each of these files and of all that they import, by its path from `folder`. */
export function digestSources(folder: string, roots: readonly string[]): Record<string, string> {
  const digests: [string, string][] = [];
  const paths = new Set(roots);
  for (const path of paths) {
    // A copy that git checked out on Windows is the same file.
    const text = readFileSync(path, "utf8").replace(/^\uFEFF|\r(?=\n)/g, "");
    digests.push([portablePath(folder, path), digestOf(text)]);
    for (const named of filesNamedIn(path, text)) paths.add(named);
  }
  return Object.fromEntries(digests.sort(([a], [b]) => (a < b ? -1 : 1)));
}
