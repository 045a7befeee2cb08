// A tool that gives a public page as text. It has no credentials to give away.
import type { JsonObject } from "../../../events/json.ts";
import { HttpClient, webAddress } from "../http/client.ts";
import { MEBIBYTE } from "../http/exchange.ts";
import { AddressGuard, type Resolver } from "../http/guard.ts";
import { checkStatus } from "../http/reply.ts";
import type { Member, Toolset } from "../port.ts";

const MOST_BYTES = 10 * MEBIBYTE;
const USUAL_CHARACTERS = 20_000;
const HEADERS = { accept: "text/html, */*;q=0.8" };

const INPUT: JsonObject = {
  type: "object",
  properties: {
    url: { type: "string", description: "An http or https address." },
    offset: { type: "integer", minimum: 0, description: "The character to start at, to read on in a long page." },
  },
  required: ["url"],
  additionalProperties: false,
};

interface Config {
  allow?: string[];
  /** In one result. */
  characters?: number;
  resolve?: Resolver;
}

type TextOf = (
  name: string,
  bytes: Uint8Array,
  options: { mediaType?: string; signal: AbortSignal },
) => Promise<{ title?: string; text: string }>;

export function webToolset({ allow, characters = USUAL_CHARACTERS, resolve }: Config, textOf: TextOf): Toolset {
  const client = new HttpClient(new AddressGuard(allow, resolve));

  const run: Member["run"] = async (input, { signal }) => {
    const url = webAddress(String(input.url), '"url"');
    const reply = await client.send({ method: "GET", url, headers: HEADERS, most: MOST_BYTES, signal });

    checkStatus(reply);
    if (reply.flaw) throw new Error(`The page ${reply.flaw}.`);

    const mediaType = reply.headers["content-type"];
    const { title, text } = await textOf(reply.url.pathname, reply.bytes, { mediaType, signal });
    return { url: reply.url.href, ...(title && { title }), ...partOf(text, Number(input.offset ?? 0), characters) };
  };

  const members = [
    { name: "fetch", description: "Read a web page or a document as text.", input: INPUT, readOnly: true, run },
  ];
  return { members: async () => members, close: () => client.close() };
}

function partOf(text: string, offset: number, characters: number): JsonObject {
  if (offset > text.length) throw new Error(`"offset" is past the end: the text has ${text.length} characters.`);

  const end = offset + characters;
  if (end >= text.length) return { text: text.slice(offset).toWellFormed() };

  const next = /[\udc00-\udfff]/.test(text.charAt(end)) ? end - 1 : end;
  const note = `The text has ${text.length} characters. For more, call again with offset ${next}.`;
  return { text: text.slice(offset, next).toWellFormed(), next, note };
}
