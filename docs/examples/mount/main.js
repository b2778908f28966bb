import { randomUUID } from "node:crypto";
import { serve } from "@hono/node-server";
import { createApp } from "./app.js";

const token = randomUUID();
const { app } = createApp(token);

serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0 }, ({ port }) => {
  console.log(`http://127.0.0.1:${port}\nAGENTENV_CONTROL_TOKEN=${token}`);
});
