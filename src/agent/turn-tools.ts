import { asText, type JsonObject } from "../kernel/index.js";
import { callAsAgent } from "../protocol/index.js";
import type { CallTool, ToolListing, ToolResult } from "../runtime/index.js";
import { quote } from "../time/index.js";
import type { TurnTools } from "./turn.js";

/** Where an agent's tools come from. */
export interface ToolSource {
  list(): ToolListing[];
  callTool(tool: string, args: JsonObject): Promise<ToolResult>;
  /** Real time spent in calls that wait for the clock, over all turns. */
  readonly waitedMs?: number;
  /** The turn is over, so such calls must end. */
  stopWaiting?(): void;
}

export const NO_TOOLS: ToolSource = {
  list: () => [],
  callTool: async (tool) => ({ isError: true, value: `unknown tool ${asText(tool)}`, failure: "unknown" }),
};

/** Lends a source's tools for one turn. */
export class LentTools implements TurnTools {
  private readonly source: ToolSource;
  private readonly waitedBeforeMs: number;
  private isOpen = true;
  private outstanding = 0;
  private onIdle: ((value?: unknown) => void) | undefined;
  private listing: ToolListing[] | undefined;

  constructor(source: ToolSource) {
    this.source = source;
    this.waitedBeforeMs = source.waitedMs ?? 0;
  }

  get waitedMs(): number {
    return (this.source.waitedMs ?? 0) - this.waitedBeforeMs;
  }

  list(): ToolListing[] {
    this.listing ??= this.isOpen ? this.source.list() : [];
    return this.listing;
  }

  readonly call: CallTool = async (tool, args = {}) => {
    if (!this.isOpen) return { isError: true, value: "this turn is over", failure: "refused" };
    this.outstanding++;
    try {
      const result = await callAsAgent(this.source, tool, args, {});
      if (result.failure !== "disabled" && result.failure !== "unknown") return result;
      // One answer for a hidden, a disabled and an unknown tool, so that an agent cannot probe for what is to come.
      return { isError: true, value: `The tool ${quote(tool)} is not available`, failure: "disabled" };
    } finally {
      if (--this.outstanding === 0) this.onIdle?.();
    }
  };

  close(): Promise<unknown> | undefined {
    if (!this.isOpen) return undefined;
    this.isOpen = false;
    if (this.outstanding === 0) return undefined;
    this.source.stopWaiting?.();
    return new Promise((resolve) => {
      this.onIdle = resolve;
    });
  }
}
