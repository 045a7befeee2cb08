// What Mistral's and OpenAI's chat completions have in common.
import { z } from "zod";
import type { Provider, Seen, SeenImage, SeenMessage } from "./exchange.ts";
import { demand, distinct } from "./format.ts";
import { DataUrl, userMessage } from "./images.ts";
import type { Incoming } from "./loopback.ts";
import { AnyObject, ToolSchema } from "./schemas.ts";

const Name = z.string().regex(/^[\w-]{1,64}$/);

const Arguments = z.string().refine((text) => {
  try {
    return AnyObject.safeParse(JSON.parse(text)).success;
  } catch {
    return false;
  }
}, "arguments must be a JSON object");

export const Called = z.strictObject({ name: Name, arguments: Arguments });

export const SystemMessage = z.strictObject({ role: z.literal("system"), content: z.string().min(1) });

const UserChunk = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("text"), text: z.string().min(1) }),
  z.strictObject({ type: z.literal("image_url"), image_url: z.strictObject({ url: DataUrl }) }),
]);

export const UserMessage = z.strictObject({
  role: z.literal("user"),
  content: z.union([z.string().min(1), z.array(UserChunk).min(1)]),
});

export const Tools = z
  .array(
    z.strictObject({
      type: z.literal("function"),
      function: z.strictObject({ name: Name, description: z.string(), parameters: ToolSchema }),
    }),
  )
  .min(1);

export const ResponseFormat = z.strictObject({
  type: z.literal("json_schema"),
  json_schema: z.strictObject({ name: Name, schema: AnyObject, strict: z.boolean().optional() }),
});

interface Message {
  role: "system" | "user" | "assistant" | "tool";
  content?: string | null | { type: string; text?: string; image_url?: { url: SeenImage } }[];
  tool_calls?: { id: string; function: z.infer<typeof Called> }[];
  tool_call_id?: string;
}

interface Body {
  model: string;
  messages: Message[];
  tools?: z.infer<typeof Tools>;
  response_format?: z.infer<typeof ResponseFormat>;
  max_tokens?: number;
  max_completion_tokens?: number;
}

export const DONE = "data: [DONE]\n\n";

export function frame(event: object): string {
  return `data: ${JSON.stringify(event)}\n\n`;
}

export function bearer({ headers }: Incoming): string | undefined {
  return headers.authorization?.replace(/^Bearer /, "");
}

export function acceptChat(format: Provider, body: Body): Seen {
  const { model, messages, tools = [], response_format } = body;
  const names = tools.map((tool) => tool.function.name);

  demand(distinct(names), "Duplicate tool name");
  checkCalls(messages);

  return {
    format,
    model,
    instructions: messages
      .filter(({ role }) => role === "system")
      .map(textIn)
      .join(""),
    messages: neutral(messages),
    tools: names,
    schema: response_format?.json_schema.schema,
    maxTokens: body.max_completion_tokens ?? body.max_tokens,
  };
}

function checkCalls(messages: Message[]): void {
  const idsIn = (message: Message) => message.tool_calls?.map((call) => call.id) ?? [];
  const unanswered = "Each tool call must be followed by one tool message";
  let open = new Set<string | undefined>();

  demand(distinct(messages.flatMap(idsIn)), "Duplicate tool call id");

  for (const message of messages) {
    if (message.role === "tool") {
      demand(open.delete(message.tool_call_id), `Unexpected tool call id ${message.tool_call_id}`);
      continue;
    }

    demand(open.size === 0, unanswered);
    open = new Set(idsIn(message));
    demand(
      message.role !== "assistant" || textIn(message) || open.size > 0,
      "Assistant message must have either content or tool_calls",
    );
  }

  demand(open.size === 0, unanswered);
}

function textIn({ content }: Message): string {
  return Array.isArray(content) ? content.map((chunk) => chunk.text).join("") : (content ?? "");
}

function imagesIn({ content }: Message): SeenImage[] {
  return Array.isArray(content) ? content.flatMap((chunk) => chunk.image_url?.url ?? []) : [];
}

function neutral(messages: Message[]): SeenMessage[] {
  const seen: SeenMessage[] = [];

  for (const message of messages) {
    const last = seen.at(-1);
    const text = textIn(message);
    const calls = (message.tool_calls ?? []).map((call) => ({
      tool: call.function.name,
      input: JSON.parse(call.function.arguments),
    }));

    if (message.role === "user") seen.push(userMessage(text, imagesIn(message)));
    else if (message.role === "assistant") seen.push({ role: "assistant", text, calls });
    else if (message.role === "tool" && last?.role === "tool") last.results.push(text);
    else if (message.role === "tool") seen.push({ role: "tool", results: [text] });
  }

  return seen;
}
