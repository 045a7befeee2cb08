import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { describe, expect, it, onTestFinished } from "vitest";
import type { Generation } from "../../infra/models/port.ts";
import { neverConnected } from "../../infra/servers/causes.ts";
import { against, asker, CLIENTS, failureOf, httpError, KEY, PROVIDERS, standIn, standInWith } from "./harness.ts";

const isFree = (generation: Generation) => failureOf(generation).isFree ?? false;

describe.each(PROVIDERS)("a failure of the %s client", (provider) => {
  const askAt = (baseUrl: string, key = KEY) => asker(CLIENTS[provider]({ key, baseUrl }), `${provider}/any`).ask();

  it("is free if the key or the address kept the request from being sent", async () => {
    const { baseUrl } = await standIn(provider);

    expect(isFree(await askAt("not a url"))).toBe(true);
    expect(isFree(await askAt(baseUrl, "two\nlines"))).toBe(true);
  });

  it("is free if it was cancelled before it was sent", async () => {
    const { ask, server } = await standIn(provider);
    const cancel = new AbortController();
    const pending = ask({}, { signal: cancel.signal });
    cancel.abort();

    expect(isFree(await pending)).toBe(true);
    expect(isFree(await ask({}, { signal: cancel.signal }))).toBe(true);
    expect(server.requests).toEqual([]);
  });

  it("is free if the server does not speak TLS", async () => {
    const { baseUrl } = await standIn(provider);

    expect(isFree(await askAt(baseUrl.replace("http:", "https:")))).toBe(true);
  });

  it("is free after an error status, even if its body breaks off", async () => {
    expect(isFree(await against(provider, { ...httpError(500, {}), ending: "reset" }))).toBe(true);
  });

  it.each(["resetAndDestroy", "end"] as const)("is not free if the server reads it and hangs up by %s", async (how) => {
    const server = createServer((socket) => socket.once("data", () => socket[how]()));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());

    expect(isFree(await askAt(`http://127.0.0.1:${(server.address() as AddressInfo).port}`))).toBe(false);
  });

  it.each(["close", "reset", "error"] as const)("is not free if the stream is cut by a %s", async (cutBy) => {
    const { ask } = await standIn(provider, { text: "Hi", cutAfter: 0, cutBy });

    expect(isFree(await ask())).toBe(false);
  });

  it("is not free if it was cancelled while the server thought", async () => {
    const cancel = new AbortController();
    const respond = () => new Promise<never>(() => cancel.abort());
    const { ask } = await standInWith(provider, { respond });

    expect(isFree(await ask({}, { signal: cancel.signal }))).toBe(false);
  });
});

describe("a connection", () => {
  const error = (fields: object) => Object.assign(new Error("failed"), fields);
  const refused = error({ syscall: "connect", code: "ECONNREFUSED" });

  it.each([
    ["an unknown host", true, error({ syscall: "getaddrinfo", code: "ENOTFOUND" })],
    ["a refusal at every address", true, new AggregateError([refused, refused])],
    ["a timeout while dialling", true, error({ code: "UND_ERR_CONNECT_TIMEOUT" })],
    ["a bad certificate", true, error({ code: "DEPTH_ZERO_SELF_SIGNED_CERT" })],
    ["a timeout while reading", false, error({ syscall: "read", code: "ETIMEDOUT" })],
    ["a wait for headers", false, error({ code: "UND_ERR_HEADERS_TIMEOUT" })],
    ["an unknown error", false, error({})],
  ])("that ends in %s was surely never made: %s", (_what, expected, cause) => {
    expect(neverConnected(new TypeError("fetch failed", { cause }))).toBe(expected);
  });
});
