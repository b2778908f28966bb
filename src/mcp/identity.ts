import { PACKAGE_VERSION as version } from "../record/package-version.js";

/** How the gateway introduces itself, to agents and to backing servers. */
export const IDENTITY = { name: "gateway", version };
