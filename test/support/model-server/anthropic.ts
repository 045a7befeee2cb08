import { z } from "zod";
import type { Completion, SeenMessage } from "./exchange.ts";
import { argumentPieces, demand, digest, distinct, type Format, parse, words } from "./format.ts";
import { Base64, ImageType, userMessage } from "./images.ts";
import { AnyObject, demandClosedObjects, demandKeywords, ToolSchema } from "./schemas.ts";

const Id = z.string().regex(/^[\w-]+$/);
const Name = z.string().regex(/^[\w-]{1,64}$/);
const Text = z.string().regex(/\S/, "text content blocks must contain non-whitespace text");

/** Thinking cannot be marked for the cache. */
const Markable = z.strictObject({
  cache_control: z.strictObject({ type: z.literal("ephemeral"), ttl: z.enum(["5m", "1h"]).optional() }).optional(),
});
const TextBlock = Markable.extend({ type: z.literal("text"), text: Text });
const Source = z.strictObject({ type: z.literal("base64"), media_type: ImageType, data: Base64 });

const Block = z.discriminatedUnion("type", [
  TextBlock,
  Markable.extend({ type: z.literal("image"), source: Source }),
  z.strictObject({ type: z.literal("thinking"), thinking: z.string(), signature: z.string() }),
  z.strictObject({ type: z.literal("redacted_thinking"), data: z.string() }),
  Markable.extend({ type: z.literal("tool_use"), id: Id, name: Name, input: AnyObject }),
  Markable.extend({ type: z.literal("tool_result"), tool_use_id: Id, content: Text, is_error: z.boolean().optional() }),
]);
type Block = z.infer<typeof Block>;

const Message = z.strictObject({ role: z.enum(["user", "assistant"]), content: z.array(Block).min(1) });
type Message = z.infer<typeof Message>;

const Body = z.strictObject({
  model: z.string(),
  max_tokens: z.int().positive(),
  stream: z.literal(true),
  system: z
    .union([Text.transform((text): z.infer<typeof TextBlock>[] => [{ type: "text", text }]), z.array(TextBlock)])
    .default([]),
  messages: z.array(Message).min(1),
  tools: z.array(Markable.extend({ name: Name, description: z.string(), input_schema: ToolSchema })).default([]),
  thinking: z
    .discriminatedUnion("type", [
      z.strictObject({ type: z.literal("adaptive"), display: z.enum(["summarized", "omitted"]).optional() }),
      z.strictObject({ type: z.literal("enabled"), budget_tokens: z.int().min(1024) }),
    ])
    .optional(),
  output_config: z
    .strictObject({
      effort: z.enum(["low", "medium", "high"]).optional(),
      format: z.strictObject({ type: z.literal("json_schema"), schema: AnyObject }).optional(),
    })
    .optional(),
});
type Body = z.infer<typeof Body>;

const KEYWORDS = "type title description properties required additionalProperties items enum const anyOf format";
const MOST_MARKS = 4;
const STOPS = { complete: "end_turn", truncated: "max_tokens", refused: "refusal" };
const ERRORS: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  402: "billing_error",
  403: "permission_error",
  404: "not_found_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};

export const anthropic: Format = {
  path: /^\/anthropic\/v1\/messages$/,
  env: (url, key) => ({
    TROUPE_MODEL: "anthropic/claude-sonnet-5-5",
    ANTHROPIC_API_KEY: key,
    ANTHROPIC_BASE_URL: `${url}/anthropic`,
  }),
  keyOf: ({ headers }) => headers["x-api-key"],
  wrongKey: { status: 401, body: errorBody(401, "invalid x-api-key") },
  errorBody,
  overflowBody: (tokens, window) => errorBody(400, `prompt is too long: ${tokens} tokens > ${window} maximum`),
  errorEvents: (message) => [errorBody(529, message), { type: "message_stop" }].map(frame),

  accept(json) {
    const body = parse(Body, json);
    const schema = body.output_config?.format?.schema;
    const tools = body.tools.map((tool) => tool.name);

    demand(distinct(tools), "tools: Tool names must be unique.");
    demandKeywords(schema, KEYWORDS);
    demandClosedObjects(schema);
    takeMarks(body);
    checkOrder(body.messages);
    checkSignatures(body);
    checkThinking(body);

    const { model, max_tokens: maxTokens } = body;
    const instructions = body.system.map((block) => block.text).join("");
    const messages = body.messages.flatMap(neutral);
    return {
      seen: { format: "anthropic", model, instructions, messages, tools, schema, maxTokens },
      events: (completion) => events(body, completion).map(frame),
    };
  },
};

function errorBody(status: number, message: string) {
  return { type: "error", error: { type: ERRORS[status] ?? "api_error", message } };
}

function blocks<T extends Block["type"]>(message: Message | undefined, type: T) {
  return (message?.content ?? []).filter((block): block is Extract<Block, { type: T }> => block.type === type);
}

/** Counts the cache markers and removes them, since no signature binds them. */
function takeMarks({ tools, system, messages }: Body): void {
  const all = [...tools, ...system, ...messages.flatMap((message) => message.content)];
  const marked = all.filter((block) => "cache_control" in block);

  demand(marked.length <= MOST_MARKS, `A maximum of ${MOST_MARKS} blocks with cache_control may be provided.`);
  for (const block of marked) Reflect.deleteProperty(block, "cache_control");
}

function checkOrder(messages: Message[]): void {
  const callIds = (message?: Message) => blocks(message, "tool_use").map((call) => call.id);

  demand(messages[0]?.role === "user", 'messages: first message must use the "user" role');
  demand(messages.at(-1)?.role === "user", "The conversation must end with a user message.");
  demand(distinct(messages.flatMap(callIds)), "tool_use ids must be unique");

  messages.forEach((message, at) => {
    const asked = callIds(messages[at - 1]);
    const answered = blocks(message, "tool_result").map((result) => result.tool_use_id);
    const leading = message.content.slice(0, answered.length).every((block) => block.type === "tool_result");

    demand(
      leading && asked.sort().join() === answered.sort().join(),
      `messages.${at}: each tool_use must have one tool_result at the start of the next message`,
    );
  });
}

/** The newer models also sign the instructions, the tools and all earlier messages. */
function sign({ model, system, tools, messages }: Body, at: number, thinking: string): string {
  const conversation = /-5-[1-9]/.test(model) ? [system, tools, messages.slice(0, at)] : [];
  return `${digest(model, thinking)}.${digest(conversation)}`;
}

function checkSignatures(body: Body): void {
  body.messages.forEach((message, at) => {
    for (const { thinking, signature } of blocks(message, "thinking")) {
      const expected = sign(body, at, thinking);

      demand(signature.split(".")[0] === expected.split(".")[0], `messages.${at}: Invalid signature in thinking block`);
      demand(signature === expected, `messages.${at}: The thinking block is bound to a different conversation`);
    }
  });
}

function checkThinking({ model, thinking, max_tokens, messages }: Body): void {
  if (thinking?.type === "adaptive") demand(!/-4-5/.test(model), "adaptive thinking is not supported on this model");
  if (thinking?.type !== "enabled") return;

  demand(!/opus-5/.test(model), "thinking.type.enabled is not supported for this model");
  demand(thinking.budget_tokens < max_tokens, "max_tokens must be greater than thinking.budget_tokens");

  const asked = messages.findLastIndex((each) => each.role === "user" && each.content[0]?.type !== "tool_result");
  const opening = messages[asked + 1]?.content[0];
  demand(!opening || opening.type.endsWith("thinking"), "The assistant's turn must start with a thinking block");
}

function neutral(message: Message): SeenMessage[] {
  const text = blocks(message, "text")
    .map((block) => block.text)
    .join("");
  const calls = blocks(message, "tool_use").map(({ name, input }) => ({ tool: name, input }));
  const results = blocks(message, "tool_result").map((result) => result.content);
  const images = blocks(message, "image").map(({ source }) => ({ type: source.media_type, data: source.data }));

  if (message.role === "assistant") return [{ role: "assistant", text, calls }];
  return [
    ...(results.length > 0 ? [{ role: "tool" as const, results }] : []),
    ...(text || images.length > 0 ? [userMessage(text, images)] : []),
  ];
}

function events(body: Body, completion: Completion) {
  const { stop, calls, usage } = completion;
  const stop_reason = stop === "complete" && calls.length > 0 ? "tool_use" : STOPS[stop];
  const message = { id: "msg_1", type: "message", role: "assistant", model: body.model, content: [] };

  return [
    { type: "message_start", message: { ...message, usage: { input_tokens: usage.input, output_tokens: 1 } } },
    { type: "ping" },
    ...content(body, completion).flatMap(({ start, deltas }, index) => [
      { type: "content_block_start", index, content_block: start },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: usage.output } },
    { type: "message_stop" },
  ];
}

function content(body: Body, { thinking, text, calls }: Completion): { start: object; deltas: object[] }[] {
  const at = body.messages.length;
  const thought = {
    start: { type: "thinking", thinking: "", signature: "" },
    deltas: [
      ...words(thinking).map((word) => ({ type: "thinking_delta", thinking: word })),
      { type: "signature_delta", signature: sign(body, at, thinking) },
    ],
  };
  const said = {
    start: { type: "text", text: "" },
    deltas: words(text).map((word) => ({ type: "text_delta", text: word })),
  };
  const called = calls.map((call, index) => ({
    start: { type: "tool_use", id: `toolu_${digest(at, index)}`, name: call.tool, input: {} },
    deltas: (call.input ? argumentPieces(call) : [""]).map((piece) => ({
      type: "input_json_delta",
      partial_json: piece,
    })),
  }));

  return [...(thinking ? [thought] : []), ...(text ? [said] : []), ...called];
}

function frame(event: { type: string }): string {
  return `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
}
