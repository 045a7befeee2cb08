import { Problem } from "../../../commands/problem.ts";

const LONGEST = 2000;
const TRACKING = /^(?:utm_\w+|fbclid|gclid)(?:=|$)/;

const NO_DOCUMENT = new Set(
  (
    "7z aac apk avi avif bin bmp bz2 css deb dll dmg eot exe flac gif gz heic ico iso jar jpeg jpg m4a mkv mov " +
    "mp3 mp4 mpeg msi ogg otf png ppt pptx psd rar rpm svg tar tgz tif tiff ttf wasm wav webm webp whl woff woff2 " +
    "xls xlsx xz zip zst"
  ).split(" "),
);

/** An address that somebody gave. It is not repeated in a refusal, as it may hold a password. */
export function parseAddress(address: string): URL {
  const url = resolveAddress(address);
  if (!url) throw new Problem("invalid", "That is not a web address. Give one that starts with https:// or http://.");
  if (hasLogin(url)) throw new Problem("refused", "An address with a name or password is not crawled. Leave them out.");

  return url;
}

/** The one spelling of a web address, or undefined if it is not one. */
export function resolveAddress(address: string, base?: URL): URL | undefined {
  const url = URL.canParse(address, base?.href) ? new URL(address, base) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") return undefined;

  const parameters = url.search.slice(1).split("&");
  url.search = parameters.filter((parameter) => !TRACKING.test(parameter)).join("&");
  url.pathname = url.pathname.replace(/%[\da-f]{2}/gi, respell);
  url.hash = "";

  return url;
}

/** Otherwise /%70rivate would be another page than /private, and one that robots.txt says nothing of. */
function respell(escaped: string): string {
  const character = String.fromCharCode(Number.parseInt(escaped.slice(1), 16));
  return /[\w.~-]/.test(character) ? character : escaped.toUpperCase();
}

export function hasLogin({ username, password }: URL): boolean {
  return username !== "" || password !== "";
}

/** Those of the addresses that are on the origin, each once. */
export function onOrigin(origin: string, addresses: string[], base: URL): URL[] {
  const urls = addresses.flatMap((address) => resolveAddress(address, base) ?? []);
  const own = urls.filter((url) => url.origin === origin && !hasLogin(url) && url.href.length <= LONGEST);

  return [...new Map(own.map((url) => [url.href, url])).values()];
}

export function couldBeDocument({ pathname }: URL): boolean {
  return !NO_DOCUMENT.has(/\.(\w+)$/.exec(pathname)?.[1]?.toLowerCase() ?? "");
}
