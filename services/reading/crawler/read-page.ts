import type { Reading } from "../../../commands/reading.ts";
import { asRefusal, extractIfChanged } from "../extract.ts";
import { charsetOfMediaType } from "../formats/characters.ts";
import { skipped } from "../formats/content.ts";
import { identify } from "../formats/identify.ts";
import type { Signposts } from "../markup/signposts.ts";
import { pool } from "../threads/pool.ts";
import { couldBeDocument, onOrigin, resolveAddress } from "./address.ts";
import { permissionsOf } from "./directives.ts";
import { Miss } from "./miss.ts";
import type { Download, Site, Visit } from "./site.ts";

const MOST_LINKS = 2000;
/** Resolving an address takes time on the main thread. */
const MOST_TARGETS = 10 * MOST_LINKS;

export async function readPage(site: Site, url: URL, known: string | undefined, visit: Visit): Promise<Reading> {
  try {
    return await site.download(url, visit, (download) => readingOf(download, known, visit.signal));
  } catch (error) {
    return error instanceof Miss ? error.reading : asRefusal(error);
  }
}

async function readingOf(download: Download, known: string | undefined, signal: AbortSignal): Promise<Reading> {
  const { url, bytes, mediaType, robotsTag = "" } = download;

  const signposts = await signpostsOf(download, signal);
  const { mayIndex, mayFollow } = permissionsOf([robotsTag, ...signposts.directives]);
  const links = mayFollow ? linksOf(signposts, url) : [];

  if (!mayIndex) return { ...skipped("Unwanted: the page asks not to be indexed (noindex)."), links };
  return { ...(await extractIfChanged(url.pathname, bytes, { known, mediaType, signal })), links };
}

async function signpostsOf({ url, bytes, mediaType }: Download, signal: AbortSignal): Promise<Signposts> {
  if (identify(url.pathname, bytes, mediaType) !== "html") return { directives: [], targets: [] };
  return pool.run("signposts", { bytes, charset: charsetOfMediaType(mediaType) }, signal);
}

function linksOf({ base = "", targets }: Signposts, page: URL): string[] {
  return onOrigin(page.origin, targets.slice(0, MOST_TARGETS), resolveAddress(base, page) ?? page)
    .filter((link) => link.href !== page.href && couldBeDocument(link))
    .slice(0, MOST_LINKS)
    .map((link) => link.href);
}
