import { ENTRIES_PER_CHUNK } from "../timeline.js";

export type Entry = Record<string, unknown>;

function unpack(chunk: string): Promise<Entry[]> {
  const bytes = Uint8Array.from(atob(chunk), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** The record's entries, each unpacked when it is first asked for. */
export class Entries {
  private readonly chunks: string[];
  private readonly unpacked = new Map<number, Promise<Entry[]>>();

  constructor(chunks: string[]) {
    this.chunks = chunks;
  }

  async at(index: number): Promise<Entry> {
    const chunk = Math.floor(index / ENTRIES_PER_CHUNK);
    const entries = this.unpacked.get(chunk) ?? unpack(this.chunks[chunk] as string);
    this.unpacked.set(chunk, entries);
    return (await entries)[index % ENTRIES_PER_CHUNK] as Entry;
  }
}
