// What the client's errors mean to the log's callers.
import { AccessDeniedError, MaxAppendSizeExceededError, StreamDeletedError } from "@eventstore/db-client";
import { Problem } from "../../../commands/problem.ts";
import { messageOf } from "../../../events/failure.ts";
import { unreachable } from "../../servers/address.ts";

export function silence(milliseconds: number): Error {
  return new Error(`it gave no answer for ${milliseconds / 1000} seconds`);
}

/** For a call that changes nothing, or was never sent. */
export function harmlessFailure(error: unknown, shown: string): Problem {
  return refusalOf(error, shown) ?? unreachable("EventStoreDB", shown, causeOf(error));
}

/** It is no `Problem`, since that would promise that nothing was written. */
export function unknownFate(error: unknown, shown: string): Error {
  const message = `EventStoreDB at ${shown} did not confirm a write, which it may have stored: ${causeOf(error)}.`;
  return new Error(message, { cause: error });
}

/** The server's definite "no", which asking again will not change. */
export function refusalOf(error: unknown, shown: string): Problem | undefined {
  const server = `EventStoreDB at ${shown}`;

  if (error instanceof Problem) return error;
  if (error instanceof AccessDeniedError) {
    const remedy = "Check the user and password in its URL. The user must be allowed to write streams and read $all.";
    return new Problem("invalid", `${server} denied access. ${remedy}`);
  }
  if (error instanceof MaxAppendSizeExceededError) {
    return new Problem("storage", `${server} refused an append as too large. Set its MaxAppendSize to 1 MiB or more.`);
  }
  if (error instanceof StreamDeletedError) {
    return new Problem("storage", `${server} has deleted the stream ${error.streamName} for good. Use another id.`);
  }
  return undefined;
}

export function damaged(what: string): Problem {
  const remedy = "Restore it from a backup, and let nothing else write, truncate or delete Troupe's streams.";
  return new Problem("storage", `The log in EventStoreDB is damaged: ${what}. ${remedy}`);
}

function causeOf(error: unknown): string {
  return messageOf(error)
    .replace(/\s*Resolution note:.*$/s, "")
    .replace(/[.\s]+$/, "");
}
