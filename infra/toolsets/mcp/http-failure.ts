import { StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { messageOf } from "../../../events/failure.ts";
import { neverConnected, rootCause } from "../../servers/causes.ts";
import { NoAnswer } from "../port.ts";
import { Undelivered } from "./link.ts";

const MOST_COMPLAINT = 500;

/** What a failed POST means for its request. Only the origin is named, since some servers have a key in their path. */
export function httpFailure(error: unknown, { origin }: URL, hasSession: boolean): Error {
  if (neverConnected(error)) {
    return new Undelivered(
      `${origin} cannot be reached: ${causeOf(error)}. Check that it is running, and that "url" is right.`,
    );
  }

  const status = error instanceof StreamableHTTPError ? (error.code ?? 0) : 0;
  if (status < 300) return new NoAnswer(`${origin} gave no answer that could be read: ${causeOf(error)}`);

  const complaint = shortened(messageOf(error).replace(/^.*?endpoint: /, ""));
  const said = `${origin} answered ${status}${complaint && `: ${complaint}`}`;

  // The protocol says 404 for a session that has gone, and many servers say 400.
  if (hasSession && (status === 404 || (status === 400 && /session/i.test(complaint)))) return new Undelivered(said);
  return status >= 500 ? new NoAnswer(said) : new Error(said + remedyFor(status));
}

function remedyFor(status: number): string {
  if (status === 401 || status === 403) return '. Give it a valid token under "headers". OAuth is not supported.';
  if (status === 404 || status === 405) return '. Check that "url" is its streamable HTTP endpoint, often /mcp.';
  return "";
}

function causeOf(error: unknown): string {
  return shortened(rootCause(error));
}

/** It is cut between words, since half a secret would not be recognised and hidden. */
function shortened(text: string): string {
  return (text.length > MOST_COMPLAINT ? text.slice(0, MOST_COMPLAINT).replace(/[^\s"]*$/, "…") : text).trim();
}
