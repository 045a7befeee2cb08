import { attribute, type DomNode, documentOf } from "./dom.ts";

/** What a page tells a crawler, as written. */
export interface Signposts {
  base?: string;
  /** The contents of its `robots` meta tags. */
  directives: string[];
  targets: string[];
}

export function signpostsOf(html: string): Signposts {
  const document = documentOf(html);
  const metas = document.querySelectorAll("meta");

  const links = document
    .querySelectorAll("a, area")
    .filter((link) => !/\bnofollow\b/i.test(attribute(link, "rel") ?? ""));
  const refreshes = contentsOf(metas, "http-equiv", /^refresh$/i).map(
    (text) => /url\s*=\s*['"]?([^'"]+)/i.exec(text)?.[1],
  );
  const frames = valuesOf(document.querySelectorAll("frame"), "src");

  return {
    base: valuesOf(document.querySelectorAll("base"), "href")[0],
    directives: contentsOf(metas, "name", /^(?:robots|troupe)$/i),
    targets: [...new Set([...refreshes.flatMap((target) => target ?? []), ...frames, ...valuesOf(links, "href")])],
  };
}

function contentsOf(metas: DomNode[], key: string, wanted: RegExp): string[] {
  const matching = metas.filter((meta) => wanted.test(attribute(meta, key) ?? ""));
  return valuesOf(matching, "content");
}

function valuesOf(nodes: DomNode[], name: string): string[] {
  return nodes.flatMap((node) => attribute(node, name) ?? []);
}
