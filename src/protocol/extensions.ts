import { clock, getTime } from "./clock.js";
import { type Extension, type ServedToAgents, URIS } from "./method.js";
import { notifications } from "./notifications.js";
import { step, stepForAgents } from "./step.js";
import { triggers } from "./triggers.js";
import { disableTool, enableTool, snapshot, state, trajectory } from "./world.js";

/** All that whoever runs the simulation may do. */
export const CONTROL_EXTENSIONS: readonly Extension[] = [
  clock,
  triggers,
  notifications,
  step,
  trajectory,
  disableTool,
  enableTool,
  state,
  snapshot,
];

/** All that an agent under test may do. */
export const AGENT_EXTENSIONS: readonly Extension<ServedToAgents>[] = [
  { uri: URIS.clock, description: "The current time.", methods: { get_time: getTime } },
  stepForAgents,
];
