// The timeline page: how long it takes to write, to open in Chromium, and to draw again after a zoom.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { renderTimeline } from "../dist/report/index.js";
import { loadScenario, previewScenario, runScenario } from "../dist/scenario/index.js";
import { launchChromium } from "./support/browser.js";
import { median, printTable } from "./support/measure.js";

const START = "2026-03-02T08:00:00Z";
const tools = () => ({ raise: { run: () => "ok" }, ack: { run: () => "ok" } });

function alerts(triggers, events) {
  return Array.from({ length: triggers }, (_, index) => ({
    id: `alert-${index}`,
    when: { type: "time", every: { dist: "exp", mean: "PT20S" }, count: events / triggers },
    actions: [{ type: "tool", tool: "raise", args: { id: "${fire.number}" } }],
  }));
}

async function preview(triggers, events) {
  const { entries } = await previewScenario({ start: START, triggers: alerts(triggers, events) });
  return [entries, { grade: null }];
}

/** Each turn is five events: a fire, a message, a call, a reply and a verdict. */
async function graded(events) {
  const turns = events / 5;
  const scenario = await loadScenario({
    start: START,
    tools,
    agent: () => (turn) => turn.callTool("ack", { id: turn.number - 1 }).then(() => "Done."),
    prompt: "Acknowledge each alert.",
    max_turns: turns + 1,
    triggers: alerts(1, turns),
    expect: [{ id: "acks", after: "alert-0", call: { tool: "ack" }, within: "PT1M" }],
  });
  const result = await runScenario(scenario);
  return [result.entries, { grade: result }];
}

const CASES = {
  "10,000 fires of 10 triggers": () => preview(10, 10_000),
  "100,000 fires of 10 triggers": () => preview(10, 100_000),
  "100,000 triggers, a fire each": () => preview(100_000, 100_000),
  "100,000 events of a graded run": () => graded(100_000),
};

const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));

async function timed(work) {
  const started = performance.now();
  await work();
  return Math.round(performance.now() - started);
}

async function visit(browser, file) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const open = await timed(async () => {
    await page.goto(pathToFileURL(file).href);
    await page.evaluate(painted);
  });
  if ((await page.locator("#names .lane").count()) === 0) throw new Error("the page drew no lane");
  const zoom = await timed(async () => {
    await page.keyboard.press("-");
    await page.evaluate(painted);
  });
  await page.close();
  return { open, zoom };
}

const folder = mkdtempSync(join(tmpdir(), "tickless-"));
const browser = await launchChromium();
const rows = [];
try {
  for (const [name, make] of Object.entries(CASES)) {
    const [entries, options] = await make();
    const file = join(folder, "report.html");
    let page;
    const write = await timed(() => {
      page = renderTimeline(entries, options);
      writeFileSync(file, page);
    });
    const visits = [await visit(browser, file), await visit(browser, file), await visit(browser, file)];
    rows.push({
      page: name,
      entries: entries.length,
      MB: Number((page.length / 1e6).toFixed(1)),
      "write, ms": write,
      "open, ms": median(visits.map(({ open }) => open)),
      "zoom, ms": median(visits.map(({ zoom }) => zoom)),
    });
  }
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
printTable("The timeline page", rows);
