import { type ChildProcessByStdio, spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { deserializeMessage, serializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";
import { LIMITS } from "../kernel/index.js";

/** How long a server has to end after its input closes, after SIGTERM and after SIGKILL. */
const GRACE_MS = 1000;

/** One function for each running server, which kills its group. */
const killers = new Set<() => void>();
process.on("exit", () => {
  for (const kill of killers) kill();
});

export interface Launch {
  command: string;
  args?: string[];
  env: Record<string, string>;
  cwd: string;
}

/**
 * MCP over the standard streams of a process group. The SDK's transport signals only the process that it started, which
 * leaves running a server behind `npx` or `sh -c`, and it copies all of a long line again for each chunk.
 */
export class ProcessTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  /** Why it can no longer answer, once it cannot. */
  ending: string | undefined;
  private readonly launch: Launch;
  private child: ChildProcessByStdio<Writable, Readable, null> | undefined;
  private closed: Promise<unknown> = Promise.resolve();
  private readonly kill = (): void => this.signal("SIGKILL");

  constructor(launch: Launch) {
    this.launch = launch;
  }

  async start(): Promise<void> {
    const { command, args = [], env, cwd } = this.launch;
    const child = spawn(command, args, { env, cwd, detached: true, stdio: ["pipe", "pipe", "inherit"] });
    this.child = child;
    killers.add(this.kill);
    this.closed = new Promise((resolve) => child.on("close", resolve));
    child.on("exit", (code, signal) => {
      this.ending ??= code === null ? `it was ended by ${signal}` : `it exited with code ${code}`;
      // What it started may still hold the pipe, and calls would then wait for ever.
      void this.close();
    });
    child.on("close", () => {
      this.kill();
      killers.delete(this.kill);
      this.child = undefined;
      this.onclose?.();
    });
    // A write to a server that has gone fails its call when the pipe closes.
    child.stdin.on("error", () => {});
    this.read(child.stdout);
    await once(child, "spawn");
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (!this.child) throw new Error("it is not running");
    this.child.stdin.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    const steps = [() => this.child?.stdin.end(), () => this.signal("SIGTERM"), this.kill];
    for (const step of steps) {
      step();
      await Promise.race([this.closed, sleep(GRACE_MS, undefined, { ref: false })]);
    }
    // Only a process that has left the group can still hold the pipe.
    this.child?.stdout.destroy();
  }

  // `readline` has no limit, and in Node 24 it also breaks a line at U+2028, which JSON may hold.
  private read(output: Readable): void {
    let unfinished = "";
    output.setEncoding("utf8").on("data", (chunk: string) => {
      const lines = chunk.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      for (const message of lines.map(messageIn)) if (message) this.onmessage?.(message);
      if (unfinished.length <= LIMITS.jsonBytes) return;
      this.ending ??= `it sent a message past the limit of ${LIMITS.jsonBytes / 2 ** 20} MiB`;
      output.destroy();
      this.kill();
    });
  }

  private signal(name: NodeJS.Signals): void {
    try {
      if (this.child?.pid !== undefined) process.kill(-this.child.pid, name);
    } catch {
      // Nothing of the group is left.
    }
  }
}

/** Wrappers and careless servers print other lines too. */
function messageIn(line: string): JSONRPCMessage | undefined {
  try {
    return deserializeMessage(line);
  } catch {
    return undefined;
  }
}
