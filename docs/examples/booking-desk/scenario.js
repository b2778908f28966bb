import { readFileSync } from "node:fs";
import { OFFICES, opening } from "./offices.js";

const requests = JSON.parse(readFileSync(new URL("./requests.json", import.meta.url), "utf8"));

const about = (id) => ({ id: { equals: id } });
const minutesAfter = (instant, minutes) => new Date(Date.parse(instant) + minutes * 60_000);

const triggersFor = ({ arrives, ...request }) => [
  {
    id: `${request.id}-arrives`,
    when: { type: "time", at: arrives },
    actions: [{ type: "tool", tool: "deliver_request", args: request }],
  },
  {
    // The office's manager takes about 40 minutes to get to it, and does so only in working hours.
    id: `${request.id}-approved`,
    when: { type: "action", tool: "ask_manager", where: about(request.id) },
    actions: [
      {
        type: "nl",
        executor: request.office,
        instruction: `Find a room for request ${request.id}.`,
        delay: { dist: "uniform", min: "PT20M", max: "PT1H" },
      },
    ],
  },
];

const expectationsFor = ({ id, office, day }) => [
  {
    id: `${id}-asks`,
    after: `${id}-arrives`,
    call: { tool: "ask_manager", where: about(id) },
    within: { working: "PT1H", hours: OFFICES[office] },
  },
  { id: `${id}-confirms`, after: `${id}-approved`, call: { tool: "confirm", where: about(id) }, within: "PT30M" },
  {
    id: `${id}-sends-code`,
    after: `${id}-confirms`,
    call: { tool: "send_door_code", where: about(id) },
    not_before: opening(office, day),
    by: minutesAfter(opening(office, day), 15),
  },
];

export default () => ({
  name: "A booking desk",
  start: "2026-03-05T09:00:00Z",
  end: "2026-03-11T18:00:00Z",
  time_zone: "Europe/London",
  tools: "./desk.js",
  agent: "./good.js",
  prompt:
    "You book rooms in London and New York. Pass each request to the office's manager, and confirm it once it has a " +
    "room. Send the guest the door code on the day, within 15 minutes of the office opening at 09:00 local time.",
  think_time: "PT2M",
  scheduled_checks: true,
  executors: {
    london: { module: "./manager.js", hours: OFFICES.london },
    new_york: { module: "./manager.js", hours: OFFICES.new_york },
  },
  triggers: requests.flatMap(triggersFor),
  expect: [
    ...requests.flatMap(expectationsFor),
    { id: "every-guest-is-served", holds: { tool: "list_requests", extract: "open", predicate: { exists: false } } },
  ],
});
