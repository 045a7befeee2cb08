// How a failure is told over HTTP.
import { z } from "zod";
import { PROBLEM_CODES, Problem, type ProblemCode } from "../../../commands/problem.ts";

const MOST_ERROR_CHARACTERS = 2000;

const STATUSES: Record<ProblemCode, number> = {
  invalid: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  refused: 409,
  quarantined: 409,
  cancelled: 409,
  unavailable: 503,
  storage: 503,
  busy: 503,
  internal: 500,
  closed: 503,
};

export const Reason = z.object({
  error: z.string().describe("The thing, the cause and the way out."),
  errorCode: z.string().describe(`One of ${PROBLEM_CODES.join(", ")}. More may be added.`),
});

/** A problem for which HTTP has a status, or a header, of its own. */
export class Rejection extends Problem {
  readonly status: number;
  readonly headers: Record<string, string>;

  constructor(status: number, code: ProblemCode, message: string, headers: Record<string, string> = {}) {
    super(code, message);
    this.status = status;
    this.headers = headers;
  }
}

export function json(body: unknown, status = 200, headers: Record<string, string> = {}): Response {
  const type = "application/json; charset=utf-8";
  return new Response(`${JSON.stringify(body)}\n`, { status, headers: { "content-type": type, ...headers } });
}

/** What was not foreseen may hold anything, so only the log is told of it. */
export function responseTo(error: unknown): Response {
  if (!(error instanceof Problem))
    return json({ error: "The gateway failed. Its log says why.", errorCode: "internal" }, 500);

  const { status, headers } = error instanceof Rejection ? error : { status: STATUSES[error.code], headers: {} };
  return json({ error: error.message.slice(0, MOST_ERROR_CHARACTERS), errorCode: error.code }, status, headers);
}
