import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { z } from "zod";
import { Problem } from "../../commands/problem.ts";
import { parsed } from "../../commands/validation.ts";
import { messageOf } from "../../events/failure.ts";
import { Callers } from "../access/callers.ts";
import { newToken } from "../access/keyring.ts";
import { Warden } from "../access/warden.ts";
import { WorkflowFiles } from "../editing/workflow-files.ts";
import { gatewayApp } from "../gateway/app.ts";
import { Hub } from "../gateway/feed/hub.ts";
import { json, responseTo } from "../gateway/http/failures.ts";
import { type Handler, listen, type Place } from "../gateway/http/listener.ts";
import { isLoopback } from "../gateway/http/origins.ts";
import { Logbook } from "../logging/logbook.ts";
import { loadSettings } from "../project/settings/settings.ts";
import type { InnerOptions } from "./base.ts";
import { type Host, openHost } from "./host.ts";
import { checkOutOfReach } from "./secrets.ts";

const SHORTEST_TOKEN = 20;
/** How long a close waits for the requests that are under way. */
const LAST_ANSWERS = 5000;

const Port = z.int().min(0).max(65_535).default(4747);
const HostName = z
  .string()
  .regex(/^[\w.-]+(:\d+)?$/, "must be a name such as troupe.example.com, with or without a port");

export interface GatewayOptions extends InnerOptions {
  port?: number;
  bind?: string;
  rate?: number;
  allowHost?: string[];
  tlsCert?: string;
  tlsKey?: string;
}

export interface Gateway {
  url: string;
  /** The admin's token, if it was made for this start. */
  newToken: string | undefined;
  warnings: string[];
  host: Host;
  close(grace: number): Promise<void>;
}

export async function openGateway(options: GatewayOptions): Promise<Gateway> {
  const { dir = ".", rate = 200, allowHost = [] } = options;
  const [port, bind] = [parsed(Port, options.port, "--port"), options.bind || "127.0.0.1"];
  const allowedHosts = allowHost.map((name) => parsed(HostName, name, "--allow-host").toLowerCase());

  const tls = tlsIn(dir, options);
  const chosen = loadSettings(dir, options.env ?? process.env).env.TROUPE_TOKEN?.trim() || undefined;
  const token = chosen ?? newToken();
  const warnings = cautionsOn({ port, bind, tls }, token);

  // The port comes first: a host that had taken work could not simply exit over it.
  let handle: Handler = whileStarting;
  const listener = await listen({ port, bind, tls }, (request, bindings) => handle(request, bindings));
  let host: Host | undefined;

  try {
    const logbook = new Logbook();
    host = await openHost({ ...options, logCopy: logbook });

    const app = await appOn(host, logbook, token, { rate, allowedHosts });
    const { base, drain } = host;
    handle = app.handle;

    async function close(grace: number): Promise<void> {
      const cancel = base.clock.after(LAST_ANSWERS, listener.cut);
      const answered = listener.close();

      app.close();
      await answered.finally(cancel);
      await drain(grace);
    }

    return { url: listener.url, newToken: chosen ? undefined : token, warnings, host, close };
  } catch (error) {
    await Promise.all([listener.close(), listener.cut(), host?.drain(0)]);
    throw error;
  }
}

async function appOn(
  { services, troubles, metrics }: Host,
  logbook: Logbook,
  adminToken: string,
  rules: { rate: number; allowedHosts: string[] },
): Promise<{ handle: Handler; close(): void }> {
  if (!services) throw new Problem("invalid", "A gateway opens the log, so it must host more than tools, or nothing.");

  await services.keyring.keys();

  const hub = new Hub(services, await services.log.head());
  const callers = new Callers(services, adminToken);
  const closing = new AbortController();
  const parts = {
    ...services,
    hub,
    troubles,
    metrics,
    logbook,
    warden: new Warden(services.runs),
    workflowFiles: new WorkflowFiles(services),
    pageDir: join(createRequire(import.meta.url).resolve("troupe/package.json"), "../dist/dashboard"),
  };

  return {
    handle: gatewayApp(parts, { ...rules, callers, closing: closing.signal }),
    close() {
      closing.abort();
      callers.close();
      hub.close();
    },
  };
}

function whileStarting({ url }: Request): Response {
  const isLiveness = new URL(url).pathname === "/healthz";
  return isLiveness ? json({ status: "alive" }) : responseTo(new Problem("unavailable", "The gateway is starting."));
}

function tlsIn(dir: string, { tlsCert, tlsKey }: { tlsCert?: string; tlsKey?: string }): Place["tls"] {
  if (tlsCert === undefined && tlsKey === undefined) return undefined;
  if (!tlsCert || !tlsKey) throw new Problem("invalid", "TLS needs both --tls-cert and --tls-key.");

  checkOutOfReach(dir, tlsKey, "the gateway's private key");
  try {
    return { cert: readFileSync(tlsCert), key: readFileSync(tlsKey) };
  } catch (error) {
    throw new Problem("invalid", `The files for TLS cannot be read: ${messageOf(error)}.`);
  }
}

/** It throws at what would be too dangerous. */
function cautionsOn({ bind, tls }: Place, token: string): string[] {
  const isOpen = !isLoopback(bind);
  const weak = `TROUPE_TOKEN has under ${SHORTEST_TOKEN} characters, and could be guessed. Try: openssl rand -hex 24`;

  if (!/^[!-~]+$/.test(token)) throw new Problem("invalid", "TROUPE_TOKEN must be ASCII with no spaces, for a header.");
  if (isOpen && token.length < SHORTEST_TOKEN) throw new Problem("invalid", weak);

  return [
    ...(token.length < SHORTEST_TOKEN ? [weak] : []),
    ...(isOpen && !tls ? ["Tokens cross the network in the clear. Add --tls-cert and --tls-key, or a proxy."] : []),
  ];
}
