import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { Problem } from "../../../commands/problem.ts";
import type { SiteListing } from "../../../commands/reading.ts";
import { charsetOfMediaType, textOf } from "../formats/characters.ts";
import type { Sitemap } from "../markup/sitemap.ts";
import { pool } from "../threads/pool.ts";
import { couldBeDocument, onOrigin } from "./address.ts";
import { tooLarge } from "./exchange.ts";
import { Miss } from "./miss.ts";
import { type Download, mostBytes, type Site, type Visit } from "./site.ts";

const MOST_SITEMAPS = 500;
const SITEMAP_START = /^\s*(?:<[?!][^>]*>\s*)*<(?:\w+:)?(?:urlset|sitemapindex)[\s/>]/;
const DAMAGED = "Corrupt: it is not a whole sitemap. Try again later, or give a page of the site.";

interface Found {
  url: URL;
  sitemap?: Sitemap;
}

/** Rejects with a `Problem` that says why the site cannot be crawled. It is `unavailable` if that may pass. */
export async function listSite(site: Site, start: URL, visit: Visit): Promise<SiteListing> {
  const { url, sitemap } = await look(site, start, visit).catch(refuse(start));
  if (!sitemap) return { pages: [url.href], followsLinks: true };

  return { pages: await pagesOf(site, url, sitemap, visit), followsLinks: false };
}

async function pagesOf(site: Site, start: URL, first: Sitemap, visit: Visit): Promise<string[]> {
  const pages = new Set<string>();
  // A set's loop also meets what is added during it, and each only once.
  const sitemaps = new Set([start.href]);
  let foreign: string | undefined;

  for (const address of sitemaps) {
    const url = new URL(address);
    const { isIndex, addresses } = address === start.href ? first : await innerSitemap(site, url, visit);
    const own = onOrigin(site.origin, addresses, url);
    if (own.length === 0) foreign ??= addresses[0];

    for (const entry of own) {
      if (isIndex && sitemaps.size < MOST_SITEMAPS) sitemaps.add(entry.href);
      if (!isIndex && couldBeDocument(entry)) pages.add(entry.href);
    }
    if (pages.size >= visit.limits.pages) break;
  }

  if (pages.size === 0 && foreign !== undefined) throw onlyForeign(start, foreign);
  return [...pages].slice(0, visit.limits.pages);
}

/** One that is gone or out of bounds has no pages. Any other failure is the listing's, or a sync would drop them. */
async function innerSitemap(site: Site, url: URL, visit: Visit): Promise<Sitemap> {
  try {
    const { sitemap } = await look(site, url, visit);
    if (!sitemap) throw new Miss("passing", DAMAGED);
    return sitemap;
  } catch (error) {
    if (error instanceof Miss && error.reading.status !== "failed") return { isIndex: false, addresses: [] };
    return refuse(url)(error);
  }
}

function look(site: Site, url: URL, visit: Visit): Promise<Found> {
  return site.download(url, visit, async (download) => ({
    url: download.url,
    sitemap: await sitemapIn(download, visit),
  }));
}

async function sitemapIn(download: Download, visit: Visit): Promise<Sitemap | undefined> {
  const bytes = await unzipped(download.bytes, mostBytes(visit));
  if (!SITEMAP_START.test(openingOf(bytes))) return undefined;

  const sitemap = await pool.run("sitemap", { bytes, charset: charsetOfMediaType(download.mediaType) }, visit.signal);
  if (!sitemap) throw new Miss("passing", DAMAGED);
  return sitemap;
}

function openingOf(bytes: Buffer): string {
  const start = bytes.subarray(0, 4096);
  return (textOf(start, "utf-8") ?? "").replace(/<!--.*?-->/gs, "");
}

async function unzipped(bytes: Buffer, most: number): Promise<Buffer> {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;

  try {
    return await promisify(gunzip)(bytes, { maxOutputLength: most });
  } catch (error) {
    throw Object(error).code === "ERR_BUFFER_TOO_LARGE" ? tooLarge(most) : new Miss("passing", DAMAGED);
  }
}

function refuse(url: URL): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof Miss)) throw error;

    const { kind, message, movedTo } = error;
    const opening = `${url.href} cannot be crawled.`;
    if (!movedTo) throw new Problem(kind === "passing" ? "unavailable" : "refused", `${opening} ${message}`);

    // A site that has moved as a whole shows it first by its robots.txt.
    const instead = movedTo.pathname === "/robots.txt" ? movedTo.origin + url.pathname + url.search : movedTo.href;
    throw new Problem("refused", `${opening} ${message} Give ${instead} instead.`);
  };
}

function onlyForeign(sitemap: URL, example: string): Problem {
  const origin = URL.canParse(example) ? new URL(example).origin : "another origin";
  return new Problem("refused", `${sitemap.href} lists only addresses on ${origin}. Give the sitemap's address there.`);
}
