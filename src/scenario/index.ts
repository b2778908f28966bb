export { loadExpectations } from "./expectations-file.js";
export { loadScenario } from "./load.js";
export { loadTools } from "./modules.js";
export { type Preview, type PreviewOptions, previewScenario } from "./preview.js";
export { runScenario } from "./run.js";
export type * from "./types.js";
