// What the gateway's benchmark and its soak share: servers in processes of their own, and clients for them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

// A signal would skip the exit handlers that end the servers.
process.on("SIGTERM", () => process.exit(1));

export const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

/** Runs Node with these arguments, and takes the first line that it prints as its URL. */
export async function startServer(...args) {
  const { AGENTENV_CONTROL_TOKEN: _, ...env } = process.env;
  const child = spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => child.kill());
  const url = await new Promise((resolve, reject) => {
    child.stdout.once("data", (printed) => resolve(String(printed).split("\n")[0]));
    child.once("exit", (code) => reject(new Error(`A server exited with ${code} before it was ready`)));
  });
  async function send(method, path, body) {
    const response = await fetch(url + path, { method, body: body && JSON.stringify(body) });
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
    return response.json();
  }
  return {
    url,
    send,
    async call(tool_name, args) {
      const { content } = await send("POST", "/step", { action: "call_tool", tool_name, arguments: args });
      return JSON.parse(content[0].text);
    },
    stop() {
      child.kill();
      return once(child, "exit");
    },
  };
}

export function startGateway(...flags) {
  const serve = ["serve", "--port", "0", "--tools", pathOf("gateway-tools.js"), ...flags];
  return startServer("--expose-gc", pathOf("../../dist/cli/main.js"), ...serve);
}

export async function mcpClient(url) {
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`)));
  return client;
}
