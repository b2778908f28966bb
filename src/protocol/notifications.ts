import { z } from "zod";
import { checkSettingsSchema, nameSchema, takeRequestSchema } from "../spec/index.js";
import { checked, type Extension, URIS } from "./method.js";

export const notifications: Extension = {
  uri: URIS.notifications,
  description: "Notifications that wait for an agent, and the checks that an agent schedules for itself.",
  methods: {
    config: {
      verb: "POST",
      endpoint: "/notifications/config",
      request: checkSettingsSchema,
      handle: ({ sim }, body) => sim.configureNotifications(body),
    },
    state: {
      verb: "GET",
      endpoint: "/notifications/state",
      ...checked(z.object({ to: nameSchema.optional() }), ({ sim }, { to }) => sim.notificationsState(to)),
    },
    take: {
      verb: "POST",
      endpoint: "/notifications/take",
      request: takeRequestSchema,
      handle: ({ sim }, body) => sim.takeNotifications(body),
    },
    clear: {
      verb: "POST",
      endpoint: "/notifications/clear",
      handle({ sim }) {
        sim.clearNotifications();
        return { ok: true };
      },
    },
  },
};
