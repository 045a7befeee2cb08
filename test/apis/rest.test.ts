import { brotliCompressSync, gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { NoAnswer } from "../../infra/toolsets/port.ts";
import { api, redirect, serve } from "./support.ts";

const requests = {
  find: {
    path: "/orders/{id}",
    description: "Find an order",
    input: {
      q: { optional: true },
      tags: { type: "array", optional: true },
      "X-Note": { in: "header", optional: true },
    },
  },
  refund: {
    method: "post",
    path: "/orders/{id}/refunds",
    description: "Refund",
    input: { cents: { type: "integer" } },
  },
  text: { method: "POST", path: "/sms", description: "Text", body: "form", input: { To: "A number", Body: "Words" } },
};
const ORDER = { id: "9" };
const REFUND = { id: "9", cents: 5 };

async function shop(answer?: Parameters<typeof serve>[0], settings: object = {}) {
  const server = await serve(answer);
  return { ...server, ...(await api({ url: `${server.url}/v1/`, requests, ...settings })) };
}

describe("a request described by hand", () => {
  it("reads with its credentials and no key", async () => {
    const { call, received, members } = await shop(undefined, { auth: { bearer: "t0ken" }, query: { v: 2 } });

    expect(await call("find", { id: 9, q: "a&v=3 #", tags: ["x", "y"], "X-Note": "hi" })).toEqual({ ok: true });
    expect(received).toMatchObject([
      {
        url: "/v1/orders/9?q=a%26v%3D3%20%23&tags=x&tags=y&v=2",
        headers: { authorization: "Bearer t0ken", "x-note": "hi" },
      },
    ]);
    expect(received[0]?.headers).not.toHaveProperty("idempotency-key");
    expect([members.find?.readOnly, members.refund?.readOnly]).toEqual([true, false]);
  });

  it("writes JSON or a form, with the key under the name that is set", async () => {
    const { call, received } = await shop(undefined, { idempotencyKey: "X-Once" });
    await call("refund", REFUND);
    await call("text", { To: "+1", Body: "é&To=2" });

    expect(received).toMatchObject([
      { method: "POST", body: '{"cents":5}', headers: { "x-once": "key-1", "content-type": "application/json" } },
      { body: "To=%2B1&Body=%C3%A9%26To%3D2", headers: { "content-type": "application/x-www-form-urlencoded" } },
    ]);
  });

  it("uses its connections again", async () => {
    const { call, sockets } = await shop();
    for (let count = 0; count < 10; count++) await call("find", ORDER);

    expect(sockets.length).toBeLessThan(4);
  });

  it("keeps every digit of a long id", async () => {
    const { call } = await shop((_, response) =>
      response.end('{"id":12345678901234567891,"n":1.5,"s":"\\"12345678901234567891"}'),
    );
    expect(await call("find", ORDER)).toEqual({ id: "12345678901234567891", n: 1.5, s: '"12345678901234567891' });
  });
});

describe("a model's argument", () => {
  it("cannot leave its segment or add a header", async () => {
    const { call, failure, received } = await shop();

    for (const id of ["..", ".", "", "%2e%2E", "%252e%252e", "../x", "a/b", "a\\b", "a%2fb", "..;"]) {
      expect((await failure("find", { id })).message).toMatch(/^Nothing was sent/);
    }
    expect((await failure("find", { id: "9", "X-Note": "a\r\nX-Admin: 1" })).message).toMatch(/one line/);

    await call("find", { id: "@x:1?a#b.." });
    expect(received.map(({ url }) => url)).toEqual(["/v1/orders/%40x%3A1%3Fa%23b.."]);
  });

  it("may hold an encoded slash where the settings say so, and still cannot go up", async () => {
    const { call, failure, received } = await shop(undefined, { slashes: true });
    await call("find", { id: "group/project" });
    await failure("find", { id: "group/../../admin" });

    expect(received.map(({ url }) => url)).toEqual(["/v1/orders/group%2Fproject"]);
  });

  it("cannot be declared in the place of a credential", async () => {
    await expect(shop(undefined, { headers: { "x-NOTE": "secret" } })).rejects.toThrow(/"X-Note" is not for a model/);
  });
});

describe("credentials", () => {
  const settings = {
    auth: { basic: { user: "ann", password: "pass???>" } },
    headers: { "X-Key": "k" },
    query: { key: "query-secret" },
  };

  it("do not come back in Basic's Base64 form, in a result or an error", async () => {
    const { call, failure, received } = await shop(({ method, headers: { authorization = "" } }, response) => {
      response.statusCode = method === "GET" ? 200 : 401;
      return { [authorization]: [authorization] };
    }, settings);

    expect(await call("find", ORDER)).toEqual({ "Basic [hidden secret]": ["Basic [hidden secret]"] });
    expect((await failure("refund", REFUND)).message).toContain('{"Basic [hidden secret]":["Basic [hidden secret]"]}');
    expect(received[0]?.headers.authorization).toBe(`Basic ${btoa("ann:pass???>")}`);
  });

  it("follow a redirect within their origin, but not out of it, or back", async () => {
    const other = await serve((_, response) => redirect(response, `${home.url}/back`));
    const home = await shop(
      ({ url }, response) => {
        if (url.startsWith("/v1")) return redirect(response, "/moved");
        return url.startsWith("/moved") ? redirect(response, `${other.url}${url}&sig=a%20b`) : "end";
      },
      { ...settings, allow: [`127.0.0.1:${other.port}`] },
    );

    expect(await home.call("find", ORDER)).toBe("end");
    expect(
      [...home.received, ...other.received].map(({ url, headers }) => [
        url,
        headers["x-key"],
        "authorization" in headers,
      ]),
    ).toEqual([
      ["/v1/orders/9?key=query-secret", "k", true],
      ["/moved?key=query-secret", "k", true],
      ["/back", undefined, false],
      ["/moved?sig=a%20b", undefined, false],
    ]);
  });

  it("do not leave inside an address to return to", async () => {
    const other = await serve();
    const { failure } = await shop(
      ({ url }, response) => redirect(response, `${other.url}/?next=${encodeURIComponent(url)}`),
      {
        ...settings,
        allow: "127.0.0.1",
      },
    );

    expect((await failure("find", ORDER)).message).toMatch(/was not followed/);
    expect(other.sockets).toEqual([]);
  });

  it("are not left in half where an error is cut", async () => {
    const { failure } = await shop((_, response) =>
      response.writeHead(400).end(`${"a ".repeat(997)}query-secret${" b".repeat(9000)}`),
    );
    expect((await failure("find", ORDER)).message).toMatch(/answered 400 Bad Request\. (a ){997} ?\[cut\]$/);
  });
});

describe("a write", () => {
  it("has no answer if the connection is reset, and is not sent again", async () => {
    const { failure, received } = await shop((_, response) => void response.socket?.resetAndDestroy());

    expect(await failure("refund", REFUND)).toBeInstanceOf(NoAnswer);
    expect(received).toHaveLength(1);
  });

  it("has no answer if it is stopped once sent", async () => {
    const stop = new AbortController();
    const { failure } = await shop(() => stop.abort());

    expect(await failure("refund", REFUND, stop.signal)).toBeInstanceOf(NoAnswer);
  });

  it.each([
    [502, true],
    [504, true],
    [503, false],
    [422, false],
    [307, false],
  ])("that gets %i is sent once, and in doubt: %s", async (status, isInDoubt) => {
    const { failure, received } = await shop((_, response) =>
      response.writeHead(status, { location: "/x" }).end("why"),
    );
    const error = await failure("refund", REFUND);

    expect([error instanceof NoAnswer, received.length]).toEqual([isInDoubt, 1]);
    expect(error.message).toMatch(new RegExp(`answered ${status} .*why$`));
  });

  it("plainly fails if it never connected, or was stopped first", async () => {
    const { failure, close, received } = await shop();
    expect(await failure("refund", REFUND, AbortSignal.abort())).toMatchObject({ code: "cancelled" });

    await close();
    expect(await failure("refund", REFUND)).toMatchObject({
      code: "unavailable",
      message: expect.stringMatching(/Nothing was sent.*ECONNREFUSED/),
    });
    expect(received).toEqual([]);
  });

  it("is done if it is told where to see its result", async () => {
    const { call } = await shop((_, response) => redirect(response, "/refunds/1", 303));
    expect(await call("refund", REFUND)).toEqual({ status: 303, location: "/refunds/1" });
  });
});

describe("a reply", () => {
  it.each([
    ["gzip", gzipSync],
    ["br", brotliCompressSync],
  ])("is read through %s", async (encoding, compress) => {
    const { call } = await shop((_, response) => response.setHeader("content-encoding", encoding).end(compress("[1]")));
    expect(await call("find", ORDER)).toEqual([1]);
  });

  it("that inflates past the limit fails a read, but does not make a write look failed", async () => {
    const bomb = gzipSync(Buffer.alloc(20_000_000, "a"));
    const { call, failure } = await shop((_, response) => response.setHeader("content-encoding", "gzip").end(bomb));

    expect((await failure("find", ORDER)).message).toBe("The reply is over the limit of 4 MiB.");
    expect(await call("refund", REFUND)).toEqual({
      status: 200,
      note: "It succeeded, but the reply is over the limit of 4 MiB.",
    });
  });

  it("that never ends is left at the limit", async () => {
    const { failure } = await shop((_, response) => {
      const pour = () => void response.write(Buffer.alloc(1_000_000, "a"));
      response.on("drain", pour);
      pour();
    });

    expect((await failure("find", ORDER)).message).toMatch(/over the limit of 4 MiB/);
  });

  it("cannot redirect to a private address, or for ever", async () => {
    const other = await serve();
    const { failure } = await shop(({ url }, response) => redirect(response, url.endsWith("9") ? other.url : url));

    expect((await failure("find", ORDER)).message).toMatch(/private or special/);
    expect((await failure("find", { id: "1" })).message).toMatch(/more than 5 times/);
    expect(other.sockets).toEqual([]);
  });
});
