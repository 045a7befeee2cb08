import { literalPattern } from "./literal-pattern.ts";

/** Shorter values, such as "true" or "3000", turn up in innocent text. */
const SHORTEST_SECRET = 8;

/** The variables that hold the credentials for a collector of telemetry. */
export const OTLP_HEADERS = /^OTEL_EXPORTER_OTLP_(\w+_)?HEADERS$/;

export const HIDDEN = "[hidden secret]";

/** A function that replaces each of these values with `HIDDEN`, also where JSON or a URL has escaped it. */
export function scrubber(secrets: readonly string[], shortest = SHORTEST_SECRET): (text: string) => string {
  const forms = new Set(secrets.filter((secret) => secret.length >= shortest).flatMap(spellings));
  if (forms.size === 0) return (text) => text;

  // Longest first, or a secret that starts with another would leave its end behind.
  const longestFirst = [...forms].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map(literalPattern).join("|"), "g");

  return (text) => text.replace(pattern, HIDDEN);
}

function spellings(secret: string): string[] {
  // The trip through bytes mends broken surrogates, on which `encodeURIComponent` throws.
  const inUrl = encodeURIComponent(Buffer.from(secret).toString());
  const inJson = JSON.stringify(secret).slice(1, -1);

  return [secret, inJson, inUrl];
}
