import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import type { OnFinished } from "../cluster.ts";

type Link = { client: Socket; server: Socket };

/** From the client, or to it. */
export type Way = "up" | "down";

/** A network between a client and a test's own server, which can fail in ways that a server cannot be made to. */
export async function startRelay(serverUrl: string, onFinished: OnFinished) {
  const url = new URL(serverUrl);
  const target = { host: url.hostname, port: Number(url.port) };
  const links = new Set<Link>();
  const held = new Set<Way>();
  let isSilent = false;
  let isRefusing = false;

  const relay = createServer((client) => {
    if (isRefusing) return void client.destroy();

    const server = connect(target);
    links.add({ client, server });

    for (const socket of [client, server]) socket.on("error", () => {}).setNoDelay();
    server.on("close", () => isSilent || held.has("down") || client.end());
    if (isSilent) return;

    if (!held.has("up")) client.pipe(server);
    if (!held.has("down")) server.pipe(client);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  url.port = String((relay.address() as AddressInfo).port);

  function cut() {
    for (const { client, server } of links) for (const socket of [client, server]) socket.destroy();
    links.clear();
  }

  function close() {
    cut();
    relay.close();
  }

  onFinished(close);

  return {
    url: url.href,
    close,

    /** The present connections end, and new ones work. */
    reset() {
      cut();
      isSilent = isRefusing = false;
    },

    /** The present connections end, and so do new ones, until the next `reset`. */
    refuse() {
      cut();
      isRefusing = true;
    },

    /** What goes one way is held back, on new connections too. The function that it gives delivers it all, late. */
    hold(way: Way) {
      const ends = ({ client, server }: Link): [Socket, Socket] => (way === "up" ? [client, server] : [server, client]);

      held.add(way);
      for (const [from, to] of [...links].map(ends)) from.unpipe(to);

      return () => {
        held.delete(way);
        for (const [from, to] of [...links].map(ends)) {
          if (from.destroyed) to.end();
          else from.pipe(to);
        }
      };
    },

    /** Nothing passes any more, and nobody is told. */
    silence() {
      isSilent = true;
      for (const { client, server } of links) {
        client.unpipe(server);
        server.unpipe(client);
      }
    },

    /** New connections work again. The old ones stay silent. */
    mend() {
      isSilent = false;
    },

    /** Each present connection breaks in place of its next answer. */
    loseAnswers() {
      for (const { client, server } of links) {
        server.unpipe(client);
        server.once("data", () => client.destroy()).resume();
      }
    },

    /** The present connections deliver all that they are next sent but its last bytes, as if the sender froze. */
    cutShort(bytes: number) {
      for (const { client, server } of links) {
        client.unpipe(server);
        client.once("data", (chunk: Buffer) => server.write(chunk.subarray(0, -bytes))).resume();
      }
    },
  };
}
