import { resolve } from "node:path";
import { compileExpectations, type Expectations } from "../grade/index.js";
import { isJsonObject } from "../kernel/index.js";
import { readDataFile } from "./read-file.js";
import { withPlace } from "./refusals.js";

/** Reads a list of expectations, or an object that has the list under `expect`, as a scenario does. */
export function loadExpectations(path: string, baseDir = "."): Promise<Expectations> {
  return withPlace(path, async () => {
    const data = await readDataFile(resolve(baseDir, path));
    return compileExpectations(isJsonObject(data) && data.expect !== undefined ? data.expect : data);
  });
}
