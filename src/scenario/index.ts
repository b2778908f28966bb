export { Episode, type EpisodeEnd, type EpisodeOptions, type EpisodeTurn } from "./episode.js";
export { loadExpectations } from "./expectations-file.js";
export { scenarioJsonSchema } from "./json-schema.js";
export { loadScenario } from "./load.js";
export { loadTools } from "./modules.js";
export type { Verifier, VerifierInput } from "./plan.js";
export { type Preview, type PreviewOptions, previewScenario } from "./preview.js";
export { runScenario } from "./run.js";
export type * from "./types.js";
