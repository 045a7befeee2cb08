import type Anthropic from "@anthropic-ai/sdk";

type Request = Anthropic.MessageCreateParamsStreaming;

/** An hour's cache is dearer to write, and calls are priced for this one. */
const FIVE_MINUTES: Anthropic.CacheControlEphemeral = { type: "ephemeral", ttl: "5m" };

/**
 * Marks three prefixes for the cache: the tools and instructions, which other conversations share; the whole
 * request; and the request before it, since the service looks only some twenty blocks back from a mark.
 */
export function cached(request: Request): Request {
  const { system, tools, messages } = request;
  const ends = messages.filter(({ role }) => role === "user").slice(-2);

  return {
    ...request,
    ...(system ? { system: marked(system) } : { tools: tools && marked(tools) }),
    messages: messages.map((each) => (ends.includes(each) ? { role: "user", content: marked(each.content) } : each)),
  };
}

function marked<Blocks extends string | object[]>(blocks: Blocks): Blocks {
  if (typeof blocks === "string") return blocks;
  return blocks.with(-1, { ...blocks.at(-1), cache_control: FIVE_MINUTES }) as Blocks;
}
