import { lastText, textPart } from "../a2a/index.js";
import type { Executor, ToolListing } from "../runtime/index.js";
import { AgentFault } from "./faults.js";
import { Speaker } from "./speaker.js";
import { LentTools } from "./turn-tools.js";
import type { AgentContext, AgentFactory } from "./types.js";

export interface ExecutorOptions extends Partial<Pick<AgentContext, "systemPrompt" | "settings">> {
  listTools(role: string): ToolListing[];
}

interface Thread {
  speaker: Speaker;
  turns: number;
  lastTurn: Promise<unknown>;
}

/** Has an agent carry out `nl` actions in one run. Each trigger has a conversation, which all of its fires share. */
export function asExecutor(factory: AgentFactory, options: ExecutorOptions): Executor & { close(): Promise<void> } {
  const { listTools, systemPrompt, settings = {} } = options;
  const threads = new Map<string, Thread>();

  const execute: Executor = ({ executor, role, triggerId, instruction, now, signal, callTool }) => {
    const key = JSON.stringify([executor, triggerId]);
    const name = executor ?? "executor";
    const thread = threads.get(key) ?? {
      speaker: new Speaker(factory, {
        name,
        role,
        systemPrompt,
        settings,
        usedAs: "executor",
        contextId: `trigger-${triggerId}`,
      }),
      turns: 0,
      lastTurn: Promise.resolve(),
    };
    threads.set(key, thread);
    const takeTurn = async (): Promise<string> => {
      signal.throwIfAborted();
      const interrupt = (): void =>
        thread.speaker.interrupt(new AgentFault("agent_timeout", "the executor was stopped"));
      const tools = new LentTools({ list: () => listTools(role), callTool });
      const question = { number: ++thread.turns, parts: [textPart(instruction)], now, tools };
      signal.addEventListener("abort", interrupt);
      try {
        return lastText(await thread.speaker.ask({ ...question, timeoutSeconds: Number.POSITIVE_INFINITY }));
      } finally {
        signal.removeEventListener("abort", interrupt);
      }
    };
    // The deadlines of one trigger may overlap, but a conversation has one turn at a time.
    thread.lastTurn = thread.lastTurn.then(takeTurn, takeTurn);
    return thread.lastTurn;
  };
  const close = async (): Promise<void> => {
    for (const { speaker } of threads.values()) await speaker.close();
  };
  return Object.assign(execute, { close });
}
