import { createRequire } from "node:module";

const { version } = createRequire(import.meta.url)("../../package.json") as { version: string };

/** How the gateway introduces itself, to agents and to backing servers. */
export const IDENTITY = { name: "gateway", version };
