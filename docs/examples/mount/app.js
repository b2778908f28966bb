// An app with a route of its own, and a simulation under /sim for the harness and /agent for the agent.
import { Hono } from "hono";
import { Simulation } from "tickless";
import { createAgentGateway, createGateway } from "tickless/http";

export function createApp(token) {
  const inbox = [];
  const orders = [];
  const sim = new Simulation({
    tools: {
      read_inbox: { description: "Lists the mail.", readOnly: true, run: () => inbox },
      place_order: { description: "Orders an item.", run: (order) => ({ number: orders.push(order) }) },
      deliver: { hidden: true, run: (mail) => inbox.push(mail) },
    },
  });
  // The agent can reach this server, so the control routes need a token.
  const control = createGateway(sim, { token });
  const agent = createAgentGateway(sim);

  const app = new Hono();
  app.route("/sim", control.app);
  app.route("/agent", agent.app);
  app.post("/orders", async (c) => {
    const order = await c.req.json();
    const result = { number: orders.push(order) };
    // The app did this itself, so it tells the triggers.
    await sim.observe({ tool: "place_order", args: order, result });
    return c.json(result);
  });

  async function close() {
    await Promise.all([control.close(), agent.close()]);
    sim.close();
  }
  return { app, close };
}
