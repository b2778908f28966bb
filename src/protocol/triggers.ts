import { z } from "zod";
import { idsSchema, registrationSchema } from "../spec/index.js";
import { seqSchema } from "./journal.js";
import { checked, type Extension, type Method, URIS } from "./method.js";

/** The firing log as server-sent events. */
export const streamEvents = {
  verb: "GET",
  endpoint: "/triggers/events",
  request: z.object({ after: seqSchema.optional() }),
} satisfies Method;

export const triggers: Extension = {
  uri: URIS.triggers,
  description: "Triggers that act on the world at a time, after a tool call, or when a check holds.",
  features: [
    "named_executors",
    "provoking_roles",
    "action_delay",
    "executor_hours",
    "executor_hours_time_zone",
    "unless",
    "next_event_at",
    "notify",
    "event_stream",
  ],
  methods: {
    register: {
      verb: "POST",
      endpoint: "/triggers/register",
      request: registrationSchema,
      handle: ({ sim }, body) => ({ ok: true, ...sim.register(body), all: sim.triggerIds() }),
    },
    remove: {
      verb: "POST",
      endpoint: "/triggers/remove",
      ...checked(z.strictObject({ ids: idsSchema }), ({ sim }, { ids }) => ({
        ok: true,
        ...sim.remove(ids),
      })),
    },
    clear: {
      verb: "POST",
      endpoint: "/triggers/clear",
      handle({ sim }) {
        sim.clearTriggers();
        return { ok: true };
      },
    },
    state: {
      verb: "GET",
      endpoint: "/triggers/state",
      handle: ({ sim, wallTimes }) => wallTimes?.addTo(sim.state()) ?? sim.state(),
    },
    event_stream: streamEvents,
  },
};
