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
import { parseBody, REQUEST_LIMITS, readText, SNAPSHOT_LIMITS } from "./body.js";
import type { Guard } from "./guard.js";
import type { LazySessions } from "./lazy-sessions.js";

export type Respond = (c: Context) => Response;

type Refuse = (error: unknown) => Response;

/** It may throw, but hands a later error to `refuse`: a `catch` on top would cost every request one more promise. */
type Answer = (c: Context, refuse: Refuse) => Response | Promise<Response>;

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
    guarded(site, MCP_PATH, false, (c, refuse) => answerMcp(site, c).catch(refuse)),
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

function responderFor<On>(site: Site<On>, method: Method<On>): Answer {
  const { verb, request, handle } = method;
  if (!handle) throw new Error(`Nothing answers ${method.endpoint}`);
  const answer = (c: Context, params: unknown, refuse: Refuse): Response | Promise<Response> => {
    const body = handle(site.served, params, new HttpCaller(c, site));
    return body instanceof Promise ? body.then((value) => Response.json(value)).catch(refuse) : Response.json(body);
  };
  if (!request) return (c, refuse) => answer(c, undefined, refuse);
  if (verb === "GET") return (c, refuse) => answer(c, c.req.query(), refuse);
  const limits = method.endpoint === putSnapshot.endpoint ? SNAPSHOT_LIMITS : REQUEST_LIMITS;
  return (c, refuse) =>
    readText(c, limits).then((text) => {
      try {
        return answer(c, parseBody(text, limits), refuse);
      } catch (error) {
        return refuse(error);
      }
    }, refuse);
}

/** Its fields are getters, because most methods ask for none, and a signal is costly to make. */
class HttpCaller implements Caller {
  private readonly context: Context;
  private readonly site: Pick<Site<never>, "roleOf">;

  constructor(context: Context, site: Pick<Site<never>, "roleOf">) {
    this.context = context;
    this.site = site;
  }

  get role(): string {
    return this.site.roleOf(this.context);
  }

  get url(): string {
    return this.context.req.url;
  }

  get signal(): AbortSignal {
    return this.context.req.raw.signal;
  }
}

async function answerMcp<On>(site: Site<On>, c: Context): Promise<Response> {
  const body = c.req.method === "POST" ? parseBody(await readText(c, REQUEST_LIMITS), REQUEST_LIMITS) : undefined;
  return (await site.sessions.get()).handle(c.req.raw, body, site.roleOf(c));
}

function guarded(
  { guard, faultText }: Pick<Site<never>, "guard" | "faultText">,
  endpoint: string,
  open: boolean,
  answer: Answer,
): (c: Context) => Response | Promise<Response> {
  const refuse = (error: unknown): Response => {
    const status = statusOf(error);
    const text = status === 500 && !(error instanceof Refusal) && faultText ? faultText : messageOf(error);
    const headers = status === 401 ? { "www-authenticate": "Bearer" } : undefined;
    return Response.json(errorBody(endpoint, status, text), { status, headers });
  };
  return (c) => {
    try {
      guard.check(c.req, open);
      return answer(c, refuse);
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
