import { z } from "zod";
import { acceptChat, bearer, Called, DONE, frame, ResponseFormat, SystemMessage, Tools, UserMessage } from "./chat.ts";
import type { Completion } from "./exchange.ts";
import { argumentPieces, demand, digest, type Format, parse, words } from "./format.ts";
import { demandClosedObjects, subschemas } from "./schemas.ts";

const Id = z.string().min(1).max(40);

const Message = z.discriminatedUnion("role", [
  SystemMessage,
  UserMessage,
  z.strictObject({
    role: z.literal("assistant"),
    content: z.string().nullish(),
    tool_calls: z
      .array(z.strictObject({ id: Id, type: z.literal("function"), function: Called }))
      .min(1)
      .optional(),
  }),
  z.strictObject({ role: z.literal("tool"), tool_call_id: Id, content: z.string() }),
]);

const Body = z.strictObject({
  model: z.string(),
  stream: z.literal(true),
  stream_options: z.strictObject({ include_usage: z.boolean() }).optional(),
  messages: z.array(Message).min(1),
  tools: Tools.optional(),
  response_format: ResponseFormat.optional(),
  temperature: z.number().optional(),
  max_tokens: z.int().positive().optional(),
  max_completion_tokens: z.int().positive().optional(),
  prompt_cache_key: z.string().max(64).optional(),
  reasoning_effort: z.enum(["low", "medium", "high"]).optional(),
});
type Body = z.infer<typeof Body>;

const STOPS = { complete: "stop", truncated: "length", refused: "content_filter" };

export const openai: Format = {
  path: /^\/openai\/v1\/chat\/completions$/,
  env: (url, key) => ({ TROUPE_MODEL: "openai/gpt-5", OPENAI_API_KEY: key, OPENAI_BASE_URL: `${url}/openai/v1` }),
  keyOf: bearer,
  wrongKey: {
    status: 401,
    body: { error: { message: "Incorrect API key provided.", type: "invalid_request_error", code: "invalid_api_key" } },
  },
  errorBody,
  overflowBody(tokens, window) {
    const message = `This model's maximum context length is ${window} tokens. However, your messages resulted in ${tokens} tokens.`;
    return { error: { ...errorBody(400, message).error, param: "messages", code: "context_length_exceeded" } };
  },
  errorEvents: (message) => [frame(errorBody(503, message)), DONE],

  accept(json) {
    const body = parse(Body, json);
    checkSettings(body);
    checkSchema(body);

    return { seen: acceptChat("openai", body), events: (completion) => [...events(body, completion).map(frame), DONE] };
  },
};

function errorBody(status: number, message: string) {
  const type = status < 500 ? "invalid_request_error" : "server_error";
  return { error: { message, type, param: null, code: status === 429 ? "rate_limit_exceeded" : null } };
}

function checkSettings({ model, max_tokens, temperature }: Body): void {
  if (!model.startsWith("gpt-5")) return;

  demand(max_tokens === undefined, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.");
  demand(temperature === undefined || temperature === 1, "Unsupported value: 'temperature'");
}

function checkSchema({ response_format }: Body): void {
  if (!response_format) return;

  const { schema, strict } = response_format.json_schema;
  demand(schema.type === "object", 'response_format: schema must be of type "object"');
  if (!strict) return;

  demandClosedObjects(schema);
  for (const { properties, required } of subschemas(schema)) {
    const listed = Object.keys(properties ?? {}).every((key) => Array.isArray(required) && required.includes(key));
    demand(listed, "response_format: 'required' must include every key in properties");
  }
}

/** Arguments come in pieces, and the usage after the finish reason, in a chunk without choices. */
function events(body: Body, { thinking, text, calls, stop, usage }: Completion): object[] {
  const head = { id: "chatcmpl-1", object: "chat.completion.chunk", model: body.model };
  const chunk = (delta: object, finish_reason: string | null = null) => ({
    ...head,
    choices: [{ index: 0, delta, finish_reason }],
  });
  const pieces = calls.flatMap((call, index) => [
    {
      index,
      id: `call_${digest(body.messages.length, index)}`,
      type: "function",
      function: { name: call.tool, arguments: "" },
    },
    ...argumentPieces(call).map((piece) => ({ index, function: { arguments: piece } })),
  ]);
  const counted = { ...head, choices: [], usage: { prompt_tokens: usage.input, completion_tokens: usage.output } };

  return [
    chunk({ role: "assistant", content: null }),
    ...words(thinking).map((word) => chunk({ reasoning_content: word })),
    ...words(text).map((word) => chunk({ content: word })),
    ...pieces.map((piece) => chunk({ tool_calls: [piece] })),
    chunk({}, stop === "complete" && calls.length > 0 ? "tool_calls" : STOPS[stop]),
    ...(body.stream_options?.include_usage ? [counted] : []),
  ];
}
