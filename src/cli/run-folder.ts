import { mkdirSync } from "node:fs";
import { join, parse } from "node:path";
import { InputError, messageOf } from "../time/index.js";

const RUNS = "runs";

/** Makes a new folder under `runs/`, named for the real time and the scenario. Two runs at once get one each. */
export function newRunFolder(scenarioFile: string): string {
  const stamp = new Date().toISOString().slice(0, 19).replaceAll(":", "").replace("T", "-");
  const base = join(RUNS, `${stamp}-${parse(scenarioFile).name.replace(/[^\p{L}\p{N}_-]+/gu, "-")}`);
  try {
    mkdirSync(RUNS, { recursive: true });
    for (let attempt = 1; ; attempt++) {
      const folder = attempt === 1 ? base : `${base}-${attempt}`;
      if (claim(folder)) return folder;
    }
  } catch (error) {
    throw new InputError(`cannot make a folder for the run: ${messageOf(error)}. Name one with --out`);
  }
}

function claim(folder: string): boolean {
  try {
    mkdirSync(folder);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw error;
  }
}
