// What becomes of a command that travels over a bus.
import { z } from "zod";
import { Json } from "../events/json.ts";
import { PROBLEM_CODES, Problem, type ProblemCode } from "./problem.ts";

const MOST_ERROR_CHARACTERS = 2000;
const MOST_NAME_CHARACTERS = 200;

const Committed = z
  .object({
    status: z.literal("committed"),
    id: z.string().optional(),
    stream: z.string(),
    version: z.int(),
    position: z.string(),
    answer: Json.optional().describe("From an actor that answers its commands."),
  })
  .describe("The receipt: the command is in the log.");

const Queued = z
  .object({ status: z.literal("queued"), id: z.string(), reason: z.string() })
  .describe("NATS holds the command, and no host has committed it yet. Send the same id again to get the receipt.");
export type Queued = z.infer<typeof Queued>;

export const Refused = z
  .object({
    status: z.literal("refused"),
    type: z.string().optional(),
    id: z.string().optional(),
    to: z.string().optional(),
    error: z.string(),
    errorCode: z.string().describe(`One of ${PROBLEM_CODES.join(", ")}. More may be added.`),
  })
  .describe("The command was turned down. Its type, id and addressee are given where they could be read.");
export type Refused = z.infer<typeof Refused>;

export const Reply = z.discriminatedUnion("status", [Committed, Queued, Refused]);
export type Reply = z.infer<typeof Reply>;

export const Accepted = z.discriminatedUnion("status", [Committed, Queued]);
export type Accepted = z.infer<typeof Accepted>;

/** The bus topic on which each refusal is announced. */
export const REFUSALS = "refused";

/** `command` may be anything at all. Texts are cut, so that a refusal always fits in a message. */
export function refusalOf(command: unknown, { message, code }: Problem): Refused {
  const [type, id, to] = ["type", "id", "to"].map((field) => {
    const value: unknown = Object(command)[field];
    return typeof value === "string" ? value.slice(0, MOST_NAME_CHARACTERS) : undefined;
  });

  return { status: "refused", type, id, to, error: message.slice(0, MOST_ERROR_CHARACTERS), errorCode: code };
}

export function problemIn({ error, errorCode }: Refused): Problem {
  return new Problem(errorCode as ProblemCode, error);
}

export interface SendOptions {
  /** Ends the waiting. A command that has been queued stays queued. */
  signal?: AbortSignal;
  /** In a cluster: told that the command is waiting for a host, and again if the reason changes. */
  onQueued?(queued: Queued & { to: string }): void;
}
