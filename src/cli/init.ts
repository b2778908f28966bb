import { lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Command } from "commander";
import { InputError, messageOf } from "../time/errors.js";
import { print, safe } from "./terminal.js";

const DOCS = fileURLToPath(new URL("../../docs", import.meta.url));
const FILES = ["scenario.yaml", "tools.mjs", "agent.mjs"];

export function defineInit(program: Command): void {
  program
    .command("init")
    .description("write a starter scenario, with its tools and its agent")
    .argument("[dir]", "the folder to write in", ".")
    .action(init);
}

function init(folder: string): void {
  try {
    writeStarter(folder);
  } catch (error) {
    throw new InputError(`cannot write the starter in ${folder}: ${messageOf(error)}`);
  }
  print(safe(`Wrote ${FILES.map((name) => join(folder, name)).join(", ")}.`));
  print(safe(`Next: tickless run ${join(folder, "scenario.yaml")}`));
}

function writeStarter(folder: string): void {
  mkdirSync(folder, { recursive: true });
  const taken = FILES.filter((name) => lstatSync(join(folder, name), { throwIfNoEntry: false }));
  if (taken.length > 0) throw new Error(`it has ${taken.join(", ")} already, and nothing is overwritten`);
  // The scenario's first line points editors at the schema, wherever the package is installed.
  const docs = relative(folder, DOCS).replaceAll(sep, "/") || ".";
  for (const name of FILES) {
    const text = readFileSync(join(DOCS, "examples/starter", name), "utf8");
    writeFileSync(
      join(folder, name),
      text.replace("$schema=../..", () => `$schema=${docs}`),
      { flag: "wx" },
    );
  }
}
