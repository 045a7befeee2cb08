// What lies behind the error of a request.
import { messageOf } from "../../events/failure.ts";

const OPENING_CALLS: unknown[] = ["getaddrinfo", "connect"];
const OPENING_CODES = /^UND_ERR_CONNECT_TIMEOUT$|CERT|^UNABLE_TO_VERIFY_|^ERR_SSL_WRONG_VERSION_NUMBER$/;
const OPENING_MESSAGES = /before secure TLS connection was established/;

/**
 * Whether a request failed while it looked up, dialled or shook hands with the server, and so sent nothing.
 * An error that is not known to mean that may have come after the request.
 */
export function neverConnected(thrown: unknown): boolean {
  if (thrown instanceof AggregateError) return thrown.errors.length > 0 && thrown.errors.every(neverConnected);
  if (!(thrown instanceof Error)) return false;

  const { syscall, code, message, cause }: NodeJS.ErrnoException = thrown;
  if (OPENING_CALLS.includes(syscall) || OPENING_CODES.test(String(code))) return true;

  return OPENING_MESSAGES.test(message) || neverConnected(cause);
}

/** The innermost message. Where each address of a name failed, it is that of the first. */
export function rootCause(thrown: unknown): string {
  if (thrown instanceof AggregateError) return rootCause(thrown.errors[0]);
  return thrown instanceof Error && thrown.cause ? rootCause(thrown.cause) : messageOf(thrown);
}
