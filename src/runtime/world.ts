import { copyJson, drawUniform, newStream } from "../kernel/index.js";
import type { SavedWorld } from "../spec/index.js";
import { InputError } from "../time/index.js";
import type { Persistence, Tools, ToolsFactory } from "./types.js";

/** `random(name)`: a generator for each name. Asking again for a name goes on with the same stream. */
export function namedRandom(seed: number, streams = new Map<string, Uint32Array>()): (name: string) => () => number {
  return (name) => {
    const key = String(name);
    const stream = streams.get(key) ?? newStream(seed, `name:${key}`);
    streams.set(key, stream);
    return () => drawUniform(stream, 0);
  };
}

/** One making of a tools module, with the random streams that it has asked for. */
export class World {
  readonly tools: Tools | undefined;
  private readonly streams = new Map<string, Uint32Array>();
  private persistence: Persistence | undefined;

  constructor(source: Tools | ToolsFactory | undefined, seed: number, saved?: SavedWorld) {
    const persist = (persistence: Persistence): void => {
      this.persistence = persistence;
    };
    this.tools =
      typeof source === "function"
        ? (source({ seed, random: namedRandom(seed, this.streams), persist }) ?? null)
        : source;
    if (saved === undefined) return;
    if (saved.state !== undefined && source !== undefined) {
      if (this.persistence === undefined) {
        throw new InputError(
          "the world saved its own state, which these tools cannot take; expected a module that calls persist",
        );
      }
      this.persistence.restore(copyJson(saved.state));
    }
    // Last, so that what the module draws while it sets itself up does not count twice.
    for (const [name, words] of saved.streams) {
      const stream = this.streams.get(name) ?? new Uint32Array(words.length);
      stream.set(words);
      this.streams.set(name, stream);
    }
  }

  save(): SavedWorld {
    const saved: SavedWorld = { streams: Array.from(this.streams, ([name, words]) => [name, [...words]]) };
    if (this.persistence !== undefined) saved.state = copyJson(this.persistence.save());
    return saved;
  }
}
