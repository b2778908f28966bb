import { pathToFileURL } from "node:url";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { launchChromium } from "../../bench/support/browser.js";
import { agentThat, PAGER } from "../support/pager.js";
import { project } from "../support/project.js";

const HOSTILE = `</script><img src=x onerror="window.hacked=1"><!--<script>\u001b[31m $& </title>`;

// Monday and Tuesday in New York, from midnight. The agent acknowledges page 1 at once, and page 2 when page 3 comes.
const DESK = {
  "tools.mjs": PAGER["tools.mjs"],
  "lib/answers.mjs": PAGER["lib/answers.mjs"],
  "agent.mjs": `export default () => async ({ number, callTool }) => {
    if (number === 2) await callTool("ack", { id: 1, note: ${JSON.stringify(HOSTILE)} });
    if (number === 4) await callTool("ack", { id: 2 });
    return number === 1 ? ${JSON.stringify(HOSTILE)} : "Turn " + number;
  };`,
  "clerk.mjs": `export default () => () => "Filed.";`,
  "scenario.json": JSON.stringify({
    name: HOSTILE,
    start: "2026-03-02T00:00:00",
    time_zone: "America/New_York",
    end: "P2D",
    tools: "./tools.mjs",
    agent: "./agent.mjs",
    prompt: "Acknowledge every page.",
    executors: {
      clerk: { agent: "./clerk.mjs", hours: { start: "09:00", end: "17:00", time_zone: "America/New_York" } },
    },
    triggers: [
      {
        id: "page",
        when: { type: "time", every: "PT6H", count: 3 },
        actions: [{ type: "tool", tool: "page", args: { id: "${fire.number}" } }],
      },
      {
        id: "filing",
        when: { type: "time", at: "PT20H" },
        actions: [{ type: "nl", executor: "clerk", instruction: "File." }],
      },
    ],
    expect: [
      {
        id: "acks",
        after: "page",
        call: { tool: "ack", where: { id: { equals: "${anchor.number}" } } },
        within: "PT2H",
      },
    ],
  }),
};

let browser: Browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser.close());

/** Opens a page from disk. The test fails if it throws, logs an error or fetches anything. */
async function open(path, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, ...options });
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => problems.push(message.text()));
  page.on("request", (request) => request.isNavigationRequest() || problems.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(problems).toEqual([]);
  });
  await page.goto(pathToFileURL(path).href);
  return page;
}

async function openDesk(options) {
  const { run, path } = project(DESK);
  expect((await run("run", "scenario.json", "--out", "o")).code).toBe(1);
  return open(path("o/report.html"), options);
}

const text = (page, selector) => expect.poll(() => page.innerText(selector));
const names = (page) => expect.poll(() => page.locator("#names .name").allInnerTexts());

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** Where an hour of the two days lies on a lane, while the whole run is in sight. */
async function spot(page, lane, hour, down = 0.5) {
  const canvas = await page.locator("#canvas").boundingBox();
  const row = await page.getByTitle(lane, { exact: true }).boundingBox();
  return [canvas.x + (canvas.width * (hour / 48 + 0.025)) / 1.05, row.y + row.height * down];
}

function colourAt(page, point) {
  return page.evaluate(async ([x, y]) => {
    await new Promise(requestAnimationFrame);
    const canvas = document.getElementById("canvas");
    const { left, top } = canvas.getBoundingClientRect();
    const copy = new OffscreenCanvas(1, 1).getContext("2d");
    copy.drawImage(canvas, Math.round(left - x), Math.round(top - y));
    const [red, green, , alpha] = copy.getImageData(0, 0, 1, 1).data;
    return { alpha, hue: red > green ? "warm" : "cool", red };
  }, point);
}

describe("the timeline page", () => {
  it("has a lane for the agent, each expectation and each trigger, with the verdicts and the conversation", async () => {
    const page = await openDesk();
    await names(page).toEqual(["default-agent", "acks", "page", "filing"]);
    await text(page, ".outcome").toMatch(/1 on time\s+1 late\s+1 missed\s+Not passed score 0.333/);
    await text(page, "#details tbody").toMatch(/late.*\+4h\s+acks\s+missed.*\s+acks\s+on time/);
    await text(page, "#messages").toMatch(/Acknowledge every page.*Turn 2.*ack \{"id":2\}.*Turn 4/s);
  });

  it("colours windows by verdict, and shades waits and closed hours", async () => {
    const page = await openDesk();
    const at = async (...place) => colourAt(page, await spot(page, ...place));
    expect(await at("acks", 7.5, 0.3)).toMatchObject({ hue: "cool", alpha: 51 });
    expect(await at("acks", 19.5, 0.3)).toMatchObject({ hue: "warm", alpha: 51 });
    const [open, closed, waiting] = [await at("filing", 13), await at("filing", 19), await at("filing", 31)];
    expect(open.alpha).toBe(0);
    expect(closed.alpha).toBeGreaterThan(0);
    expect(waiting.alpha).toBeGreaterThan(closed.alpha);
  });

  it("shows details at a click, and follows in the conversation", async () => {
    const page = await openDesk();
    await page.mouse.click(...(await spot(page, "page", 12)));
    await text(page, "#details").toMatch(/Fired.*Mon 2 Mar 2026, 12:00.*args\s+\{"id":2\}.*fire_count\s+2/s);
    await page.mouse.click(...(await spot(page, "acks", 13)));
    await text(page, "#details").toMatch(/Closes\s+Mon 2 Mar 2026, 14:00.*Late by\s+4h.*expected.*within\s+PT2H/s);
    await text(page, "#messages .selected").toBe('ack {"id":2}');
    await page.locator("#messages .reply button").last().click();
    await text(page, "#details").toMatch(/Reply.*Tue 3 Mar 2026, 09:00/s);
  });

  it("can be used with the keyboard alone", async () => {
    const page = await openDesk();
    await press(page, "n");
    await text(page, "#details header").toMatch(/late\s+acks/);
    await press(page, "ArrowRight");
    await text(page, "#details header").toMatch(/missed\s+acks/);
    await press(page, "ArrowDown", "ArrowDown", "Home");
    await text(page, "#details").toMatch(/Waiting\s+filing.*Length\s+13h/s);
    await press(page, "Escape");
    await text(page, "#details header").toContain("Verdicts");
    await press(page, "?");
    await text(page, "dialog[open]").toContain("The next or previous fault");
    await press(page, "Escape", "/", "f", "i");
    await names(page).toEqual(["filing"]);
  });

  it("zooms from a month to a second, and pans", async () => {
    const page = await openDesk();
    await press(page, ...Array(8).fill("-"));
    await text(page, "#range").toMatch(/^31d from/);
    await press(page, "0", "n", ...Array(25).fill("+"));
    await text(page, "#range").toBe("1s from Mon 2 Mar, 11:59:59");
    await page.getByRole("button", { name: "Hour", exact: true }).click();
    await press(page, "]", "]", "]", "]");
    await text(page, "#range").toMatch(/^1h from Mon 2 Mar, 12:4/);

    await press(page, "0");
    await page.mouse.move(...(await spot(page, "page", 30)));
    await page.mouse.down();
    await page.mouse.move(...(await spot(page, "page", 10)));
    await page.mouse.up();
    await text(page, "#range").toMatch(/^2d 2h from Mon 2 Mar, 18:4/);
    await page.keyboard.down("Control");
    await page.mouse.wheel(0, -100);
    await text(page, "#range").toMatch(/^1d 6h/);
  });

  it("shows the scenario's zone or UTC", async () => {
    const page = await openDesk({ timezoneId: "Asia/Tokyo" });
    await text(page, "#messages time").toBe("Mon 2 Mar, 00:00");
    await page.getByRole("button", { name: "America/New_York" }).click();
    await text(page, "#messages time").toBe("Mon 2 Mar, 05:00");
  });

  it("follows the system's theme until it is switched, on the canvas too", async () => {
    const page = await openDesk({ colorScheme: "dark" });
    const dot = await spot(page, "page", 12);
    expect((await colourAt(page, dot)).red).toBeGreaterThan(128);
    await press(page, "t");
    expect((await colourAt(page, dot)).red).toBeLessThan(128);
  });

  it("keeps an agent's markup as text everywhere", async () => {
    const page = await openDesk();
    await page.locator("#messages .call").first().click();
    await text(page, "#details").toContain(JSON.stringify(HOSTILE));
    expect(await page.textContent("#messages .reply p")).toBe(HOSTILE);
    expect(await page.textContent("h1")).toBe(HOSTILE);
    expect(await page.evaluate(() => [window.hacked, document.images.length])).toEqual([undefined, 0]);
  });

  it("fits a phone's width", async () => {
    const page = await openDesk({ viewport: { width: 380, height: 700 } });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(380);
  });

  it("draws a preview of thousands of triggers with only the lanes in sight", async () => {
    const triggers = Array.from({ length: 3000 }, (_, n) => ({
      id: `t${n}`,
      when: { type: "time", at: `PT${n}M` },
      actions: [],
    }));
    const { run, path } = project({ "many.json": JSON.stringify({ start: "2026-03-02T08:00:00Z", triggers }) });
    await run("preview", "many.json", "--html", "many.html");
    const page = await open(path("many.html"));
    expect(await page.locator("#names .lane").count()).toBeLessThan(30);
    expect(await page.isVisible("#conversation")).toBe(false);
    await page.evaluate(() => document.getElementById("lanes").scrollTo(0, 1e9));
    await page.getByTitle("t2999").click();
    await text(page, "#details").toMatch(/Wed 4 Mar 2026, 09:59.*trigger_id\s+t2999/s);
  });

  it("pages through a long conversation", async () => {
    const scenario = PAGER["scenario.yaml"].replace(/every: .*count: 3/, "every: PT5M");
    const { run, path } = project({ ...PAGER, "scenario.yaml": scenario });
    await run("run", "scenario.yaml", "--out", "o");
    const page = await open(path("o/report.html"));
    expect(await page.locator("#messages .line").count()).toBe(300);
    await press(page, "ArrowDown", "End");
    await text(page, "#messages .selected time").toBe("Tue 3 Mar, 08:00");
    await text(page, "#messages .more").toMatch(/earlier/);
  });
});

describe("a sweep's summary page", () => {
  it("shows each table, and an agent's error as text", async () => {
    const { run, path } = project({
      ...PAGER,
      "rude.mjs": agentThat(2, `throw new Error(${JSON.stringify(HOSTILE)});`),
    });
    await run("sweep", "scenario.yaml", "--seeds", "1-4", "--agent", "rude.mjs", "sleepy.mjs", "--out", "o");
    const page = await open(path("o/summary.html"));
    await text(page, "body").toMatch(
      /75.0%.*Paired differences.*tickless run scenario.yaml --seed 2 --agent rude.mjs.*4 late/s,
    );
    expect(await page.textContent("body")).toContain(HOSTILE);
  });
});
