// What Mistral's and OpenAI's chat completions have in common.
import { z } from "zod";
import type { Provider, Seen, SeenMessage } from "./exchange.ts";
import { demand, distinct } from "./format.ts";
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
  content?: string | null | { type: string; text?: string }[];
  tool_calls?: { id: string; function: z.infer<typeof Called> }[];
  tool_call_id?: string;
}

interface Body {
  model: string;
  messages: Message[];
  tools?: z.infer<typeof Tools>;
  response_format?: z.infer<typeof ResponseFormat>;
}

export const DONE = "data: [DONE]\n\n";

export function frame(event: object): string {
  return `data: ${JSON.stringify(event)}\n\n`;
}

export function bearer({ headers }: Incoming): string | undefined {
  return headers.authorization?.replace(/^Bearer /, "");
}

export function acceptChat(format: Provider, { model, messages, tools = [], response_format }: Body): Seen {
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

function neutral(messages: Message[]): SeenMessage[] {
  const seen: SeenMessage[] = [];

  for (const message of messages) {
    const last = seen.at(-1);
    const text = textIn(message);
    const calls = (message.tool_calls ?? []).map((call) => ({
      tool: call.function.name,
      input: JSON.parse(call.function.arguments),
    }));

    if (message.role === "user") seen.push({ role: "user", text });
    else if (message.role === "assistant") seen.push({ role: "assistant", text, calls });
    else if (message.role === "tool" && last?.role === "tool") last.results.push(text);
    else if (message.role === "tool") seen.push({ role: "tool", results: [text] });
  }

  return seen;
}
