export { checkExpectations, type KnownWorld } from "./check.js";
export { compileExpectations, type Expectation, type Expectations } from "./expectations.js";
export { grade, gradeEntries } from "./grade.js";
export { type CheckWorld, lacksReadings, readFindings, readHolds } from "./readings.js";
export { previewRemarks, type Waking } from "./remarks.js";
export { expectationSchema } from "./schema.js";
export type { Grade, WindowBounds } from "./types.js";
