import type { Call } from "../../../commands/letter.ts";
import { Problem } from "../../../commands/problem.ts";
import {
  LIST_SITE,
  type PageRequest,
  READ_PAGE,
  type Reading,
  type SiteListing,
  type SiteRequest,
} from "../../../commands/reading.ts";
import type { Bus } from "../../../infra/bus/port.ts";
import type { Clock } from "../../../infra/clock/port.ts";
import { outcomeOf } from "../outcome.ts";
import { parseAddress } from "./address.ts";
import { listSite } from "./list-site.ts";
import { readPage } from "./read-page.ts";
import { Site } from "./site.ts";

/** Lists sites and reads their pages. It needs no project folder, and leaves which pages to ask for to its caller. */
export function serveCrawler({ bus, clock }: { bus: Bus; clock: Clock }): void {
  const sites = new Map<string, Site>();

  function siteOf({ site: address, limits }: SiteRequest): Site {
    if (!(limits.rate > 0 && limits.bytes >= 1)) {
      throw new Problem("invalid", "A crawl's limits on rate and bytes must be above zero.");
    }

    const { origin } = parseAddress(address);
    const site = sites.get(origin) ?? new Site(origin, clock);

    for (const other of sites.values()) if (other.isStale) sites.delete(other.origin);
    sites.set(origin, site);
    return site;
  }

  async function list(request: SiteRequest, signal: AbortSignal): Promise<SiteListing> {
    return listSite(siteOf(request), parseAddress(request.site), { limits: request.limits, signal });
  }

  async function read(request: PageRequest, signal: AbortSignal): Promise<Reading> {
    return readPage(siteOf(request), parseAddress(request.url), request.known, { limits: request.limits, signal });
  }

  bus.serve<Call<SiteRequest>>(LIST_SITE, ({ input }, signal) => outcomeOf(list(input, signal), signal));
  bus.serve<Call<PageRequest>>(READ_PAGE, ({ input }, signal) => outcomeOf(read(input, signal), signal));
}
