// The way of a request: its origin, its token, its rate, its role, its input, and then its route.
import { setMaxListeners } from "node:events";
import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { z } from "zod";
import { isProblem, Problem } from "../../commands/problem.ts";
import { suggest } from "../../commands/suggestion.ts";
import { parsed } from "../../commands/validation.ts";
import type { Callers, Identified } from "../access/callers.ts";
import { demand } from "../access/rights.ts";
import { json, Rejection, responseTo } from "./http/failures.ts";
import { bodyOf, queryOf } from "./http/input.ts";
import type { Handler } from "./http/listener.ts";
import { checkOrigin } from "./http/origins.ts";
import { Rates } from "./http/rate.ts";
import type { Parts } from "./parts.ts";
import type { Route } from "./route.ts";
import { ROUTES } from "./routes/all.ts";

type Exchange = Context<{ Bindings: HttpBindings }>;

const NO_QUERY = z.strictObject({});

export interface Rules {
  callers: Callers;
  allowedHosts: readonly string[];
  /** Requests a second, for each token, and for each address that has none. */
  rate: number;
  closing: AbortSignal;
}

export function gatewayApp(parts: Parts, { callers, allowedHosts, rate, closing }: Rules): Handler {
  const app = new Hono<{ Bindings: HttpBindings }>({ strict: false });
  const rates = new Rates(parts.clock, rate);
  setMaxListeners(0, closing);

  async function admit({ req, env }: Exchange, isProbe = false): Promise<Identified> {
    checkOrigin(req.raw.headers, allowedHosts);

    const [, token] = /^Bearer +(\S+)$/i.exec(req.header("authorization") ?? "") ?? [];
    const found = token === undefined ? { caller: undefined, isCertain: true } : await callers.identify(token);

    // Behind a proxy, strangers and the balancer's probes come from one address.
    if (isProbe && token === undefined) return found;

    rates.take(found.caller ? `token ${found.caller.name}` : `address ${env.incoming.socket.remoteAddress}`);
    return found;
  }

  async function serve(route: Route, exchange: Exchange): Promise<Response> {
    const { method, path, audience, query = NO_QUERY, body, isProbe } = route;
    const { req, env } = exchange;
    const { caller, isCertain } = await admit(exchange, isProbe);

    // Health and metrics are wanted most while the log is away.
    if (!isCertain && path.startsWith("/api/")) throw new Problem("unavailable", "The gateway cannot reach its log.");

    if (audience !== "anyone") {
      if (!caller) throw unauthorized(req.header("authorization"));
      if (audience !== "scoped") demand(caller, { what: `${method} ${path}`, anyOf: [audience] });
    }

    // Probes and links add parameters of their own.
    const given = audience === "anyone" ? {} : queryOf(new URL(req.url), query);
    const asked = {
      caller,
      param: Object.values<string>(req.param())[0] ?? "",
      query: parsed(query, given, "query"),
      body: body && parsed(body, await bodyOf(req.raw), "body"),
      headers: req.raw.headers,
      response: env.outgoing,
      signal: endOf(env, [closing, ...(caller ? [caller.revoked] : [])]),
    };

    // Its body may have been minutes in coming.
    caller?.revoked.throwIfAborted();

    const answer = await route.handle(asked, parts);
    return answer instanceof Response ? answer : json(answer);
  }

  async function refuse(exchange: Exchange, problem: Problem): Promise<never> {
    await admit(exchange);
    throw problem;
  }

  for (const route of ROUTES) app.on(route.method, patternOf(route.path), (exchange) => serve(route, exchange));
  for (const { path } of ROUTES) app.all(patternOf(path), (exchange) => refuse(exchange, wrongMethod(path)));
  app.all("*", (exchange) => refuse(exchange, noRoute(exchange.req.path)));

  app.onError((error, { req, env }) => {
    if (isProblem(error, "forbidden") || (isProblem(error, "unauthorized") && req.header("authorization"))) {
      parts.logger.info(
        { path: req.path, address: env.incoming.socket.remoteAddress, reason: error.message },
        "a request was turned away",
      );
    }

    if (!(error instanceof Problem)) parts.logger.error({ error, path: req.path }, "a request failed");
    return responseTo(error instanceof Problem ? scrubbed(error, parts) : error);
  });

  return (request, bindings) => {
    bindings.outgoing.setHeader("cache-control", "no-store").setHeader("x-content-type-options", "nosniff");
    return app.fetch(request, bindings);
  };
}

/** Aborts when the response closes, or any of the others does. `AbortSignal.any` would leak on these long-lived ones. */
function endOf({ outgoing }: HttpBindings, others: AbortSignal[]): AbortSignal {
  const end = new AbortController();
  const abort = (): void => {
    end.abort();
    for (const other of others) other.removeEventListener("abort", abort);
  };

  for (const other of others) other.addEventListener("abort", abort);
  outgoing.once("close", abort);

  if (outgoing.destroyed || others.some(({ aborted }) => aborted)) abort();
  return end.signal;
}

function patternOf(path: string): string {
  return path.replace(/\{(\w+)\}/g, ":$1");
}

function unauthorized(header: string | undefined): Problem {
  const message = header
    ? 'The token is not known, or was revoked. Send it as "Authorization: Bearer TOKEN".'
    : 'A token is needed, as "Authorization: Bearer TOKEN". "troupe tokens create" makes one.';
  return new Rejection(401, "unauthorized", message, { "www-authenticate": 'Bearer realm="troupe"' });
}

function wrongMethod(path: string): Problem {
  const allow = ROUTES.flatMap((route) => (route.path === path ? route.method : [])).join(", ");
  return new Rejection(405, "invalid", `${path} takes only ${allow}.`, { allow });
}

function noRoute(path: string): Problem {
  const advice = suggest(path, new Set(ROUTES.map((route) => route.path))) || " /openapi.json lists them.";
  return new Problem("not_found", `There is no route ${path}.${advice}`);
}

function scrubbed(problem: Problem, { scrub }: Parts): Problem {
  return Object.assign(problem, { message: scrub(problem.message) });
}
