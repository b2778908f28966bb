import * as http from "node:http";
import { urlToHttpOptions } from "node:url";
import { asText, isJsonObject, type JsonObject, readResult } from "../../kernel/index.js";
import { CARD_PATH, type Card, type CardExtension } from "../../protocol/index.js";
import { InputError, messageOf, quote } from "../../time/index.js";
import { startTimer } from "../timer.js";
import { EnvRefusal, type InvokeOptions } from "./env.js";

export interface Route {
  verb: string;
  path: string;
}

export interface RequestOptions extends InvokeOptions {
  role?: string;
  /** How often to send a request that is safe to repeat. */
  tries?: number;
}

/** Servers commonly close an idle connection after 5 s, and a request sent at that moment would be lost. */
const IDLE_MS = 4000;

/** Calls the methods on a gateway's card. It is built on `node:http`, since `fetch` gives up on an answer after 300 s. */
export class GatewayClient {
  readonly url: string;
  card!: Card;
  private readonly envId: string;
  private readonly token: string | undefined;
  private readonly send: typeof http.request;
  private readonly agent: http.Agent;
  private readonly address: http.RequestOptions;

  static async connect(
    url: string,
    envId: string,
    token: string | undefined,
    signal?: AbortSignal,
  ): Promise<GatewayClient> {
    const base = URL.canParse(url) ? new URL(url) : undefined;
    if ((base?.protocol !== "http:" && base?.protocol !== "https:") || base.username || base.password) {
      throw new InputError(`the gateway of env ${quote(envId)} needs an http or https URL with no password in it`);
    }
    const transport = base.protocol === "https:" ? await import("node:https") : http;
    const client = new GatewayClient(base.origin + base.pathname.replace(/\/+$/, ""), envId, token, transport);
    try {
      const card = await client.request("its card", { verb: "GET", path: CARD_PATH }, {}, { signal });
      if (!isJsonObject(card.capabilities)) throw new InputError(`${client.url}${CARD_PATH} is not an env card`);
      client.card = card as unknown as Card;
      return client;
    } catch (error) {
      client.close();
      throw error;
    }
  }

  private constructor(
    url: string,
    envId: string,
    token: string | undefined,
    transport: Pick<typeof http, "request" | "Agent">,
  ) {
    this.url = url;
    this.envId = envId;
    this.token = token;
    this.send = transport.request;
    this.address = urlToHttpOptions(new URL(url));
    this.agent = new transport.Agent({ keepAlive: true, timeout: IDLE_MS });
  }

  supports(uri: string, method: string): boolean {
    return routeOf(this.card, uri, method) !== undefined;
  }

  hasFeature(uri: string, feature: string): boolean {
    return extensionOf(this.card, uri)?.params?.features?.includes(feature) ?? false;
  }

  async invoke<Answer = JsonObject>(
    uri: string,
    method: string,
    params: object = {},
    options: RequestOptions = {},
  ): Promise<Answer> {
    const route = routeOf(this.card, uri, method);
    if (!route) throw new EnvRefusal(this.envId, method, 404, `its card has no such method of ${uri}`);
    for (let triesLeft = options.tries ?? 1; ; triesLeft--) {
      try {
        return (await this.request(method, route, params, options)) as Answer;
      } catch (error) {
        const isFinal = options.signal?.aborted || (error instanceof EnvRefusal && error.status < 500);
        if (triesLeft === 1 || isFinal) throw error;
      }
    }
  }

  async request(method: string, route: Route, params: object, options: RequestOptions): Promise<JsonObject> {
    const { status, body } = await this.exchange(route, params, options).catch((error) => {
      options.signal?.throwIfAborted();
      throw new Error(`env ${quote(this.envId)} at ${this.url} did not answer ${method}: ${messageOf(error)}`);
    });
    const answer = readResult(body);
    if (status < 300 && isJsonObject(answer)) return answer;
    throw new EnvRefusal(this.envId, method, status, asText((isJsonObject(answer) && answer.error) || answer));
  }

  close(): void {
    this.agent.destroy();
  }

  private async exchange(
    { verb, path }: Route,
    params: object,
    options: RequestOptions,
  ): Promise<{ status: number; body: string }> {
    const { timeoutSeconds = 30, signal, role } = options;
    const headers: http.OutgoingHttpHeaders = { "content-type": "application/json" };
    if (this.token) headers.authorization = `Bearer ${this.token}`;
    if (role !== undefined) headers["agentenv-role"] = role;
    const query = verb === "GET" ? String(new URLSearchParams(params as Record<string, string>)) : "";
    const { hostname, port, path: base } = this.address;
    const fullPath = `${base === "/" ? "" : base}${path}${query && `?${query}`}`;
    const request = this.send({ hostname, port, path: fullPath, method: verb, headers, agent: this.agent, signal });
    const timer = startTimer(timeoutSeconds, () =>
      request.destroy(new Error(`nothing came within ${timeoutSeconds} s`)),
    );
    try {
      return await new Promise((resolve, reject) => {
        request.on("error", reject).on("response", (response) => {
          let body = "";
          response.setEncoding("utf8").on("data", (chunk: string) => {
            body += chunk;
          });
          response.on("error", reject).on("end", () => resolve({ status: response.statusCode ?? 0, body }));
        });
        request.end(verb === "GET" ? undefined : JSON.stringify(params));
      });
    } finally {
      clearTimeout(timer);
    }
  }
}

function extensionOf(card: Card, uri: string): CardExtension | undefined {
  return card.capabilities?.extensions?.find((extension) => extension.uri === uri);
}

export function routeOf(card: Card, uri: string, method: string): Route | undefined {
  const { methods = {}, endpoint } = extensionOf(card, uri)?.params ?? {};
  if (!Object.hasOwn(methods, method)) return undefined;
  const path = methods[method]?.endpoint ?? endpoint;

  return path === undefined ? undefined : { verb: methods[method]?.method ?? "POST", path: path.replace(/^\/?/, "/") };
}
