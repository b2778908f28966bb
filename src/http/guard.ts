import { createHash, timingSafeEqual } from "node:crypto";
import { isIPv6 } from "node:net";
import type { HonoRequest } from "hono";
import { Refusal } from "../protocol/index.js";
import { InputError, quote } from "../time/index.js";

const LOOPBACK_NAMES = ["127.0.0.1", "localhost", "[::1]"];

export interface GuardOptions {
  /** With one, a guarded route needs `Authorization: Bearer <token>`. */
  token?: string;
  /** Names by which the server may be reached, beside those of the loopback address. */
  allowedHosts?: readonly string[];
}

/** Keeps out web pages, which reach a local port under a name or from an origin of their own, and the tokenless. */
export class Guard {
  private readonly hostnames: Set<string>;
  private readonly tokenDigest: Buffer | undefined;
  /** Nearly every request repeats the last one's host, and parsing it is a good part of a small request's cost. */
  private lastHost: string | undefined;

  constructor({ token, allowedHosts = [] }: GuardOptions) {
    if (token !== undefined && !/^[!-~]+$/.test(token)) {
      throw new InputError("The control token must be printable ASCII with no spaces, or no header could carry it");
    }
    this.hostnames = new Set([...LOOPBACK_NAMES, ...allowedHosts.map(hostnameOf)]);
    this.tokenDigest = token === undefined ? undefined : digestOf(token);
  }

  check(request: HonoRequest, open: boolean): void {
    const host = request.header("host") ?? new URL(request.url).host;
    if (host !== this.lastHost) {
      if (!this.ownUrl(`http://${host}`)) throw new Refusal(403, `The Host ${quote(host)} is not allowed`);
      this.lastHost = host;
    }
    const origin = request.header("origin");
    if (origin !== undefined && this.ownUrl(origin)?.port !== new URL(`http://${host}`).port) {
      throw new Refusal(403, `The Origin ${quote(origin)} is not allowed`);
    }
    if (open || !this.tokenDigest) return;
    const [, token = ""] = /^Bearer +(.*)$/i.exec(request.header("authorization") ?? "") ?? [];
    if (!timingSafeEqual(digestOf(token), this.tokenDigest)) {
      throw new Refusal(401, "This route needs the control token, as Authorization: Bearer <token>");
    }
  }

  private ownUrl(text: string): URL | undefined {
    const url = URL.canParse(text) ? new URL(text) : undefined;
    return url && this.hostnames.has(url.hostname) ? url : undefined;
  }
}

/** A name or an address as a URL spells it. */
export function hostnameOf(host: string): string {
  const url = `http://${isIPv6(host) ? `[${host}]` : host}`;
  if (host.includes("/") || !URL.canParse(url)) throw new InputError(`${quote(host)} is not a host name or an address`);
  return new URL(url).hostname;
}

/** Digests have one length, so comparing them shows nothing of the token's. */
function digestOf(token: string): Buffer {
  return createHash("sha256").update(token).digest();
}
