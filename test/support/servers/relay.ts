import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { onTestFinished } from "vitest";

/** A network between a client and a test's own server, which can fail in ways that a server cannot be made to. */
export async function startRelay(serverUrl: string) {
  const url = new URL(serverUrl);
  const target = { host: url.hostname, port: Number(url.port) };
  const links = new Set<{ client: Socket; server: Socket }>();
  let isSilent = false;

  const relay = createServer((client) => {
    const server = connect(target);
    links.add({ client, server });

    for (const socket of [client, server]) socket.on("error", () => {}).setNoDelay();
    server.on("close", () => isSilent || client.end());
    if (!isSilent) client.pipe(server).pipe(client);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  url.port = String((relay.address() as AddressInfo).port);

  function cut() {
    for (const { client, server } of links) for (const socket of [client, server]) socket.destroy();
  }

  function close() {
    cut();
    relay.close();
  }

  onTestFinished(close);

  return {
    url: url.href,
    close,

    /** The present connections end, and new ones work. */
    reset() {
      cut();
      isSilent = false;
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
