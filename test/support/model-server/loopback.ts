import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setImmediate } from "node:timers/promises";

export interface Incoming {
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
  /** Settles once the answer is sent, or the client has hung up. */
  closed: Promise<void>;
}

export interface Outgoing {
  status: number;
  headers: Record<string, string>;
  writes: (string | Uint8Array)[];
  ending?: "close" | "reset" | "silence";
}

export interface Loopback {
  url: string;
  close(): Promise<void>;
}

export async function listen(answer: (incoming: Incoming) => Outgoing | Promise<Outgoing>): Promise<Loopback> {
  const server = createServer(async (request, response) => {
    const closed = new Promise<void>((resolve) => response.once("close", resolve));

    // A client may be killed in the middle of its request.
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;

    await send(response, await answer({ path: request.url ?? "", headers: request.headers, body, closed }));
  });

  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

async function send(response: ServerResponse, { status, headers, writes, ending = "close" }: Outgoing) {
  response.writeHead(status, headers).flushHeaders();

  for (const piece of writes) {
    response.write(piece);
    await setImmediate();
  }

  if (ending === "close") response.end();
  if (ending === "reset") response.socket?.resetAndDestroy();
}
