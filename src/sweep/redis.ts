// What a sweep and its workers share in order to meet in Redis.
import { setTimeout } from "node:timers/promises";
import type { Redis } from "ioredis";
import { InputError, messageOf } from "../time/errors.js";
import type { Fingerprint } from "./fingerprint.js";
import type { JobTemplate } from "./jobs.js";

const CONNECT_MS = 4000;

/** A connection that is not made again counts as lost once a command has had no answer for this long. */
export const SILENCE_MS = 10_000;

type BullMq = Pick<typeof import("bullmq"), "Queue" | "QueueEvents" | "Worker" | "UnrecoverableError" | "WaitingError">;

/** What a worker tells a sweep whose job it will not do. */
export interface Refusal {
  host: string;
  message: string;
  /** Those of the worker's own copy, if it has one that loads. */
  parts?: Fingerprint["parts"];
}

/** A sweep listens here for as long as it lives. */
export function refusalChannel({ sweep, hash }: JobTemplate): string {
  return `tickless:refusals:${sweep}-${hash}`;
}

export function queueName(name = "tickless"): string {
  if (!/^[\w.-]+$/.test(name)) throw new InputError("queue: a name may have only letters, digits, `_`, `.` and `-`");
  return name;
}

async function importPeers(): Promise<[BullMq, { Redis: typeof Redis }]> {
  try {
    return await Promise.all([import("bullmq"), import("ioredis")]);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_MODULE_NOT_FOUND") throw error;
    throw new InputError("--redis needs BullMQ. Install it with: npm install bullmq ioredis");
  }
}

/** Messages name only the address, since the URL may hold a password. */
function addressOf(url: string): string {
  const parsed = URL.parse(url);
  if (parsed?.host && /^rediss?:$/.test(parsed.protocol)) return parsed.host;
  throw new InputError("redis: expected a URL such as redis://127.0.0.1:6379, or rediss:// for TLS");
}

export interface Connection {
  bullmq: BullMq;
  client: Redis;
  address: string;
}

/** The first attempt to connect is the only one. Afterwards, a lost connection is made again if `reconnects`. */
export async function connectRedis(url: string, reconnects: boolean): Promise<Connection> {
  const address = addressOf(url);
  const [bullmq, { Redis }] = await importPeers();
  const once = { retryStrategy: null, socketTimeout: SILENCE_MS };
  const client = new Redis(url, { maxRetriesPerRequest: null, ...(!reconnects && once) });
  try {
    await new Promise((resolve, reject) => {
      client.once("ready", resolve).on("error", reject);
      client.once("close", () => reject(new Error("it closed the connection")));
      void setTimeout(CONNECT_MS, new Error(`no answer in ${CONNECT_MS / 1000} s`), { ref: false }).then(reject);
    });
  } catch (error) {
    client.disconnect();
    // A host with two addresses fails with an error that has a code and no message.
    throw new Error(`cannot reach Redis at ${address}: ${messageOf(error) || (error as NodeJS.ErrnoException).code}`);
  }
  return { bullmq, client, address };
}
