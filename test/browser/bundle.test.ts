import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { launchChromium } from "../../bench/support/browser.js";
import { ROOT } from "../support/cli.js";

const PROGRAM = `
  import { Simulation } from "tickless";
  import { Kernel } from "tickless/kernel";

  globalThis.main = async () => {
    const tools = { tick: { run() {} } };
    const actions = [{ type: "tool", tool: "tick" }];
    const sim = new Simulation({ tools });
    sim.setTime("2026-03-07T14:00:00Z");
    sim.register({
      triggers: [
        { id: "second", when: { type: "time", every: "PT1S" }, actions },
        { id: "noise", when: { type: "time", every: { dist: "exp", mean: "PT1H" } }, actions },
        { id: "daily", when: { type: "time", every: { daily: "09:00", time_zone: "America/New_York" } }, actions },
        { id: "call", when: { type: "action", tool: "tick", where: { to: { regex: "(?i)school" } } }, actions },
      ],
    });
    await sim.callTool("tick", { to: "SCHOOL" });
    await sim.runUntil("P9D");
    return { rows: Simulation.restore(sim.snapshot(), { tools }).state().triggers, idle: new Kernel().nextEventAt };
  };`;

test("the kernel and Simulation bundle for a browser, and give there what they give in Node", async () => {
  const { outputFiles } = await build({
    stdin: { contents: PROGRAM, resolveDir: ROOT },
    bundle: true,
    platform: "browser",
    write: false,
  });
  const run = `${outputFiles[0].text}; main()`;
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const inBrowser = await (await browser.newPage()).evaluate(run);

  await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
  expect(inBrowser).toEqual(await globalThis.main());
  expect(inBrowser.rows.map((row) => row.fire_count)).toEqual([777_600, expect.any(Number), 9, 1]);
});
