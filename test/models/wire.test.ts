import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { Agent, type Dispatcher, getGlobalDispatcher, setGlobalDispatcher } from "undici";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { listen } from "../support/model-server/loopback.ts";
import { settle } from "../support/virtual-clock.ts";
import { against, asker, CLIENTS, chat, failureOf, httpError, KEY, PROVIDERS, replyOf, standIn } from "./harness.ts";

const HELLO = chat([{ content: "Hello" }]);

const packed = (outgoing: typeof HELLO, encoding: string, pack: (text: string) => Buffer) => ({
  ...outgoing,
  headers: { ...outgoing.headers, "content-encoding": encoding },
  writes: [pack(outgoing.writes.join(""))],
});

it.each([
  ["gzip", gzipSync],
  ["deflate", deflateSync],
  ["br", brotliCompressSync],
])("reads a reply and an error that come in %s unasked", async (encoding, pack) => {
  const refusal = httpError(400, { error: { message: "no such model" } });

  expect(replyOf(await against("openai", packed(HELLO, encoding, pack))).parts).toMatchObject([{ text: "Hello" }]);
  expect(failureOf(await against("openai", packed(refusal, encoding, pack))).message).toContain("no such model");
});

it("takes a compressed reply that was cut off for a broken one", async () => {
  const cut = packed(HELLO, "gzip", (text) => gzipSync(text).subarray(0, 60));

  expect(failureOf(await against("openai", cut)).code).toBe("connection");
});

it("reads a reply whatever bytes its headers hold", async () => {
  const headers = { ...HELLO.headers, "x-note": Buffer.from("café — 日本").toString("latin1"), "x-old": "caf\xe9" };

  expect(replyOf(await against("openai", { ...HELLO, headers })).parts).toMatchObject([{ text: "Hello" }]);
});

/** As a program around Troupe may, for its own requests. */
function dispatchThrough(dispatcher: Dispatcher) {
  const usual = getGlobalDispatcher();
  setGlobalDispatcher(dispatcher);
  onTestFinished(() => setGlobalDispatcher(usual));
}

describe.each(PROVIDERS)("a request to %s", (provider) => {
  const askerAt = (baseUrl: string) => asker(CLIENTS[provider]({ key: KEY, baseUrl }), `${provider}/any`);

  it("ends at once on an abort during the handshake, which undici would sit out", async () => {
    const server = createServer();
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());

    const [cancel, onEnd] = [new AbortController(), vi.fn()];
    const { ask } = askerAt(`https://127.0.0.1:${(server.address() as AddressInfo).port}`);
    void ask({}, { signal: cancel.signal }).then(onEnd);

    const [socket] = (await once(server, "connection")) as [Socket];
    onTestFinished(() => void socket.destroy());
    cancel.abort();
    await settle();

    expect(onEnd.mock.calls).toMatchObject([[{ error: { code: "cancelled" } }]]);
  });

  it("follows no redirect, though the process's dispatcher would", async () => {
    const paths: string[] = [];
    const server = await listen(({ path }) => {
      paths.push(path);
      return { status: 307, headers: { location: "/elsewhere" }, writes: [] };
    });
    onTestFinished(server.close);
    dispatchThrough(new Agent({ maxRedirections: 3 }));

    failureOf(await askerAt(server.url).ask());

    expect(paths).toHaveLength(1);
  });

  it("has none of undici's five-minute deadlines, since a model may be given longer", async () => {
    const { ask } = await standIn(provider);
    const agent = new Agent();
    const dispatch = vi.spyOn(agent, "dispatch");
    dispatchThrough(agent);

    replyOf(await ask());

    expect(dispatch.mock.calls[0]?.[0]).toMatchObject({ headersTimeout: 0, bodyTimeout: 0 });
  });

  it("names a user agent, which undici does not add", async () => {
    const { ask, server } = await standIn(provider);
    replyOf(await ask());

    expect(server.requests[0]?.raw.headers["user-agent"]).toMatch(/\S/);
  });

  it("hangs up on a stream that its SDK has stopped reading", async () => {
    let closed: Promise<void> | undefined;
    const server = await listen((incoming) => {
      closed = incoming.closed;
      return { ...HELLO, writes: ["event: message_start\ndata: {oops\n\n", "data: {oops\n\n"], ending: "silence" };
    });
    onTestFinished(server.close);

    expect(failureOf(await askerAt(server.url).ask()).code).toBe("connection");
    await closed;
  });
});
