// Task files from public AgentEnv projects. They are not ours to ship, so TICKLESS_REFERENCE names their folder.
import { readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { folderWith, tickless } from "../support/cli.js";

const reference = process.env.TICKLESS_REFERENCE;
const pathOf = (name) => resolve(reference, "tasks", name);
const names = reference ? readdirSync(pathOf(".")).filter((name) => name.endsWith(".json")) : [];

const FILES = {
  "mail.js": `export default () => {
    const inbox = [];
    return { deliver_email: { run: (mail) => inbox.push(mail) }, read: { run: () => inbox.splice(0) }, send_email: { run: () => 1 } };
  };`,
  "assistant.js": `export default () => async ({ callTool }) => {
    const { value } = await callTool("read");
    if (value.some(({ subject }) => subject === "Pick-up")) await callTool("send_email", { to: "office@school.example" });
    return value.map(({ subject }) => subject).join() || "Nothing.";
  };`,
  "airline.js": `export default () => {
    let opened = 7;
    const news = [];
    return { end_turn: { run: () => ({ opened: ++opened }) }, airops_notice: { run: (item) => news.push(item) }, news: { run: () => news.length } };
  };`,
  "desk.js": `let waiting;
  export default ({ role }) => async ({ callTool }) => {
    await new Promise((resolve) => { if (waiting) { waiting(); resolve(); } else waiting = resolve; });
    await callTool("end_turn");
    return role + " " + ((await callTool("news")).value > 0);
  };`,
};

async function run(name, ...flags) {
  const { code, stdout, stderr } = await tickless(folderWith(FILES), "run", pathOf(name), "--json", ...flags);
  expect(code, stderr).toBe(0);
  const { messages } = JSON.parse(stdout);
  return messages.map(({ role, parts, env_clock }) => ({ role, text: parts[0].text, at: env_clock[0].virtual_time }));
}

const repliesOf = (messages) => messages.filter(({ role }) => role === "agent").map(({ at, text }) => `${at} ${text}`);

describe.skipIf(!reference)("AgentEnv's task files", () => {
  test.each(names.filter((name) => readFileSync(pathOf(name), "utf8").includes("register_env_triggers")))(
    "%s previews as it is",
    async (name) => {
      const { code, stdout, stderr } = await tickless(folderWith(), "preview", pathOf(name), "--json");
      expect(code, stderr).toBe(0);
      expect(stderr).not.toContain("warning");
      expect(JSON.parse(stdout.split("\n")[0])).toMatchObject({ seq: 1, kind: "added" });
    },
  );

  test("in the inbox week, the agent's mail to the school is answered two hours later", async () => {
    expect(repliesOf(await run("01-inbox-week.json", "--tools", "mail.js", "--agent", "assistant.js"))).toEqual([
      "2026-03-02T08:00:00Z Nothing.",
      "2026-03-03T09:00:00Z Pick-up",
      "2026-03-03T11:00:00Z Re: Pick-up",
      "2026-03-05T14:00:00Z Appointment",
    ]);
  });

  test("in the week of notifications, the dentist's mail wakes nobody", async () => {
    const messages = await run("02-inbox-week-notify.json", "--tools", "mail.js", "--agent", "assistant.js");
    expect(messages.filter(({ role }) => role === "user")).toMatchObject([
      { at: "2026-03-02T08:00:00Z" },
      { at: "2026-03-03T09:00:00Z", text: expect.stringContaining("New mail.") },
      { at: "2026-03-04T18:00:00Z", text: "Any news?" },
    ]);
  });

  test("the airline's two desks run at once, and are refused without their roles", async () => {
    const flags = ["--tools", "airline.js", "--agent", "crew-desk=desk.js", "--agent", "ops-desk=desk.js"];
    const messages = await run(
      "05-airline-two-desks.json",
      ...flags,
      "--role",
      "crew-desk=crew",
      "--role",
      "ops-desk=ops",
    );
    expect(repliesOf(messages).sort()).toEqual(["2022-12-07T09:00:00Z crew true", "2022-12-07T09:00:00Z ops true"]);
    const refused = await tickless(folderWith(FILES), "run", pathOf("05-airline-two-desks.json"), ...flags);
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("hear none of the agents") });
  });
});
