export { A2aClient } from "./client.js";
export { a2aExecutor } from "./executor.js";
export { type FileContent, lastText, type Part, partSchema, textPart } from "./parts.js";
export { A2aError, type A2aFailure, type A2aReply, type FinalState, type SendOptions } from "./types.js";
