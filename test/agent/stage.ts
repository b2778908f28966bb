import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { Simulation } from "tickless";
import { connectGateway, converse, loadHooks, localEnv, Timeline, textOf } from "tickless/agent";
import { serveControlPort } from "tickless/http";
import { onTestFinished } from "vitest";

export const MON = "2026-03-02T08:00:00Z";
export const TUE = "2026-03-03T09:00:00Z";
export const THU = "2026-03-05T14:00:00Z";
export const FRI = "2026-03-06T17:00:00Z";
export const CLOCK = "urn:agentenv:clock/v1";
export const TRIGGERS = "urn:agentenv:triggers/v1";

export const deliver = (subject, more = {}) => ({ type: "tool", tool: "deliver", args: { subject }, ...more });
export const notify = (text, more = {}) => ({ type: "notify", channel: "Mail", text, ...more });
export const at = (id, time, ...actions) => ({
  id,
  when: { type: "time", at: time },
  actions: actions.length > 0 ? actions : [deliver(id)],
});
export const onSend = (id, ...actions) => ({ id, when: { type: "action", tool: "send" }, actions });
export const WEEK = [at("tuesday", TUE), at("thursday", THU)];

/** A mail world, frozen on Monday. */
export function mailWorld(
  triggers = [],
  { tools = {}, rate = 0, timeZone = undefined, armed = true, ...options } = {},
) {
  const inbox = [];
  const sim = new Simulation({
    tools: {
      deliver: { hidden: true, run: ({ subject }) => inbox.push(subject) },
      read: { readOnly: true, description: "Lists the inbox.", run: () => [...inbox] },
      send: { run: (args) => ({ sent: args }) },
      ...tools,
    },
    ...options,
  });
  if (armed) sim.setTime(MON, { rate, timeZone });
  if (triggers.length > 0) sim.register({ triggers });
  onTestFinished(() => sim.close());
  return sim;
}

/** Serves `handle(request, body)`, which gives `[status, json, headers?]`, for the length of a test. */
export async function serveJson(handle) {
  const server = createServer(async (request, response) => {
    const [status, body, headers] = await handle(request, String(await buffer(request)));
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

export async function serveSim(sim, options = {}) {
  const port = await serveControlPort(sim, { port: 0, ...options });
  onTestFinished(() => port.close());
  return port.url;
}

/** Our gateway behind a proxy that hides the named methods and features, and notes each request. */
export async function serveWithout(sim, hidden, { paths = [], edit = (_path, answer) => answer } = {}) {
  const url = await serveSim(sim);
  return serveJson(async (request, body) => {
    const path = request.url.split("?")[0];
    paths.push(path);
    if (hidden.some((name) => path === `/clock/${name.replace("_", "-")}`)) return [404, { error: "no such route" }];
    const headers = { "content-type": "application/json", "agentenv-role": request.headers["agentenv-role"] ?? "" };
    const response = await fetch(url + request.url, { method: request.method, headers, body: body || undefined });
    const answer = await response.json();
    for (const { params } of answer.capabilities?.extensions ?? []) {
      for (const name of hidden) delete params.methods[name];
      params.features = params.features?.filter((name) => !hidden.includes(name));
    }
    const edited = edit(path, answer);
    return edited ? [response.status, edited] : [502, { error: "the answer was lost" }];
  });
}

export const OUR_ADDITIONS = ["run_until", "next", "event_stream"];

export async function connect(url, options = {}) {
  const env = await connectGateway(url, options);
  onTestFinished(() => env.close());
  return env;
}

export const WAYS = {
  "in process": async (sim, options = {}) => localEnv(sim, options),
  "over HTTP": async (sim, options = {}) => connect(await serveSim(sim), options),
  "with only AgentEnv's features": async (sim, options = {}) =>
    connect(await serveWithout(sim, OUR_ADDITIONS), options),
};

export const nextEvent = (params = { end_time: FRI }) => ({ file_artifact_id: "next-env-event", params });
export const byNotification = (params = {}) => nextEvent({ end_time: FRI, wake: "notification", ...params });
export const hook = (run, id = "mine", params = {}) => ({ id, hook: run, params });

/** Runs a conversation on a simulation, envs or a timeline. `turn` is the agent. */
export async function talk(where, { turn = () => "Done.", hooks = [nextEvent()], ...options } = {}) {
  const envs = [where].flat().map((env) => (env instanceof Simulation ? localEnv(env) : env));
  const entries = [];
  const result = await converse({
    timeline: where instanceof Timeline ? where : new Timeline(envs),
    agent: () => turn,
    prompt: "Look after the inbox.",
    hooks: await loadHooks(hooks),
    listener: (entry) => entries.push(entry),
    ...options,
  });
  const sent = result.messages.filter(({ role }) => role === "user");
  return {
    ...result,
    entries,
    stamps: result.messages.map(({ env_clock }) => env_clock?.[0].virtual_time),
    wakes: sent.map(({ env_clock }) => env_clock?.[0].virtual_time),
    said: sent.map(({ parts }) => textOf(parts)),
    records: result.metadata.post_turn_hooks?.conversation ?? [],
  };
}

export const never = () => new Promise(() => {});
