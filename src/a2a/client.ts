import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError, LONGEST_TIMER_MS, quote } from "../time/index.js";
import type { Part } from "./parts.js";
import { A2aError, type A2aReply, type SendOptions } from "./types.js";
import type { Progress, Wire } from "./wire.js";

const SEND_TRIES = 5;
const FIRST_RESEND_MS = 250;
const FIRST_POLL_MS = 5;
const POLL_FAILURE_MS = 5000;
const LONGEST_POLL_MS = 60_000;
const CANCEL_MS = 2000;

/** Talks to one A2A peer, in version 0.3 or 1.0. It needs no agent card, and loads the SDK on first use. */
export class A2aClient {
  private readonly endpoint: string;
  private wire: Promise<Wire> | undefined;

  /** Requests go to `/a2a` under the URL, unless it ends that way already. */
  constructor(url: string) {
    const endpoint = URL.canParse(url) ? new URL(url) : undefined;
    if (endpoint?.protocol !== "http:" && endpoint?.protocol !== "https:") {
      throw new InputError(`An A2A URL must start with http:// or https://, got ${quote(url)}`);
    }
    if (endpoint.username || endpoint.password) throw new InputError("An A2A URL may not hold a user or password");
    endpoint.pathname = endpoint.pathname.replace(/(\/a2a)?\/?$/, "/a2a");
    this.endpoint = endpoint.href;
  }

  /** Sends one message and waits for its task to end. Rejects with an `A2aError`, or the reason of an abort. */
  async send(parts: readonly Part[], options: SendOptions): Promise<A2aReply> {
    this.wire ??= import("./wire.js").then(({ Wire }) => new Wire(this.endpoint));
    const wire = await this.wire;
    const { timeoutSeconds = Number.POSITIVE_INFINITY } = options;
    options.signal?.throwIfAborted();

    const stop = new AbortController();
    const abort = (): void => stop.abort(options.signal?.reason);
    const expire = (): void => stop.abort(new A2aError(`No final answer within ${timeoutSeconds} s`, "timeout"));
    const timer = setTimeout(expire, Math.min(timeoutSeconds * 1000, LONGEST_TIMER_MS));
    options.signal?.addEventListener("abort", abort);
    let progress: Progress | undefined;
    try {
      progress = await deliver(wire, parts, options, stop.signal);
      return progress.state === "working" ? await follow(wire, progress.taskId, options, stop.signal) : progress;
    } catch (error) {
      if (!stop.signal.aborted) throw error;
      if (progress?.state === "working" && !options.once) {
        // The caller needs the reason for stopping, whatever becomes of the cancel.
        await wire.cancel(progress.taskId, AbortSignal.timeout(CANCEL_MS)).catch(() => {});
      }
      throw stop.signal.reason;
    } finally {
      clearTimeout(timer);
      options.signal?.removeEventListener("abort", abort);
    }
  }
}

async function deliver(
  wire: Wire,
  parts: readonly Part[],
  { contextId, once = false }: SendOptions,
  signal: AbortSignal,
): Promise<Progress> {
  // Every try has the same id, so that a peer which did get an earlier one can tell.
  const message = { messageId: randomUUID().replaceAll("-", ""), contextId, parts };
  for (let tries = 1; ; tries++) {
    try {
      return await wire.send(message, once, signal);
    } catch (error) {
      const unreachable = error instanceof A2aError && error.failure === "unreachable";
      if (once || !unreachable || tries === SEND_TRIES) throw error;
      await sleep(FIRST_RESEND_MS * 2 ** (tries - 1), undefined, { signal });
    }
  }
}

/** Polls soon at first, so that a quick peer does not cost a whole interval. */
async function follow(
  wire: Wire,
  taskId: string,
  { pollIntervalSeconds = 2, once = false }: SendOptions,
  signal: AbortSignal,
): Promise<A2aReply> {
  for (let polls = 0, failures = 0; ; polls++) {
    const waitMs = Math.min(FIRST_POLL_MS * 1.5 ** polls, pollIntervalSeconds * 1000) + failures * POLL_FAILURE_MS;
    await sleep(Math.min(waitMs, LONGEST_POLL_MS), undefined, { signal });
    try {
      const progress = await wire.poll(taskId, signal);
      if (progress.state !== "working") return progress;
      failures = 0;
    } catch (error) {
      if (once || !mayPass(error)) throw error;
      failures++;
    }
  }
}

/** A 4xx says that the request is wrong, so the same request would fail again. */
function mayPass(error: unknown): boolean {
  return error instanceof A2aError && (error.status === undefined || error.status < 400 || error.status >= 500);
}
