import { type Context, Hono } from "hono";
import {
  CARD_PATH,
  type Caller,
  type Card,
  cardOf,
  type Extension,
  MCP_PATH,
  type Method,
  putSnapshot,
  Refusal,
  statusOf,
} from "../protocol/index.js";
import { messageOf, quote } from "../time/index.js";
import { REQUEST_LIMITS, readJson, SNAPSHOT_LIMITS } from "./body.js";
import type { Guard } from "./guard.js";
import type { LazySessions } from "./lazy-sessions.js";

export type Respond = (c: Context) => Response | Promise<Response>;

/** What one app serves, and to whom. */
export interface Site<On> {
  extensions: readonly Extension<On>[];
  served: On;
  guard: Guard;
  roleOf(c: Context): string;
  sessions: LazySessions;
  /** The answers of the methods that have no handler. */
  streams?: ReadonlyMap<Method<On>, Respond>;
  /** Stands in for the text of an error that is not a refusal. */
  faultText?: string;
}

/** Routes have no middleware, so that a read is answered without a promise and a host app's routes are left alone. */
export function appFor<On>(site: Site<On>): Hono {
  const app = new Hono();
  let card: Card | undefined;
  const readCard = (): Response => {
    card ??= cardOf(site.extensions);
    return Response.json(card);
  };
  app.get(CARD_PATH, guarded(site, CARD_PATH, true, readCard));
  app.all(
    MCP_PATH,
    guarded(site, MCP_PATH, false, (c) => answerMcp(site, c)),
  );
  for (const method of site.extensions.flatMap(({ methods }) => Object.values(methods))) {
    const respond = site.streams?.get(method) ?? responderFor(site, method);
    app.on(method.verb, method.endpoint, guarded(site, method.endpoint, method.open ?? false, respond));
  }
  app.notFound((c) => noRoute(app, site.guard, c));
  return app;
}

/** Answers 405 where another verb would have done, and 404 otherwise. */
export function noRoute(app: Hono, guard: Guard, c: Context): Response | Promise<Response> {
  return guarded({ guard }, "", false, () => {
    const { path, method } = c.req;
    const verbs = app.routes.filter((route) => route.path === path).map((route) => route.method);
    if (verbs.length === 0) throw new Refusal(404, `There is no route ${quote(path)}`);
    const error = `${path} takes ${verbs.join(" or ")}, not ${method}`;
    return Response.json({ ok: false, error }, { status: 405, headers: { allow: verbs.join(", ") } });
  })(c);
}

function responderFor<On>(site: Site<On>, method: Method<On>): Respond {
  const { verb, request, handle } = method;
  if (!handle) throw new Error(`Nothing answers ${method.endpoint}`);
  const answer = (c: Context, params: unknown): Response | Promise<Response> => {
    const body = handle(site.served, params, new HttpCaller(c, site.roleOf(c)));
    return body instanceof Promise ? body.then((value) => Response.json(value)) : Response.json(body);
  };
  if (!request) return (c) => answer(c, undefined);
  if (verb === "GET") return (c) => answer(c, c.req.query());
  const limits = method.endpoint === putSnapshot.endpoint ? SNAPSHOT_LIMITS : REQUEST_LIMITS;
  return (c) => readJson(c, limits).then((body) => answer(c, body));
}

class HttpCaller implements Caller {
  readonly role: string;
  readonly url: string;
  private readonly request: Request;

  constructor({ req }: Context, role: string) {
    this.role = role;
    this.url = req.url;
    this.request = req.raw;
  }

  /** A getter, because a signal is costly to make and few methods ask for one. */
  get signal(): AbortSignal {
    return this.request.signal;
  }
}

async function answerMcp<On>(site: Site<On>, c: Context): Promise<Response> {
  const body = c.req.method === "POST" ? await readJson(c, REQUEST_LIMITS) : undefined;
  return (await site.sessions.get()).handle(c.req.raw, body, site.roleOf(c));
}

function guarded(
  { guard, faultText }: Pick<Site<never>, "guard" | "faultText">,
  endpoint: string,
  open: boolean,
  respond: Respond,
): Respond {
  const refuse = (error: unknown): Response => {
    const status = statusOf(error);
    const text = status === 500 && !(error instanceof Refusal) && faultText ? faultText : messageOf(error);
    const headers = status === 401 ? { "www-authenticate": "Bearer" } : undefined;
    return Response.json(errorBody(endpoint, status, text), { status, headers });
  };
  return (c) => {
    try {
      guard.check(c.req, open);
      const response = respond(c);
      return response instanceof Promise ? response.catch(refuse) : response;
    } catch (error) {
      return refuse(error);
    }
  };
}

/** AgentEnv has two shapes of error, and MCP has its own. */
function errorBody(endpoint: string, status: number, error: string): object {
  if (status === 401) return { ok: false, error };
  if (endpoint === MCP_PATH)
    return { jsonrpc: "2.0", id: null, error: { code: status === 400 ? -32700 : -32000, message: error } };
  return endpoint === "/step" || endpoint.startsWith("/tools/") ? { error } : { ok: false, error };
}
