import { z } from "zod";
import { asText, Json } from "../../../events/json.ts";
import { type Part, type Reply, textOf } from "../../../events/model.ts";
import { spelledCall } from "../draft.ts";
import { parseObject } from "../parse-object.ts";

type Said = Pick<Reply, "parts" | "stop" | "reason">;

/** A server that ignores the schema lets a model leave out what it has no use for. */
const Envelope = z
  .strictObject({
    calls: z.array(z.strictObject({ tool: z.string(), input: Json.optional() })).nullish(),
    answer: Json.optional(),
  })
  .refine(({ calls, answer }) => calls || answer !== undefined);
type Envelope = z.infer<typeof Envelope>;

const FENCE = /^```\w*|```$/g;
const SPEAKS_OF_CALLS = /["'](calls|tool)["']\s*:/;
const UNREADABLE = { stop: "truncated", reason: "unreadable_json" } as const;

/**
 * Turns a reply in an envelope into ordinary text and calls. A broken envelope is never mended or shown, and
 * counts as truncated. A reply that makes no attempt at one stands as the answer.
 */
export function unwrapped(said: Said, wantsJson: boolean): Said {
  const thinking = said.parts.filter((part) => part.type === "thinking");
  const text = textOf(said.parts);
  const bare = text.trim().replace(FENCE, "").trim();
  const value = parseObject(bare);
  const { data: envelope } = Envelope.safeParse(value);

  const isAttempt = envelope || SPEAKS_OF_CALLS.test(bare) || (!value && bare.startsWith("{"));
  if (!isAttempt) return { ...said, parts: [...thinking, ...textParts(text)] };

  if (said.stop !== "complete") return { ...said, parts: thinking };
  if (!envelope) return { ...UNREADABLE, parts: thinking };
  return { ...said, parts: [...thinking, ...contents(envelope, wantsJson)] };
}

function contents({ calls, answer = null }: Envelope, wantsJson: boolean): Part[] {
  const called = (calls ?? []).map(({ tool, input }) => spelledCall(undefined, tool, asText(input ?? {})));
  if (!wantsJson) return [...textParts(asText(answer ?? "")), ...called];

  // A value given before the results are in is only a guess.
  return called.length > 0 ? called : textParts(JSON.stringify(answer));
}

function textParts(text: string): Part[] {
  return text ? [{ type: "text", text }] : [];
}
