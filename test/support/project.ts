import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { folderWith, outcomeOf, startTickless, tickless } from "./cli.js";

/** A temporary folder with these files, for tests that read it and run commands in it more than once. */
export function project(files = {}) {
  const folder = folderWith(files);
  const path = (name) => join(folder, name);
  const read = (name) => readFileSync(path(name), "utf8");
  const write = (name, text) => writeFileSync(path(name), text);

  /** The values in a file of JSON lines, up to its last whole line. */
  const lines = (name) => (existsSync(path(name)) ? read(name).split("\n").slice(0, -1).map(JSON.parse) : []);

  /** `output.stderr` grows as the command runs. */
  const start = (...args) => {
    const child = startTickless(folder, ...args);
    const output = { stderr: "" };
    child.stderr.on("data", (text) => {
      output.stderr += text;
    });
    return { child, output, ended: outcomeOf(child) };
  };

  return { folder, path, read, write, lines, start, run: (...args) => tickless(folder, ...args) };
}
