import { once } from "node:events";
import { createServer, type Server, STATUS_CODES } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { type AddressInfo, isIPv6 } from "node:net";
import type { Duplex } from "node:stream";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { Problem } from "../../../commands/problem.ts";
import { messageOf } from "../../../events/failure.ts";
import { responseTo } from "./failures.ts";

const MOST_CONNECTIONS = 10_000;

/** A request without a Host gets its refusal in JSON, like any other. */
const OPTIONS = { requireHostHeader: false, maxHeaderSize: 16 * 1024, headersTimeout: 60_000, requestTimeout: 300_000 };

/** Longer than a load balancer's usual minute, so that it never reuses a connection that is being closed. */
const IDLE_FOR = 65_000;

const BROKEN: Record<string, [status: number, error: string]> = {
  HPE_HEADER_OVERFLOW: [431, "The address and the headers are larger than the limit of 16 KiB."],
  ERR_HTTP_REQUEST_TIMEOUT: [408, "The request took too long to arrive."],
};

export interface Place {
  port: number;
  bind: string;
  /** In PEM. */
  tls?: { cert: Buffer; key: Buffer };
}

export type Handler = (request: Request, bindings: HttpBindings) => Response | Promise<Response>;

export interface Listener {
  url: string;
  /** Answers what is under way, and then hangs up. */
  close(): Promise<void>;
  cut(): void;
}

export async function listen({ port, bind, tls }: Place, handle: Handler): Promise<Listener> {
  const server = serverFor(tls);
  const answer = getRequestListener((request, bindings) => handle(request, bindings as HttpBindings), {
    overrideGlobalObjects: false,
    errorHandler: (error) => responseTo(new Problem("invalid", `The request cannot be read: ${messageOf(error)}.`)),
  });

  server.maxConnections = MOST_CONNECTIONS;
  server.keepAliveTimeout = IDLE_FOR;
  server.on("clientError", refuseBroken).on("request", (request, response) => {
    response.once("close", () => server.listening || server.closeIdleConnections());
    void answer(request, response);
  });

  // An expectation that is not known is ignored, and not given Node's bare 417.
  server.on("checkExpectation", (request, response) => server.emit("request", request, response));

  await once(server.listen({ port, host: bind }), "listening").catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === "EADDRINUSE" ? `port ${port} is in use` : messageOf(error);
    throw new Problem("invalid", `The gateway cannot listen on ${bind}: ${cause}. Check --port and --bind.`);
  });

  return {
    url: urlOf(server.address() as AddressInfo, tls !== undefined),
    close: () => new Promise((resolve) => server.close(() => resolve())),
    cut: () => server.closeAllConnections(),
  };
}

function serverFor(tls: Place["tls"]): Server {
  try {
    return tls ? createSecureServer({ ...OPTIONS, ...tls }) : createServer(OPTIONS);
  } catch (error) {
    const remedy = "Both must be PEM, and the key must be the certificate's, with no passphrase.";
    throw new Problem("invalid", `--tls-cert and --tls-key cannot be used: ${messageOf(error)}. ${remedy}`);
  }
}

function refuseBroken({ code = "" }: NodeJS.ErrnoException, socket: Duplex): void {
  const [status, error] = BROKEN[code] ?? [400, "The request is not valid HTTP."];
  const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\ncontent-type: application/json\r\nconnection: close`;

  if (socket.writable) socket.write(`${head}\r\n\r\n${JSON.stringify({ error, errorCode: "invalid" })}\n`);
  socket.destroy();
}

function urlOf({ address, port }: AddressInfo, isSecure: boolean): string {
  const reachable = address === "0.0.0.0" || address === "::" ? "127.0.0.1" : address;
  return `${isSecure ? "https" : "http"}://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${port}`;
}
