import { Problem } from "../../commands/problem.ts";

/**
 * A server's URL as a message may show it. It is cut as text and never parsed, because a password with an
 * unescaped `/` or `#` parses as something else.
 */
export function shownAddress(url: string): string {
  const [, scheme = "", rest = ""] = /^([a-z+]+:\/\/)?(.*)$/is.exec(url.trim()) ?? [];
  const isInQuery = /[?&]password=/i.test(rest);
  const address = isInQuery ? rest.replace(/[?&]password=.*$/is, "") : rest;

  return scheme + address.slice(address.lastIndexOf("@") + 1).replace(/[?#].*$/s, "");
}

/** Whatever was asked did not reach the server, or changes nothing and may be asked again. */
export function unreachable(server: string, url: string, cause: string): Problem {
  const remedy = "Check that it is running, and that the address is right.";
  return new Problem("unavailable", `${server} at ${shownAddress(url)} cannot be reached: ${cause}. ${remedy}`);
}
