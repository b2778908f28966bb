import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { hostname, networkInterfaces } from "node:os";
import { getRequestListener } from "@hono/node-server";
import type { Hono } from "hono";
import { InputError, LONGEST_TIMER_MS, messageOf } from "../time/index.js";
import type { OwnBindings } from "./body.js";
import { hostnameOf } from "./guard.js";

export const LOOPBACK = "127.0.0.1";

/** A client that reuses a connection just as the server drops it gets an error, and agents think for long. */
const KEEP_ALIVE_MS = 600_000;

export interface Address {
  /** 0, the default, picks a free one. */
  port?: number;
  /** 127.0.0.1 by default. */
  host?: string;
}

export interface Listening {
  url: string;
  /** Drops every connection. */
  close(): Promise<void>;
}

/** `lightGlobals` swaps the process's `Request` and `Response` for Hono's, which are several times faster. */
export async function listen(
  app: Hono,
  { port = 0, host = LOOPBACK }: Address,
  lightGlobals: boolean,
): Promise<Listening> {
  const listener = getRequestListener(
    (request, { incoming }) => app.fetch(request, { unreadBody: incoming } satisfies OwnBindings),
    { overrideGlobalObjects: lightGlobals },
  );
  // Node wakes twice a minute to look for half-sent requests, which matters only if strangers can connect.
  const connectionsCheckingInterval = isLoopback(host) ? LONGEST_TIMER_MS : undefined;
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS, connectionsCheckingInterval }, listener);
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    throw new InputError(`Cannot listen on ${host}, port ${port}: ${messageOf(error)}`);
  }
  return {
    url: `http://${isWildcard(host) ? LOOPBACK : hostnameOf(host)}:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

export function isLoopback(host: string): boolean {
  return /^(localhost|\[::1\]|127(\.\d+){3})$/.test(hostnameOf(host));
}

/** The names under which a server at this address is rightly reached. */
export function namesOf(host: string): string[] {
  if (!isWildcard(host)) return [host];
  const interfaces = Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []);
  return [host, hostname(), ...interfaces.map(({ address }) => address)];
}

function isWildcard(host: string): boolean {
  return ["0.0.0.0", "[::]"].includes(hostnameOf(host));
}
