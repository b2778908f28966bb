import { resolve } from "node:path";
import { type AgentDescription, type AgentFactory, loadAgent } from "../agent/index.js";
import type { Json } from "../kernel/index.js";
import { messageOf } from "../time/index.js";
import { Flag } from "./assignments.js";
import { importFunction } from "./modules.js";
import { readDataFile } from "./read-file.js";
import { withPlace } from "./refusals.js";
import type { Document, Source } from "./source.js";
import type { LoadOptions } from "./types.js";

const FLAGS = ["tools", "mcp", "gateway", "agent", "role", "hook", "set"] as const;

/** Something that the file or a flag names, and the folder that its path counts from. */
export interface Reference<Value = string> {
  value: Value;
  baseDir: string;
}

export interface Purpose extends LoadOptions {
  /** A preview loads no agent, and only warns of a module that it cannot load. */
  isPreview?: boolean;
}

/** Loads what one plan needs, and keeps the list of it. */
export class Loader {
  readonly files = new Set<string>();
  readonly warnings: string[] = [];
  /** The folder that the file's paths count from. */
  readonly baseDir: string;
  readonly flags: Record<(typeof FLAGS)[number], Flag>;

  constructor(
    source: Source,
    private readonly functions: Document["functions"],
    readonly options: Purpose,
  ) {
    if (source.file !== null) this.files.add(source.file);
    this.baseDir = source.baseDir;
    const flags = FLAGS.map((name) => [name, new Flag(name, options[name])]);
    this.flags = Object.fromEntries(flags);
  }

  fromFile<Value>(value: Value | undefined): Reference<Value> | undefined {
    return value === undefined ? undefined : { value, baseDir: this.baseDir };
  }

  fromFlag(value: string | undefined): Reference | undefined {
    return value === undefined ? undefined : { value, baseDir: resolve(this.options.cwd ?? ".") };
  }

  /** The function that a value stands for, if the scenario gave one in code. */
  functionFor<F>(value: unknown): F | undefined {
    return typeof value === "string" ? (this.functions.get(value) as F | undefined) : undefined;
  }

  data({ value, baseDir }: Reference): Promise<Json> {
    return withPlace(value, () => readDataFile(this.use(resolve(baseDir, value))));
  }

  /** Null only in a preview. */
  async module<F>(kind: string, { value, baseDir }: Reference): Promise<F | null> {
    return (
      this.functionFor<F>(value) ?? this.excuseInPreview(importFunction<F>(kind, this.use(resolve(baseDir, value))))
    );
  }

  async agent({ value, baseDir }: Reference<unknown>): Promise<AgentFactory> {
    const { create, path } = await loadAgent(this.functionFor(value) ?? (value as AgentDescription), { baseDir });
    if (path !== null) this.use(path);
    return create;
  }

  /** A preview runs no module, so it can do without one. */
  excuseInPreview<T>(loading: Promise<T>): Promise<T | null> {
    if (!this.options.isPreview) return loading;
    return loading.catch((error) => {
      this.warnings.push(messageOf(error));
      return null;
    });
  }

  private use(path: string): string {
    this.files.add(path);
    return path;
  }
}
