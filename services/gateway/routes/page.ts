// The dashboard's files. They hold no data, so they need no token.
import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { Problem } from "../../../commands/problem.ts";
import { type Route, route } from "../route.ts";

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".woff2": "font/woff2",
  ".css": "text/css; charset=utf-8",
};

/** Even if a model's text got into the page as markup, it could run nothing and fetch nothing. */
const POLICY = [
  "default-src 'none'",
  ...["script", "style", "font", "connect"].map((kind) => `${kind}-src 'self'`),
  "img-src 'self' data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

export const getPage: Route = route({
  name: "getPage",
  method: "GET",
  path: "/",
  summary: "Gives the dashboard.",
  audience: "anyone",
  answer: "text/html",
  handle: (_, { pageDir }) =>
    fileIn(pageDir, "index.html", { "content-security-policy": POLICY, "referrer-policy": "no-referrer" }),
});

export const getAsset: Route = route({
  name: "getAsset",
  method: "GET",
  path: "/assets/{name}",
  summary: "Gives one of the dashboard's files. Each has a hash of its content in its name.",
  audience: "anyone",
  answer: "*/*",
  handle: ({ param }, { pageDir }) =>
    fileIn(join(pageDir, "assets"), param, { "cache-control": "max-age=31536000, immutable" }),
});

async function fileIn(dir: string, name: string, headers: Record<string, string>): Promise<Response> {
  const type = /^[\w-]+\.\w+$/.test(name) && TYPES[extname(name)];
  const content = type && (await readFile(join(dir, name)).catch(() => undefined));

  if (!type || !content) throw new Problem("not_found", `The dashboard has no file "${name}". Load its page again.`);
  return new Response(content, { headers: { "content-type": type, ...headers } });
}
