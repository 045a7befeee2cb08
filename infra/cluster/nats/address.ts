import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { checkServerIdentity, type ConnectionOptions as TlsOptions } from "node:tls";
import { type ConnectionOptions, credsAuthenticator } from "nats";
import { Problem } from "../../../commands/problem.ts";
import { suggest } from "../../../commands/suggestion.ts";
import { messageOf } from "../../../events/failure.ts";
import { shownAddress } from "../../servers/address.ts";

const FILES = ["ca", "cert", "key", "creds"];
const SHAPE = /^(nats|tls):\/\/(?:(.*)@)?([^@/?#\s]+)\/?(?:\?([^@#]*))?$/is;

/** Reads `nats://USER:PASSWORD@HOST:PORT,HOST:PORT?ca=FILE`. The client itself ignores all but the hosts. */
export function optionsFrom(url: string, dir: string): ConnectionOptions {
  const wrong = (cause: string): Problem => new Problem("invalid", `The bus address ${shownAddress(url)} ${cause}`);

  const [, scheme, login, hosts, query] = SHAPE.exec(url.trim()) ?? [];
  const servers = hosts?.split(",") ?? [];
  if (!scheme || !servers.every((server) => URL.canParse(`nats://${server}`))) {
    throw wrong("is not of the form nats://HOST:PORT or tls://HOST:PORT.");
  }

  const files = [...new URLSearchParams(query)].map(([name, path]): [string, string] => {
    if (!FILES.includes(name)) throw wrong(`has an unknown option.${suggest(name, FILES)}`);

    try {
      return [name, readFileSync(resolve(dir, path), "utf8")];
    } catch (error) {
      throw wrong(`names a "${name}" file that cannot be read: ${messageOf(error)}.`);
    }
  });
  const { creds, ...tls } = Object.fromEntries(files);

  return {
    servers,
    ...credentialsIn(login),
    ...(creds !== undefined && { authenticator: credsAuthenticator(Buffer.from(creds)) }),
    ...((scheme.toLowerCase() === "tls" || Object.keys(tls).length > 0) && {
      tls: { ...tls, ...identityCheck(servers) } as ConnectionOptions["tls"],
    }),
  };
}

/** Left to itself, the client would check a server that is given by its IP address against "localhost". */
function identityCheck(servers: string[]): Pick<TlsOptions, "checkServerIdentity"> {
  const names = servers.map((server) => new URL(`nats://${server}`).hostname.replace(/^\[|\]$/g, ""));

  return {
    checkServerIdentity(_name, certificate) {
      const errors = names.map((name) => checkServerIdentity(name, certificate));
      return errors.includes(undefined) ? undefined : errors[0];
    },
  };
}

function credentialsIn(login: string | undefined): ConnectionOptions {
  if (!login) return {};

  const colon = login.indexOf(":");
  if (colon < 0) return { token: decoded(login) };
  return { user: decoded(login.slice(0, colon)), pass: decoded(login.slice(colon + 1)) };
}

/** A password that was pasted in as it is may hold a bare `%`. */
function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
