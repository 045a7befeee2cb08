import { z } from "zod";
import { acceptChat, bearer, Called, DONE, frame, ResponseFormat, SystemMessage, Tools, UserMessage } from "./chat.ts";
import type { Completion } from "./exchange.ts";
import { argumentPieces, demand, digest, type Format, parse, words } from "./format.ts";

const Id = z.string().regex(/^[a-zA-Z0-9]{9}$/, "Tool call id must be a-z, A-Z, 0-9, with a length of 9");
const Text = z.strictObject({ type: z.literal("text"), text: z.string() });
const Thought = z.strictObject({
  type: z.literal("thinking"),
  thinking: z.array(Text),
  signature: z.string().optional(),
});

const Message = z.discriminatedUnion("role", [
  SystemMessage,
  UserMessage,
  z.strictObject({
    role: z.literal("assistant"),
    content: z.union([z.string(), z.array(z.union([Text, Thought]))]).nullish(),
    prefix: z.literal(false).optional(),
    tool_calls: z
      .array(z.strictObject({ id: Id, type: z.literal("function"), function: Called, index: z.int().optional() }))
      .optional(),
  }),
  z.strictObject({ role: z.literal("tool"), tool_call_id: Id, name: z.string().optional(), content: z.string() }),
]);

const Body = z.strictObject({
  model: z.string(),
  stream: z.literal(true),
  messages: z.array(Message).min(1),
  tools: Tools.optional(),
  response_format: ResponseFormat.optional(),
  temperature: z.number().optional(),
  max_tokens: z.int().positive().optional(),
  prompt_cache_key: z.string().optional(),
  reasoning_effort: z.string().optional(),
});
type Body = z.infer<typeof Body>;

const MAY_FOLLOW = {
  system: ["system", "user"],
  user: ["user", "assistant"],
  assistant: ["user", "tool"],
  tool: ["tool", "assistant"],
};

export const mistral: Format = {
  path: /^\/mistral\/v1\/chat\/completions$/,
  env: (url, key) => ({
    TROUPE_MODEL: "mistral/mistral-large-latest",
    MISTRAL_API_KEY: key,
    MISTRAL_BASE_URL: `${url}/mistral`,
  }),
  keyOf: bearer,
  wrongKey: { status: 401, body: { detail: "Invalid API Key" } },
  errorBody,
  overflowBody: (tokens, window) =>
    errorBody(400, `Prompt contains ${tokens} tokens, too large for model with ${window} maximum context length`),
  errorEvents: (message) => [frame(errorBody(503, message)), DONE],

  accept(json) {
    const body = parse(Body, json, 422);
    checkOrder(body);

    return {
      seen: acceptChat("mistral", body),
      events: (completion) => [...events(body, completion).map(frame), DONE],
    };
  },
};

function errorBody(status: number, message: string) {
  if (status === 422) return { detail: [{ type: "value_error", loc: ["body"], msg: message }] };
  if (status === 429) return { object: "error", message, type: "rate_limited", param: null, code: "1300" };

  const type = status < 500 ? "invalid_request_error" : "internal_server_error";
  return { object: "error", message, type, param: null, code: null };
}

function checkOrder({ messages }: Body): void {
  messages.forEach(({ role }, at) => {
    const before = messages[at - 1]?.role ?? "system";
    demand(MAY_FOLLOW[before].includes(role), `Unexpected role '${role}' after role '${before}'`);
  });

  demand(["user", "tool"].includes(messages.at(-1)?.role ?? ""), "Expected last role User or Tool");
}

/** All calls come whole, in the chunk that also holds the finish reason and the usage. */
function events({ model, messages }: Body, { thinking, text, calls, stop, usage }: Completion): object[] {
  const chunk = (delta: object, finish_reason: string | null = null) => ({
    id: "1",
    object: "chat.completion.chunk",
    model,
    choices: [{ index: 0, delta, finish_reason }],
  });
  const called = calls.map((call, index) => ({
    id: digest(messages.length, index).slice(0, 9),
    function: { name: call.tool, arguments: argumentPieces(call).join("") },
    index,
  }));
  const finished = calls.length > 0 ? "tool_calls" : "stop";

  // Mistral has no known way to mark a refusal, so it goes as an ordinary reply.
  return [
    chunk({ role: "assistant", content: "" }),
    ...words(thinking).map((word) =>
      chunk({ content: [{ type: "thinking", thinking: [{ type: "text", text: word }] }] }),
    ),
    ...words(text).map((word) => chunk({ content: word })),
    {
      ...chunk(calls.length > 0 ? { tool_calls: called } : { content: "" }, stop === "truncated" ? "length" : finished),
      usage: { prompt_tokens: usage.input, completion_tokens: usage.output },
    },
  ];
}
