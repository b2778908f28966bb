import { once } from "node:events";
import { createServer, request } from "node:http";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Simulation } from "tickless";
import { a2aExecutor, serveControlPort } from "tickless/http";
import { onTestFinished } from "vitest";

export const MONDAY = "2026-03-02T09:00:00Z";
export const NOTE = { type: "tool", tool: "note" };

export const at = (id, when, actions = [NOTE]) => ({ id, when: { type: "time", at: when }, actions });

export const mailTools = () => ({
  note: { run: () => ({ ok: true }) },
  send: { description: "Sends mail.", run: (args, { role }) => ({ sent: args, role }) },
  read: { readOnly: true, run: () => "nothing new" },
  deliver: { hidden: true, run: () => "delivered" },
  broken: {
    run() {
      throw new Error("it broke");
    },
  },
  hang: { run: () => new Promise(() => {}) },
});

export function clientOf(url, fixedHeaders = {}) {
  async function send(method, path, body?, headers = {}) {
    const sent = typeof body === "string" ? body : JSON.stringify(body);
    const response = await fetch(url + path, { method, body: sent, headers: { ...fixedHeaders, ...headers } });
    return { status: response.status, body: await response.json() };
  }
  return {
    url,
    send,
    get: async (path) => (await send("GET", path)).body,
    put: async (path, body) => (await send("PUT", path, body)).body,
    post: async (path, body?) => (await send("POST", path, body)).body,
    arm: (rate = 0) => send("PUT", "/clock/set-time", { virtual_time: MONDAY, virtual_seconds_per_real_second: rate }),
    register: (...triggers) => send("POST", "/triggers/register", { triggers }),
    step: (tool_name, extra = {}, headers = {}) =>
      send("POST", "/step", { action: "call_tool", tool_name, ...extra }, headers),
    trajectory: async () => jsonLines(await (await fetch(`${url}/trajectory`, { headers: fixedHeaders })).text()),
  };
}

export function jsonLines(lines) {
  return lines
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** A control port on a simulation in this process. */
export async function gateway(simulationOptions = {}, portOptions = {}) {
  const sim = new Simulation({ tools: mailTools, remoteExecutor: a2aExecutor, ...simulationOptions });
  const port = await serveControlPort(sim, portOptions);
  onTestFinished(async () => {
    await port.close();
    sim.close();
  });
  return { sim, ...clientOf(port.url) };
}

export async function mcpClient(url, headers = {}) {
  const client = new Client({ name: "test", version: "1" });
  const listening = withResolvers();
  // Announcements come on a stream that the client opens by itself, a moment after it has connected.
  const watched = async (target, init) => {
    const response = await fetch(target, init);
    if (init.method === "GET") listening.resolve();
    return response;
  };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers }, fetch: watched }));
  onTestFinished(() => client.close());
  await listening.promise;
  return Object.assign(client, { names: async () => (await client.listTools()).tools.map(({ name }) => name) });
}

export function withResolvers() {
  const resolvers = {};
  resolvers.promise = new Promise((resolve) => Object.assign(resolvers, { resolve }));
  return resolvers;
}

/** Gives a function that reads the next server-sent event. */
export async function eventsOf(url, headers = {}) {
  const input = Readable.fromWeb((await fetch(url, { headers })).body);
  const lines = createInterface({ input })
    .on("error", () => {})
    [Symbol.asyncIterator]();
  onTestFinished(() => void input.destroy());
  return async () => {
    const event = {};
    for (;;) {
      const [, field, value] = /^(\w+): (.*)$/.exec((await lines.next()).value) ?? [];
      if (field === "data") return { ...event, data: JSON.parse(value) };
      if (field) event[field] = value;
    }
  };
}

/** For the headers that fetch will not send. */
export async function rawRequest(url, options, write = (sent) => sent.end()) {
  const sent = request(url, options).on("error", () => {});
  write(sent);
  const [response] = await once(sent, "response");
  const answer = { status: response.statusCode, text: await text(response) };
  sent.destroy();
  return answer;
}

export async function serverFor(listener) {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => void server.close().closeAllConnections();
  onTestFinished(stop);
  return { url: `http://127.0.0.1:${server.address().port}`, stop };
}
