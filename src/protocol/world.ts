// The extensions with a method or two: role rules, the tools by server, the trajectory and snapshots.
import { z } from "zod";
import type { Simulation } from "../runtime/index.js";
import { nameSchema, toolListSchema } from "../spec/index.js";
import { checked, type Extension, type Method, URIS } from "./method.js";
import { describeTool } from "./step.js";

const ruleSchema = z.strictObject({ role: nameSchema, tools: toolListSchema });

function ruleExtension(name: "disable" | "enable", description: string): Extension {
  const write = checked(ruleSchema, ({ sim }, { role, tools }) => sim[`${name}Tools`](role, tools));
  return {
    uri: URIS[`${name}Tool`],
    description,
    methods: { [name]: { verb: "POST", endpoint: `/tools/${name}`, ...write } },
  };
}

export const disableTool = ruleExtension("disable", "Takes tools away from a role.");
export const enableTool = ruleExtension("enable", "Gives tools to a role.");

export const state: Extension = {
  uri: URIS.state,
  description: "Every tool by its server, and every role's rules.",
  methods: {
    get: {
      verb: "GET",
      endpoint: "/state",
      // A clash of names is refused at the start, so there is never one to report.
      handle: ({ sim }) => ({
        mcp_servers: toolsByServer(sim),
        changelog_id: null,
        roles: sim.roleRules(),
        tool_name_clashes: {},
      }),
    },
  },
};

export const getTrajectory: Method = { verb: "GET", endpoint: "/trajectory" };

export const trajectory: Extension = {
  uri: URIS.trajectory,
  description: "Every tool call and fire so far, as JSON Lines.",
  methods: { get: getTrajectory },
};

export const putSnapshot: Method = {
  verb: "PUT",
  endpoint: "/snapshot",
  request: z.looseObject({}),
  handle({ sim, version }, body) {
    sim.load(body);
    return { ok: true, ...sim.clockState(), version: version.read() };
  },
};

export const snapshot: Extension = {
  uri: URIS.snapshot,
  description: "Saves the whole state of a settled simulation, or replaces it with a saved one.",
  methods: { get: { verb: "GET", endpoint: "/snapshot", handle: ({ sim }) => sim.snapshot() }, put: putSnapshot },
};

function toolsByServer(sim: Simulation): object[] {
  const servers = new Map<string, object[]>();
  for (const tool of sim.allTools()) {
    const tools = servers.get(tool.server) ?? [];
    tools.push(describeTool(tool));
    servers.set(tool.server, tools);
  }
  return [...servers].map(([name, tools]) => ({ name, tools }));
}
