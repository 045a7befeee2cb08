// What a session needs of a transport beyond the SDK's contract: to know what became of each request.

import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { ErrorCode, type JSONRPCMessage, McpError, type RequestId } from "@modelcontextprotocol/sdk/types.js";
import { isTooDeep, nestedPast } from "../../../commands/nesting.ts";
import { Problem } from "../../../commands/problem.ts";
import { NoAnswer, Unusable } from "../port.ts";

/** More than a result may be, since its images are dropped only once it has been read. */
export const MOST_MESSAGE = 16 * 1024 * 1024;

export interface Link extends Transport {
  /** Why it closed, if the server was the cause. */
  readonly ending?: string;
  /** What the server has been saying beside the protocol, as a part of a message. */
  readonly lastWords?: string;
}

/** The request certainly did not arrive, and its session is of no more use. It may be sent on a new one. */
export class Undelivered extends Problem {
  constructor(message: string) {
    super("unavailable", message);
  }
}

export function tooLarge(): Error {
  return new Unusable("The server answered, but with more than the limit of 16 MiB. The call may have taken effect.");
}

/** Ends one request and no other. No server can send the like, since an `Error` does not come out of JSON. */
export function failureOf(id: RequestId, error: Error): JSONRPCMessage {
  return { jsonrpc: "2.0", id, error: { code: ErrorCode.InternalError, message: error.message, data: error } };
}

/** In place of an answer that is too deep, its request's failure. Any other such message is dropped. */
export function withinDepth(message: JSONRPCMessage): JSONRPCMessage | undefined {
  if (!isTooDeep(message)) return message;
  if ("method" in message || message.id === undefined) return undefined;

  return failureOf(message.id, new Unusable(`The server's answer is ${nestedPast()}. The call may have taken effect.`));
}

/** What the SDK's rejection of a request means for the call. */
export function meaningOf(error: unknown, link: Link): unknown {
  if (!(error instanceof McpError)) return error;
  if (error.data instanceof Error) return error.data;

  // A proxy passes these two on when it loses the server behind it.
  const isCutOff = error.code === ErrorCode.ConnectionClosed && error.message.endsWith("Connection closed");
  if (!isCutOff && error.code !== ErrorCode.RequestTimeout) return error;

  return new NoAnswer(link.ending ?? `The server gave no answer: ${error.message}`);
}
