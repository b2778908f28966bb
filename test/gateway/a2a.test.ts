import { json } from "node:stream/consumers";
import { Role, TaskState } from "@a2a-js/sdk";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { jsonRpcHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import express from "express";
import { expect, test } from "vitest";
import { A2aClient, textPart } from "../../src/a2a/index.js";
import { at, gateway, mcpClient, serverFor } from "./stage.js";

/** A peer on the SDK's own server, with no card to read. It echoes the parts that it is sent. */
function sdkPeer(protocolVersion, work = async (_) => {}) {
  const executor = {
    async execute({ taskId, contextId, userMessage }, bus) {
      const status = { state: TaskState.TASK_STATE_WORKING };
      bus.publish(AgentEvent.task({ id: taskId, contextId, status, history: [], artifacts: [] }));
      await work(contextId);
      const message = { ...userMessage, messageId: "reply", role: Role.ROLE_AGENT };
      const done = { state: TaskState.TASK_STATE_COMPLETED, message };
      bus.publish(AgentEvent.statusUpdate({ taskId, contextId, status: done }));
      bus.finished();
    },
  };
  const card = { capabilities: {}, supportedInterfaces: [{ protocolBinding: "JSONRPC", protocolVersion }] };
  const handler = jsonRpcHandler({
    requestHandler: new DefaultRequestHandler(card, new InMemoryTaskStore(), executor),
    userBuilder: UserBuilder.noAuthentication,
    legacyCompat: { enabled: protocolVersion === "0.3" },
  });
  return serverFor(express().use("/a2a", handler));
}

/** A peer that gives these answers in turn, and then the last for ever: a task's state, an HTTP status or "drop". */
async function scriptedPeer(...answers) {
  const requests = [];
  const { url } = await serverFor(async (request, response) => {
    const { id, method, params } = await json(request);
    const answer = answers[requests.push({ method, params }) - 1] ?? answers.at(-1);
    if (answer === "drop") return request.socket.destroy();
    if (typeof answer === "number") return response.writeHead(answer).end("no");
    response.end(JSON.stringify({ jsonrpc: "2.0", id, result: { kind: "task", id: "t", status: { state: answer } } }));
  });
  const send = (options = {}) => new A2aClient(url).send([textPart("hi")], { contextId: "c", ...options });
  return { url, send, requests, methods: () => requests.map(({ method }) => method) };
}

async function runExecutor({ arm, post, put }, a2a_url) {
  await arm();
  const triggers = [at("ask", "PT1H", [{ type: "nl", instruction: "Send the mail." }])];
  await post("/triggers/register", { executor: { a2a_url, role: "clerk" }, triggers });
  return put("/clock/run-until", { virtual_time: "P1D" });
}

test.each(["0.3", "1.0"])(
  "an executor on the SDK's %s server acts over MCP, and its call has a cause",
  async (version) => {
    const control = await gateway();
    const client = await mcpClient(`${control.url}/mcp`, { "AgentEnv-Role": "clerk" });
    const { url } = await sdkPeer(version, (context) => client.callTool({ name: "send", arguments: { context } }));
    expect(await runExecutor(control, url)).toMatchObject({ acted: ["ask"], failed: [] });
    expect((await control.trajectory()).filter(({ tool_call }) => tool_call)).toMatchObject([
      {
        role: "clerk",
        virtual_time: "2026-03-02T10:00:00Z",
        tool_call: { arguments: { context: "trigger-ask" } },
        caused_by: [{ trigger_id: "ask", action_index: 0, fire: 1 }],
      },
    ]);
  },
);

test.each(["0.3", "1.0"])("every kind of part comes back whole over %s", async (version) => {
  const { url } = await sdkPeer(version);
  const parts = [
    { kind: "text", text: "héllo", metadata: { agentenv: { id: "n-1" } } },
    { kind: "data", data: { a: [1, null] } },
    { kind: "file", file: { bytes: "AAEC", name: "x.bin", mimeType: "application/octet-stream" } },
    { kind: "file", file: { uri: "urn:example:file" } },
  ];
  expect(await new A2aClient(`${url}/a2a/`).send(parts, { contextId: "c" })).toEqual({ state: "completed", parts });
});

test.each(["rejected", "drop", 500])("an executor that answers %s fails its action, with no retry", async (answer) => {
  const peer = await scriptedPeer(answer);
  expect((await runExecutor(await gateway(), peer.url)).failed).toEqual(["ask"]);
  expect(peer.requests).toEqual([{ method: "message/send", params: { message: expect.any(Object) } }]);
});

test("a send is tried again after a dropped connection, and its task is polled to its end", async () => {
  const peer = await scriptedPeer("drop", "submitted", "working", "failed");
  expect(await peer.send()).toEqual({ state: "failed", parts: [] });
  expect(peer.methods()).toEqual(["message/send", "message/send", "tasks/get", "tasks/get"]);
  expect(peer.requests[0].params.configuration.blocking).toBe(false);
  expect(peer.requests[1].params.message.messageId).toBe(peer.requests[0].params.message.messageId);
});

test("a poll is tried again after a 5xx, and never after a 4xx", async () => {
  const peer = await scriptedPeer("working", 503, 404);
  await expect(peer.send()).rejects.toMatchObject({ failure: "protocol", status: 404 });
  expect(peer.requests).toHaveLength(3);
});

test("a task that outlasts its time is cancelled", async () => {
  const peer = await scriptedPeer("working");
  await expect(peer.send({ timeoutSeconds: 1 })).rejects.toMatchObject({ failure: "timeout" });
  expect(peer.requests).toContainEqual({ method: "tasks/cancel", params: { id: "t" } });
});

test("a peer that sends only a task's id, its state and its parts is understood", async () => {
  const parts = [{ kind: "text", text: "Done." }];
  const { url } = await serverFor(async (request, response) => {
    const { method } = await json(request);
    const result = method === "message/send" ? { id: "t" } : { status: { state: "completed", message: { parts } } };
    response.end(JSON.stringify({ id: "1", error: null, result }));
  });
  expect(await new A2aClient(url).send([textPart("hi")], { contextId: "c" })).toEqual({ state: "completed", parts });
  expect(await runExecutor(await gateway(), url)).toMatchObject({ acted: ["ask"], failed: [] });
});
