import { type DomNode, documentOf } from "./dom.ts";

export interface Sitemap {
  /** Its addresses are those of more sitemaps. */
  isIndex: boolean;
  addresses: string[];
}

/** Undefined unless it is a whole sitemap: one that was cut short would pass for a site that has lost pages. */
export function sitemapOf(xml: string): Sitemap | undefined {
  const [root] = documentOf(xml, "text/xml").children;
  if (!root || !/^(?:urlset|sitemapindex)$/.test(nameOf(root))) return undefined;

  const isClosed = xml.includes(`</${root.localName}`) || (root.children.length === 0 && xml.trimEnd().endsWith("/>"));
  if (!isClosed) return undefined;

  const places = Array.from(root.children).flatMap((entry) => entry.children.filter((node) => nameOf(node) === "loc"));
  return { isIndex: nameOf(root) === "sitemapindex", addresses: places.map((place) => place.textContent.trim()) };
}

function nameOf({ localName = "" }: DomNode): string {
  return localName.slice(localName.indexOf(":") + 1);
}
