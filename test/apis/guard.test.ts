// Other addresses are only judged here. Whatever could be dialled is a server of the test's own.
import { describe, expect, it } from "vitest";
import { AddressGuard, type Resolver } from "../../infra/toolsets/http/guard.ts";
import { webToolset } from "../../infra/toolsets/web/toolset.ts";
import { wholeTextOf } from "../../services/reading/whole-text.ts";
import { redirect, serve, using } from "./support.ts";

const SPECIAL = `
  0.0.0.0 10.1.2.3 100.100.100.200 127.9.9.9 169.254.169.254 168.63.129.16 172.31.255.255 192.0.0.192 192.168.0.1
  198.19.0.1 224.0.0.1 255.255.255.255 :: ::1 ::7f00:1 ::ffff:127.0.0.1 ::ffff:a9fe:a9fe 0:0:0:0:0:FFFF:0A00:0001
  64:ff9b::a00:1 64:ff9b:1::1 2001::1 2001:db8::1 2002:7f00:1:: fd00:ec2::254 fe80::1%eth0 fec0::1 ff02::1 0177.0.0.1 x`;
const PUBLIC = "8.8.8.8 172.32.0.1 100.128.0.1 223.255.255.255 2606:4700::1111 64:ff9b::808:808";

const REFUSED = /private or special/;

const web = (allow: string[] = [], resolve: Resolver = async () => ["127.0.0.1"]) =>
  using(webToolset({ allow, resolve }, wholeTextOf));

describe("an address", () => {
  it("is permitted only if it is public", () => {
    const guard = new AddressGuard();
    const all = `${SPECIAL} ${PUBLIC}`.trim().split(/\s+/);

    expect(all.filter((address) => guard.permits(address)).join(" ")).toBe(PUBLIC);
  });

  it("is permitted in a range that is allowed", () => {
    const guard = new AddressGuard(["10.1.0.0/16", "fd00::/8", "192.168.0.7"]);
    const all = ["10.1.9.9", "10.2.0.1", "fd00::1", "fe80::1", "192.168.0.7", "192.168.0.8"];

    expect(all.filter((address) => guard.permits(address))).toEqual(["10.1.9.9", "fd00::1", "192.168.0.7"]);
  });
});

describe("an address that a model picks", () => {
  it("cannot reach loopback by any spelling or name", async () => {
    const { port, sockets } = await serve();
    const { failure } = await web();

    for (const host of [
      "127.0.0.1",
      "127.1",
      "2130706433",
      "0x7f.0.0.1",
      "0177.0.0.1",
      "[::ffff:127.0.0.1]",
      "localhost",
      "a.test.",
    ]) {
      expect((await failure("fetch", { url: `http://${host}:${port}/` })).message).toMatch(REFUSED);
      expect((await failure("fetch", { url: `https://${host}:${port}/` })).message).toMatch(REFUSED);
    }
    expect(sockets).toEqual([]);
  });

  it("reaches a host that is allowed, and only that", async () => {
    const { port, received } = await serve();
    const other = await serve();
    const { call, failure } = await web([`Wiki.test:${port}`, "*.docs.test"]);

    await call("fetch", { url: `http://wiki.test:${port}` });
    await call("fetch", { url: `http://a.docs.test:${port}` });
    await failure("fetch", { url: `http://wiki.test:${other.port}` });
    await failure("fetch", { url: `http://mydocs.test:${port}` });

    expect(received.map(({ headers }) => headers.host)).toEqual([`wiki.test:${port}`, `a.docs.test:${port}`]);
    expect(other.sockets).toEqual([]);
  });

  it("cannot get there by a redirect", async () => {
    const inner = await serve();
    const outer = await serve(({ url }, response) => redirect(response, `http:/${url}:${inner.port}`));
    const { failure } = await web(["outer.test"]);

    for (const host of ["127.0.0.1", "inner.test"]) {
      expect((await failure("fetch", { url: `http://outer.test:${outer.port}/${host}` })).message).toMatch(REFUSED);
    }
    expect([outer.received.length, inner.sockets]).toEqual([2, []]);
  });

  it.skipIf(process.platform !== "linux")(
    "is judged at each connection, so rebinding fails (needs Linux)",
    async () => {
      const outer = await serve((_, response) => response.setHeader("connection", "close").end("outer"));
      const inner = await serve(undefined, { host: "127.0.0.2", port: outer.port });
      const answers = [["127.0.0.2", "127.0.0.1"]];
      const { call, failure } = await web(["127.0.0.1/32"], async () => answers.shift() ?? ["127.0.0.2"]);
      const url = `http://turncoat.test:${outer.port}`;

      expect(await call("fetch", { url })).toMatchObject({ text: "outer" });
      expect((await failure("fetch", { url })).message).toMatch(REFUSED);
      expect(inner.sockets).toEqual([]);
    },
  );

  it("must be of the web, with no password", async () => {
    const { port } = await serve();
    const { failure } = await web(["127.0.0.1"]);

    expect((await failure("fetch", { url: "data:text/plain,hi" })).message).toMatch(/must start with http/);
    expect((await failure("fetch", { url: `http://a:b@127.0.0.1:${port}` })).message).toMatch(/no name or password/);
  });
});
