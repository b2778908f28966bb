// The gateway over real sockets, beside a bare node:http JSON echo, and how late a mark fires at rate 1.
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { mcpClient, pathOf, startGateway, startServer } from "./support/gateway.js";
import { median, printTable } from "./support/measure.js";

const CONNECTIONS = 8;
const ROUNDS = 7;
const ROUND_MS = 300;
const START = Date.parse("2026-03-02T09:00:00Z");

const ECHO = `
  const server = require("node:http").createServer((request, response) => {
    let text = "";
    request.on("data", (chunk) => { text += chunk; }).on("end", () => {
      response.setHeader("content-type", "application/json");
      response.end(JSON.stringify(JSON.parse(text)));
    });
  }).listen(0, "127.0.0.1", () => console.log("http://127.0.0.1:" + server.address().port));`;

/** Requests a second. The client is a bare socket, so that the server is what is measured. */
async function rate(url, method, path, bodyOf = () => "") {
  const { port, host } = new URL(url);
  const end = performance.now() + ROUND_MS;
  let answers = 0;
  const work = (resolve, reject) => {
    const socket = connect({ port, host: "127.0.0.1", noDelay: true }).on("error", reject);
    const ask = () => {
      const body = bodyOf();
      socket.write(`${method} ${path} HTTP/1.1\r\nhost: ${host}\r\ncontent-length: ${body.length}\r\n\r\n${body}`);
    };
    socket.on("connect", ask).on("data", (answer) => {
      if (answer.toString("latin1", 9, 12) !== "200") return reject(new Error(String(answer)));
      answers += 1;
      if (performance.now() < end) ask();
      else socket.end(resolve);
    });
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, () => new Promise(work)));
  return answers / (ROUND_MS / 1000);
}

async function gatewayWith(count) {
  const gateway = await startGateway();
  await gateway.send("PUT", "/clock/set-time", { virtual_time: new Date(START), virtual_seconds_per_real_second: 0 });
  const trigger = (_, index) => ({ when: { type: "time", at: `P1DT${index}S` }, actions: [] });
  await gateway.send("POST", "/triggers/register", { triggers: Array.from({ length: count }, trigger) });
  return gateway;
}

async function compareRoutes() {
  const echo = await startServer("--eval", ECHO);
  const gateways = [await gatewayWith(10), await gatewayWith(100_000)];
  // Requests overtake one another, so all of a round go to one new instant.
  let round = 0;
  const instants = Array.from({ length: ROUNDS + 1 }, (_, index) => new Date(START + (index + 1) * 1001));
  const bodies = instants.map((virtual_time) => JSON.stringify({ virtual_time }));
  const step = JSON.stringify({ action: "call_tool", tool_name: "ping", arguments: { n: 1 } });
  const routes = [
    ["PUT", "/clock/advance", () => bodies[round]],
    ["GET", "/clock/next"],
    ["POST", "/step", () => step],
  ];
  const cases = [
    { name: "bare node:http echo", run: () => rate(echo.url, "PUT", "/", () => bodies[round]) },
    ...routes.flatMap((route) =>
      gateways.map(({ url }, large) => ({
        name: `${route[0]} ${route[1]}`,
        triggers: large ? 100_000 : 10,
        run: () => rate(url, ...route),
      })),
    ),
  ];
  const rounds = [];
  for (; round <= ROUNDS; round++) {
    const rates = [];
    for (const { run } of cases) rates.push(await run());
    // The first round only warms up.
    if (round > 0) rounds.push(rates);
  }
  printTable(
    `Requests a second on ${CONNECTIONS} connections (medians of ${ROUNDS} rounds)`,
    cases.map(({ name, triggers }, index) => ({
      route: name,
      triggers,
      "a second": median(rounds.map((rates) => rates[index])),
      "of the echo": median(rounds.map((rates) => rates[index] / rates[0])),
    })),
  );
  await Promise.all([echo, ...gateways].map((server) => server.stop()));
}

async function timeCalls() {
  const everything = pathOf("../../node_modules/@modelcontextprotocol/server-everything/dist/index.js");
  const gateway = await startGateway("--mcp", `"${process.execPath}" "${everything}"`);
  const client = await mcpClient(gateway.url);
  const calls = {
    "/step with fetch, to a tools module": () => gateway.call("ping", { n: 1 }),
    "MCP with the SDK's client, to a tools module": () => client.callTool({ name: "ping", arguments: { n: 1 } }),
    "MCP, on to a server over stdio": () => client.callTool({ name: "echo", arguments: { message: "hi" } }),
  };
  const rows = [];
  for (const [path, call] of Object.entries(calls)) {
    const times = [];
    for (let index = 0; index < 600; index++) {
      const began = performance.now();
      await call();
      times.push(performance.now() - began);
    }
    rows.push({ path, "median ms": median(times.slice(200)) });
  }
  printTable("One tool call at a time", rows);
  await client.close();
  await gateway.stop();
}

async function timeMarks() {
  const gateway = await startGateway();
  const offsets = Array.from({ length: 400 }, (_, index) => 100 + index * 11);
  const triggers = offsets.map((ms) => ({
    when: { type: "time", at: new Date(START + ms) },
    actions: [{ type: "tool", tool: "stamp", args: { mark: (START + ms) * 1000 } }],
  }));
  await gateway.send("POST", "/triggers/register", { triggers });
  await gateway.send("PUT", "/clock/set-time", { virtual_time: new Date(START) });
  // No request is made meanwhile, so only the gateway's timer can fire them.
  await sleep(offsets.at(-1) + 200);
  const sorted = (await gateway.call("report")).lateness.toSorted((a, b) => a - b);
  const p99 = sorted[Math.ceil(sorted.length * 0.99) - 1];
  printTable("How late a mark fires at rate 1", [
    { marks: sorted.length, "median ms": median(sorted), "p99 ms": p99, "worst ms": sorted.at(-1) },
  ]);
  await gateway.stop();
}

await compareRoutes();
await timeCalls();
await timeMarks();
