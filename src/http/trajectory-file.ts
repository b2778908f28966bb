import { randomUUID } from "node:crypto";
import { closeSync, openSync, read, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { Refusal } from "../protocol/index.js";
import { InputError, messageOf } from "../time/index.js";

const CHUNK = 64 * 1024;
const FLUSH_MS = 50;
const readAt = promisify(read);

/** Lines go to disk a chunk at a time, or after a moment, and the write blocks: so memory cannot fill with them. */
export class TrajectoryFile {
  private readonly descriptor: number;
  private pending = "";
  private size = 0;
  private timer: NodeJS.Timeout | undefined;
  private failure: Error | undefined;
  private closed = false;
  private readonly flushAtExit = (): void => this.flush();

  /** Without a path it is a temporary file with no name, which not even a kill leaves behind. */
  constructor(path?: string) {
    const name = path ?? join(tmpdir(), `tickless-${randomUUID()}.jsonl`);
    try {
      this.descriptor = openSync(name, "wx+", path === undefined ? 0o600 : undefined);
    } catch (error) {
      throw new InputError(`Cannot make a new trajectory file: ${messageOf(error)}`);
    }
    if (path === undefined) unlinkSync(name);
    // The last lines before a crash are the ones that explain it.
    else process.on("exit", this.flushAtExit);
  }

  append(line: string): void {
    this.pending += `${line}\n`;
    if (this.pending.length >= CHUNK) this.flush();
    else this.timer ??= setTimeout(() => this.flush(), FLUSH_MS);
  }

  /** What has been written up to now. Later lines are not part of it. */
  respond(): Response {
    this.flush();
    if (this.failure) throw new Refusal(404, this.failure.message);
    const { size } = this;
    let position = 0;
    const body = new ReadableStream<Uint8Array>({
      pull: async (controller) => {
        if (position === size || this.closed) return controller.close();
        const buffer = Buffer.allocUnsafe(Math.min(CHUNK, size - position));
        const { bytesRead } = await readAt(this.descriptor, buffer, 0, buffer.length, position);
        if (bytesRead === 0) throw new Error("The trajectory file has been cut short");
        position += bytesRead;
        controller.enqueue(buffer.subarray(0, bytesRead));
      },
    });
    const length = String(size);
    const headers = {
      "content-type": "application/jsonl",
      "content-length": length,
      "x-trajectory-total-bytes": length,
    };
    return new Response(body, { headers });
  }

  /** Throws if any line was lost. */
  close(): void {
    if (this.closed) return;
    this.flush();
    this.closed = true;
    process.off("exit", this.flushAtExit);
    closeSync(this.descriptor);
    if (this.failure) throw this.failure;
  }

  private flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const bytes = Buffer.from(this.pending);
    this.pending = "";
    if (this.failure || this.closed) return;
    try {
      writeFileSync(this.descriptor, bytes);
      this.size += bytes.length;
    } catch (error) {
      this.failure = new Error(`The trajectory could not be written: ${messageOf(error)}`);
      // The world goes on without it, so whoever runs it must hear now and not at the end.
      process.emitWarning(this.failure.message);
    }
  }
}
