import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { ROOT } from "../support/cli.js";
import { clientOf, mcpClient } from "./stage.js";

test("the example mounts both apps beside a route of its own", async () => {
  const child = spawn(process.execPath, ["docs/examples/mount/main.js"], { cwd: ROOT });
  onTestFinished(() => void child.kill());
  const [url, tokenLine] = String(await once(child.stdout, "data")).split("\n");
  const control = clientOf(`${url}/sim`, { authorization: `Bearer ${tokenLine.split("=")[1]}` });
  await control.arm();
  await control.register({
    when: { type: "action", tool: "place_order" },
    actions: [{ type: "tool", tool: "deliver", delay: "P1D", args: { subject: "${args.item} has shipped" } }],
  });
  expect(await clientOf(url).post("/orders", { item: "Tea" })).toEqual({ number: 1 });
  await control.put("/clock/run-until", { virtual_time: "next" });

  const agent = await mcpClient(`${url}/agent/mcp`);
  expect((await agent.callTool({ name: "read_inbox" })).content[0].text).toBe('[{"subject":"Tea has shipped"}]');
  expect((await control.get("/clock/state")).env_get_time_url).toBe(`${url}/sim/clock/time`);
  expect((await clientOf(`${url}/sim`).send("GET", "/clock/next")).status).toBe(401);
});
