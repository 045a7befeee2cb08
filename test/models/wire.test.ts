import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { against, chat, failureOf, httpError, replyOf } from "./harness.ts";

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
