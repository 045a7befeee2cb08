// A route says all about itself in one place. The router, the OpenAPI document and the check of roles read it.
import type { ServerResponse } from "node:http";
import type { z } from "zod";
import type { Role } from "../../events/access.ts";
import type { Caller } from "../access/rights.ts";
import type { Parts } from "./parts.ts";

/** `scoped` is any token at all: the route itself holds it to its roles and its agents. */
export type Audience = "anyone" | "scoped" | Role;

interface Asked<Who, Query, Body> {
  caller: Who extends "anyone" ? Caller | undefined : Caller;
  /** What stands for the path's `{placeholder}`. */
  param: string;
  query: Query;
  body: Body;
  headers: Headers;
  response: ServerResponse;
  /** Aborts when the caller leaves, its token is revoked or the gateway closes. */
  signal: AbortSignal;
}

export interface Route<
  Who extends Audience = Audience,
  Query extends z.ZodObject = z.ZodObject,
  Body extends z.ZodType = z.ZodType,
  Answer extends z.ZodType = z.ZodType,
> {
  /** Its `operationId`. */
  name: string;
  method: "GET" | "POST" | "PUT" | "DELETE";
  path: string;
  summary: string;
  audience: Who;
  /** It costs nothing, and is held to no rate. */
  isProbe?: true;
  query?: Query;
  body?: Body;
  /** The schema of its JSON, or else its media type. */
  answer: Answer | string;
  /** What its statuses mean, if it has more than a plain 200. */
  statuses?: Record<number, string>;
  handle(
    asked: Asked<Who, z.output<Query>, z.output<Body>>,
    parts: Parts,
  ): Promise<NoInfer<z.output<Answer>> | Response>;
}

export function route<
  Who extends Audience,
  Query extends z.ZodObject,
  Body extends z.ZodType,
  Answer extends z.ZodType = z.ZodNever,
>(definition: Route<Who, Query, Body, Answer>): Route {
  return definition as unknown as Route;
}
