import { spawn } from "node:child_process";
import { childEnvironment } from "../../protocol/index.js";
import { formatInstant } from "../../time/index.js";
import type { AgentFactory, AgentTurn } from "../types.js";
import { scrub } from "./scrub.js";
import { openToolPort } from "./tool-port.js";

const URL_PLACEHOLDER = "{mcp_url}";
const MAX_REPLY_LENGTH = 64 * 2 ** 20;
const COMPLAINT_LENGTH = 300;

/** Runs a command for each turn: a line for the shell, or a program and its arguments. */
export function commandAgent(command: string | string[], cwd: string): AgentFactory {
  return async (context) => {
    const port = await openToolPort(context);
    // The URL is ours, and has nothing in it that a shell would read. The message goes in on standard input.
    const words = [command].flat().map((word) => word.replaceAll(URL_PLACEHOLDER, port.mcpUrl));
    return (turn) => {
      port.turn = turn;
      const env = childEnvironment({
        TICKLESS_MCP_URL: port.mcpUrl,
        TICKLESS_TURN: String(turn.number),
        TICKLESS_NOW: turn.now === null ? "" : formatInstant(turn.now),
        TICKLESS_CONTEXT_ID: context.contextId,
        TICKLESS_SYSTEM_PROMPT: context.systemPrompt ?? "",
        TICKLESS_SETTINGS: JSON.stringify(context.settings),
      });
      return run(words, { cwd, env, shell: typeof command === "string" }, turn);
    };
  };
}

interface Launch {
  cwd: string;
  env: Record<string, string>;
  shell: boolean;
}

function run([program = "", ...args]: string[], launch: Launch, { message, signal }: AgentTurn): Promise<string> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    // In a group of its own, so that what it starts can be ended with it.
    const child = spawn(program, args, { ...launch, detached: true });
    const endGroup = (): void => {
      signal.removeEventListener("abort", endGroup);
      process.off("exit", endGroup);
      try {
        if (child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
      } catch {
        // Nothing of the group is left.
      }
    };
    signal.addEventListener("abort", endGroup);
    process.on("exit", endGroup);

    let reply = "";
    let complaint = "";
    child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
      reply += chunk;
      if (reply.length <= MAX_REPLY_LENGTH) return;
      reject(new Error("the command wrote more than 64 MiB"));
      child.stdout.destroy();
      endGroup();
    });
    child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
      complaint = (complaint + chunk).slice(-100 * COMPLAINT_LENGTH);
    });
    // A command need not read its message.
    child.stdin.on("error", () => {}).end(message);
    child.on("error", (error) => {
      endGroup();
      reject(error);
    });
    child.on("exit", endGroup);
    child.on("close", (code, killedBy) => {
      if (code === 0) return resolve(reply.trimEnd());
      const lastWords = scrub(complaint).trim().slice(-COMPLAINT_LENGTH);
      const ending = code === null ? `was ended by ${killedBy}` : `exited with code ${code}`;
      reject(new Error(`the command ${ending}${lastWords && `: ${lastWords}`}`));
    });
  });
}
