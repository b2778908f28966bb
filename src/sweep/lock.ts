import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { isDiskFull } from "../record/file.js";
import { InputError, messageOf } from "../time/errors.js";

/** In a container a process may get the id of the one that was killed, so our own id in a file proves nothing. */
const heldHere = new Set<string>();

function isAlive(pid: number): boolean {
  try {
    return pid > 0 && pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** A folder that cannot be written was badly chosen, unless its disk is full. */
export function folderFault(what: string, error: unknown): Error {
  const message = `${what}: ${messageOf(error)}`;
  return isDiskFull(error) ? new Error(message) : new InputError(message);
}

/** Two sweeps in one folder would each do, and write, every run. It returns the function that unlocks. */
export function lockFolder(folder: string): () => void {
  const path = resolve(folder, "sweep.lock");
  if (existsSync(path)) {
    const pid = Number(readFileSync(path, "utf8"));
    if (heldHere.has(path) || isAlive(pid)) {
      throw new InputError(`process ${pid} is sweeping into ${folder}. If it is not, delete ${path}`, "conflict");
    }
    rmSync(path);
  }
  try {
    writeFileSync(path, String(process.pid), { flag: "wx" });
  } catch (error) {
    throw folderFault(`cannot lock ${folder}`, error);
  }
  heldHere.add(path);
  return () => {
    heldHere.delete(path);
    rmSync(path, { force: true });
  };
}
