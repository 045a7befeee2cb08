import type { Credentials } from "@eventstore/db-client";
import { Problem } from "../../../commands/problem.ts";
import { shownAddress } from "../../servers/address.ts";

export interface Settings {
  /** The address as a message may show it. */
  shown: string;
  scheme: string;
  hosts: string;
  prefix: string;
  credentials: Credentials | undefined;
  /** The client's options, by their names in lower case. */
  options: Record<string, string>;
}

const SHAPE = /^(?:esdb|kurrentdb)(\+discover)?:\/\/(?:([^:/?#@]+):([^/?#]*)@)?([^/?#@]+)\/?(?:\?([^@#]*))?$/;
const HOST = /^[\w.-]+(?::(\d+))?$/;
const PREFIX = /^[\w-]{1,64}$/;
const EXAMPLE = "Write it as esdb://USER:PASSWORD@HOST:2113?tls=true, and percent-encode any / ? # % or @ in a value";

/** The client would only warn of any other, by printing the whole URL. */
const OPTIONS = [
  "prefix",
  "tls",
  "tlsCAFile",
  "userCertFile",
  "userKeyFile",
  "connectionName",
  "keepAliveInterval",
  "keepAliveTimeout",
  "maxDiscoverAttempts",
  "discoveryInterval",
  "gossipTimeout",
];

/** The client never sees the password as part of a URL, because its errors and warnings quote URLs. */
export function parseUrl(url: string): Settings {
  const [, discover = "", username, password = "", hosts, query = ""] = SHAPE.exec(url.trim()) ?? [];
  if (!hosts?.split(",").every(isHost)) throw malformed(EXAMPLE);

  const { prefix = "troupe", ...options } = optionsOf(query);
  if (!PREFIX.test(prefix)) throw malformed('Its prefix must be 1 to 64 letters, digits, "_" or "-"');

  const credentials = username === undefined ? undefined : credentialsOf(username, password);
  return { shown: shownAddress(url), scheme: `esdb${discover}`, hosts, prefix, credentials, options };
}

/** It quotes no part of the address: in a malformed URL, any of it could be the password. */
export function malformed(remedy: string): Problem {
  return new Problem("invalid", `The EventStoreDB URL cannot be used. ${remedy.replace(/\.$/, "")}.`);
}

function isHost(host: string): boolean {
  const match = HOST.exec(host);
  return match !== null && Number(match[1] ?? 0) <= 65_535;
}

function optionsOf(query: string): Record<string, string> {
  const pairs = query.split("&").filter(Boolean);

  return Object.fromEntries(
    pairs.map((pair) => {
      const [name = "", ...value] = pair.split("=");
      const isKnown = OPTIONS.some((option) => option.toLowerCase() === name.toLowerCase());
      if (!isKnown) throw malformed(`It has no option "${name}". The options are ${OPTIONS.join(", ")}`);

      return [name.toLowerCase(), value.join("=")];
    }),
  );
}

function credentialsOf(username: string, password: string): Credentials {
  try {
    return { username: decodeURIComponent(username), password: decodeURIComponent(password) };
  } catch {
    throw malformed(EXAMPLE);
  }
}
