import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";
import type { JsonObject } from "../../events/json.ts";
import type { Toolset } from "../../infra/toolsets/port.ts";
import { ApiSettings } from "../../services/project/toolsets/apis.ts";
import { openApi } from "../../services/system/toolsets/apis.ts";
import { type Files, folder } from "../support/folder.ts";
import { VirtualClock } from "../support/virtual-clock.ts";

export interface Received {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}

/** What it returns is sent as JSON. If that is nothing, the answer is its own to give. */
type Answer = (request: Received, response: ServerResponse) => unknown;

/** A real HTTP server on loopback. */
export async function serve(answer: Answer = () => ({ ok: true }), at = { host: "127.0.0.1", port: 0 }) {
  const received: Received[] = [];
  const sockets: unknown[] = [];

  const server = createServer(async (incoming, response) => {
    const { method = "", url = "", headers } = incoming;
    const request = { method, url, headers, body: Buffer.concat(await incoming.toArray()).toString() };
    received.push(request);

    const value = await answer(request, response);
    if (value === undefined || value === response) return;
    response.setHeader("content-type", "application/json").end(JSON.stringify(value));
  });

  await once(server.on("connection", (socket) => sockets.push(socket)).listen(at), "listening");
  const { port } = server.address() as AddressInfo;

  const close = () => new Promise<void>((closed) => server.close(() => closed()).closeAllConnections());
  onTestFinished(close);
  return { url: `http://${at.host}:${port}`, port, received, sockets, close };
}

export const redirect = (response: ServerResponse, location: string, status = 302) =>
  response.writeHead(status, { location }).end();

export async function using(toolset: Toolset) {
  onTestFinished(() => toolset.close());
  const members = Object.fromEntries((await toolset.members()).map((member) => [member.name, member]));

  function call(name: string, input: JsonObject = {}, signal = new AbortController().signal) {
    const member = members[name];
    if (!member) throw new Error(`no tool ${name} in ${Object.keys(members)}`);
    return member.run(input, { key: "key-1", signal });
  }

  async function failure(...given: Parameters<typeof call>) {
    const outcome = await call(...given).catch((error: Error) => error);
    if (outcome instanceof Error) return outcome;
    throw new Error(`it gave ${JSON.stringify(outcome)}`);
  }

  return { members, call, failure };
}

/** An entry of `apis`, opened as a host opens it. */
export async function api(settings: unknown, files: Files = {}) {
  const clock = new VirtualClock();
  const warnings: string[] = [];
  const around = { dir: folder(files), clock, warn: (_: object, message: string) => void warnings.push(message) };

  return { ...(await using(await openApi(ApiSettings.parse(settings), around))), clock, warnings };
}
