// Keeps other web pages out. No answer ever carries a CORS header.
import { isIP } from "node:net";
import { Problem } from "../../../commands/problem.ts";

/** `allowed` holds names in lower case, each with or without a port. */
export function checkOrigin(headers: Headers, allowed: readonly string[]): void {
  const [host, origin] = [headers.get("host") ?? "", headers.get("origin")];
  const name = hostnameOf(host);

  // A page can point a name of its own at this machine, but not an address.
  const isOwn = name === "localhost" || isIP(name.replace(/^\[|\]$/g, "")) > 0;
  if (!isOwn && !allowed.some((each) => hostnameOf(each) === name)) {
    throw new Problem("forbidden", `This gateway does not go by "${name}". If it should, start it with --allow-host.`);
  }

  // A proxy may have put its own Host on the request, and leaves the Origin as it was.
  const page = origin?.toLowerCase().replace(/^https?:\/\//, "");
  if (page !== undefined && page !== host.toLowerCase() && !allowed.includes(page)) {
    throw new Problem("forbidden", `A page from ${origin} may not use this gateway.`);
  }
}

export function isLoopback(address: string): boolean {
  return address === "localhost" || address === "::1" || (isIP(address) === 4 && address.startsWith("127."));
}

function hostnameOf(host: string): string {
  return host.toLowerCase().replace(/:\d*$/, "");
}
