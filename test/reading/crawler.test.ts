import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import type { Outcome } from "../../commands/letter.ts";
import { LIST_SITE, READ_PAGE, type Reading, type SiteListing } from "../../commands/reading.ts";
import type { CrawlLimits } from "../../events/document.ts";
import { localBus } from "../../infra/bus/local.ts";
import { serveCrawler } from "../../services/reading/crawler/serve.ts";
import { eventually } from "../support/eventually.ts";
import { settle, VirtualClock } from "../support/virtual-clock.ts";
import { pdf } from "./documents.ts";

type Route = string | Buffer | number | ((response: ServerResponse) => void);

const redirect = (location: string) => (response: ServerResponse) => response.writeHead(302, { location }).end();
const sent = (headers: Record<string, string>, body: string | Buffer) => (response: ServerResponse) =>
  response.writeHead(200, headers).end(body);
const because = (status: string, reason: RegExp) => ({ status, reason: expect.stringMatching(reason) });

/** Each reading of it is a little later, so that nothing waits for its turn. */
class RestlessClock extends VirtualClock {
  #readings = 0;

  override now() {
    return super.now() + 10 * this.#readings++;
  }
}

async function website(routes: Record<string, Route>, clock = new VirtualClock()) {
  const requests: { path: string; at: number; agent?: string }[] = [];
  const server = createServer(({ url: path = "", headers }, response) => {
    const route = routes[path] ?? 404;
    requests.push({ path, at: clock.elapsed, agent: headers["user-agent"] });

    if (typeof route === "function") route(response);
    else if (typeof route === "number") response.writeHead(route).end();
    else response.writeHead(200, route[0] === "<" ? { "content-type": "text/html" } : {}).end(route);
  });

  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());

  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { origin, routes, requests, paths: () => requests.map(({ path }) => path) };
}

async function crawl(
  routes: Record<string, Route>,
  given: Partial<CrawlLimits> = {},
  clock: VirtualClock = new RestlessClock(),
) {
  const site = await website(routes, clock);
  const limits = { depth: 3, pages: 100, bytes: 100_000, rate: 1000, ...given };
  const bus = localBus();
  serveCrawler({ bus, clock });

  async function ask<Value>(subject: string, input: object, signal?: AbortSignal) {
    const outcome = await bus.request<Outcome>(subject, { input: { limits, ...input } }, { signal });
    if (outcome.status !== "done") throw new Error(JSON.stringify(outcome));
    return outcome.value as Value;
  }

  const at = (path: string) => new URL(path, site.origin).href;
  const list = (path: string) => ask<SiteListing>(LIST_SITE, { site: at(path) });
  const read = (path: string, known?: string, signal?: AbortSignal) =>
    ask<Reading>(READ_PAGE, { site: site.origin, url: at(path), known }, signal);

  return { ...site, clock, at, list, read };
}

describe("a page", () => {
  test("gives its text and the links worth following, also when it is unchanged", async () => {
    const { routes, origin, at, read, requests } = await crawl({});
    const targets = ["a#top", "a?utm_source=x", "/%62?q=1", "é 1.pdf", "logo.PNG", "mailto:a@b", "http://127.0.0.1:1/"];
    routes["/"] = `<base href="/docs/"><p>Words.</p><nav><A HREF="old">.</A><a rel="NoFollow" href="ad">.</a>
      ${[...targets, origin.replace("//", "//me:secret@")].map((target) => `<a href="${target}">.</a>`).join("")}</nav>`;

    const links = ["/docs/old", "/docs/a", "/b?q=1", "/docs/%C3%A9%201.pdf"].map(at);
    const reading = await read("/");

    expect(reading).toMatchObject({ status: "extracted", passages: [{ text: "Words." }], links });
    expect(await read("/", (reading as { hash: string }).hash)).toEqual({ status: "unchanged", links });
    expect(requests.every(({ agent }) => agent === "Troupe")).toBe(true);
  });

  test("gives a bounded number of links", async () => {
    const links = Array.from({ length: 2500 }, (_, index) => `<a href=${index}>.</a>`);
    expect((await (await crawl({ "/": links.join("") })).read("/")).links).toHaveLength(2000);
  });

  test("may ask not to be indexed, or not to be followed", async () => {
    const body = '<html><p>Words.<a href="/a">.</a>';
    const { at, read } = await crawl({
      "/noindex": `<meta name="ROBOTS" content="NOINDEX">${body}`,
      "/nofollow": `<meta name="robots" content="max-snippet:5, nofollow">${body}`,
      "/none": sent({ "x-robots-tag": "none" }, body),
      "/others": sent({ "x-robots-tag": "otherbot: noindex, nofollow" }, body),
    });

    expect(await read("/noindex")).toEqual({ ...because("skipped", /noindex/), links: [at("/a")] });
    expect(await read("/nofollow")).toMatchObject({ status: "extracted", links: [] });
    expect(await read("/none")).toMatchObject({ status: "skipped", links: [] });
    expect(await read("/others")).toMatchObject({ status: "extracted", links: [at("/a")] });
  });

  test("may be a PDF or text", async () => {
    const { read } = await crawl({
      "/get": pdf([["Words."]]),
      "/a.md": sent({ "content-type": "text/plain" }, "# A\nb"),
    });

    expect(await read("/get")).toMatchObject({ format: "pdf", passages: [{ page: 1 }] });
    expect(await read("/a.md")).toMatchObject({ format: "markdown", title: "A" });
  });

  test("is gone, or failed for now or for good, by what its server does", async () => {
    const broken = (response: ServerResponse) => response.write("<p>Half", () => response.destroy());
    const { read } = await crawl({ "/410": 410, "/429": 429, "/503": 503, "/403": 403, "/broken": broken });

    for (const path of ["/404", "/410"]) expect(await read(path)).toEqual({ status: "gone" });
    for (const path of ["/429", "/503", "/broken"])
      expect(await read(path)).toMatchObject({ status: "failed", isTransient: true });
    expect(await read("/403")).toEqual(because("failed", /403/));
  });

  test("that never comes times out, or is cancelled", async () => {
    const { read, clock, paths } = await crawl({ "/silent": () => {}, "/other": () => {} });
    const cancel = new AbortController();
    const [silent, other] = [read("/silent"), read("/other", undefined, cancel.signal)];
    await eventually(() => expect(paths()).toHaveLength(3));

    cancel.abort();
    await expect(other).rejects.toThrow("cancelled");

    await clock.advance(30_000);
    expect(await silent).toEqual({ ...because("failed", /30 s/), isTransient: true });
  });

  test("is held to the size limit while it streams, and after decompression", async () => {
    const { read } = await crawl({
      "/endless": (response) => response.write("a".repeat(200_000)),
      "/packed": sent({ "content-encoding": "gzip" }, gzipSync("a".repeat(5_000_000))),
      "/exact": "a".repeat(100_000),
    });

    for (const path of ["/endless", "/packed"]) expect(await read(path)).toEqual(because("failed", /100,000 bytes/));
    expect(await read("/exact")).toMatchObject({ status: "extracted" });
  });
});

describe("the origin", () => {
  test("is never left, and a start that leaves it says which address to give", async () => {
    const other = await website({});
    const { read, list } = await crawl({ "/a": redirect("/b"), "/b": redirect(`${other.origin}/c`) });
    const moved = await crawl({ "/robots.txt": redirect(`${other.origin}/robots.txt`) });

    expect(await read("/a")).toEqual(because("skipped", /another origin/));
    expect(await read(other.origin)).toEqual(because("skipped", /^Elsewhere/));
    await expect(list("/a")).rejects.toThrow(`Give ${other.origin}/c instead`);
    await expect(moved.list("/docs")).rejects.toThrow(`Give ${other.origin}/docs instead`);
    expect(other.requests).toEqual([]);
  });

  test("may redirect within itself, but not for ever", async () => {
    const { at, read, list } = await crawl({ "/d": redirect("/d/"), "/d/": "<a href=a>A</a>", "/o": redirect("/o") });

    expect(await list("/d#top")).toEqual({ pages: [at("/d/")], followsLinks: true });
    expect(await read("/d")).toMatchObject({ links: [at("/d/a")] });
    expect(await read("/o")).toEqual(because("failed", /redirects more than/));
  });

  test("is refused with a name or password, which is not repeated", async () => {
    const { origin, list, requests } = await crawl({});

    await expect(list(origin.replace("//", "//me:secret@"))).rejects.toThrow(/^(?!.*secret).*name or password/);
    await expect(list("file:///notes.md")).rejects.toThrow("not a web address");
    expect(requests).toEqual([]);
  });
});

describe("robots.txt", () => {
  test("keeps a page from being asked for, through redirects too, and is read again after a while", async () => {
    const robots = "\ufeffUser-agent: troupe\r\nDisallow: /private\r\n\r\nUser-agent: *\r\nDisallow: /";
    const { routes, read, list, paths, clock } = await crawl({ "/robots.txt": robots, "/a": redirect("/private") });

    const readings = await Promise.all(["/private", "/%70rivate", "/a"].map((path) => read(path)));
    expect(readings).toEqual(Array(3).fill(because("skipped", /robots\.txt/)));
    await expect(list("/private")).rejects.toThrow("robots.txt");
    expect(paths()).toEqual(["/robots.txt", "/a"]);

    routes["/robots.txt"] = 403;
    await clock.advance(10 * 60_000);
    expect(await read("/private")).toEqual({ status: "gone" });
  });

  test.each([500, 429, (response: ServerResponse) => response.destroy()])(
    "allows nothing until it can be read: %s",
    async (route) => {
      const { routes, read, list, paths } = await crawl({ "/robots.txt": route, "/": "Words." });

      expect(await read("/")).toEqual({ ...because("failed", /robots\.txt/), isTransient: true });
      await expect(list("/")).rejects.toThrow("unavailable");
      expect(paths()).not.toContain("/");

      routes["/robots.txt"] = "";
      expect(await read("/")).toMatchObject({ status: "extracted" });
    },
  );

  test.each([
    ["", 500],
    ["Crawl-delay: 2", 2000],
    ["Crawl-delay: 86400", 30_000],
  ])("with %j, concurrent calls at a rate of 2 are %i ms apart", async (rule, gap) => {
    const robots = `User-agent: *\nDisallow: /private\n${rule}`;
    const { read, requests, clock } = await crawl({ "/robots.txt": robots }, { rate: 2 }, new VirtualClock());
    await read("/private");

    const readings = ["/a", "/b", "/c"].map((path) => read(path));
    for (const reading of readings) {
      await settle();
      await clock.advance(gap);
      await reading;
    }

    expect(requests.map(({ at }) => at / gap)).toEqual([0, 1, 2, 3]);
  });
});

describe("a sitemap", () => {
  const entries = (tag: string, urls: string[]) => urls.map((url) => `<${tag}><loc> ${url} </loc></${tag}>`).join("");
  const urlset = (...urls: string[]) =>
    `<?xml version="1.0"?><!-- <a> --><urlset xmlns="x">${entries("url", urls)}</urlset>`;
  const index = (...urls: string[]) => `<sitemapindex>${entries("sitemap", urls)}</sitemapindex>`;

  test("lists its own origin's pages, through indexes and gzip, up to the limit", async () => {
    const other = await website({});
    const { routes, at, list } = await crawl({}, { pages: 3 });
    routes["/map"] = index(at("/map"), `${other.origin}/map`, at("/missing"), at("/1.xml"), at("/2.xml.gz"));
    routes["/1.xml"] = urlset(at("/a?x=1&amp;y=2"), `<![CDATA[${at("/b")}]]>`, `${other.origin}/c`);
    routes["/2.xml.gz"] = gzipSync(urlset(at("/b"), at("/d"), at("/e")));

    expect(await list("/map")).toEqual({ pages: ["/a?x=1&y=2", "/b", "/d"].map(at), followsLinks: false });
    expect(other.requests).toEqual([]);
  });

  test("that cannot be read whole is a failure, and not a shorter list", async () => {
    const { routes, at, list } = await crawl({ "/down": 503, "/big.gz": gzipSync(" ".repeat(200_000)) });
    routes["/map"] = index(at("/down"));
    routes["/cut"] = urlset(at("/a"), at("/b")).slice(0, -20);
    routes["/foreign"] = urlset("http://127.0.0.1:1/a");

    await expect(list("/map")).rejects.toThrow("status 503");
    await expect(list("/cut")).rejects.toThrow("not a whole sitemap");
    await expect(list("/big.gz")).rejects.toThrow("Too large");
    await expect(list("/foreign")).rejects.toThrow("only addresses on http://127.0.0.1:1");
    await expect(list("/missing")).rejects.toThrow("404");
  });
});
