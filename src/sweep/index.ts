export { renderSummary } from "./summary-page.js";
export { sweep } from "./sweep.js";
export type * from "./types.js";
export { work } from "./worker.js";
