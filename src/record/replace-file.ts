import { renameSync, rmSync, writeFileSync } from "node:fs";

/** Writes a file whole or not at all, so that a kill or a full disk leaves what it held before. */
export function replaceFile(path: string, text: string): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, text);
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
