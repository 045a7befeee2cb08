import { onTestFinished } from "vitest";
import type { ModelRequest, ToolOffer } from "../../commands/model.ts";
import type { Image, Message, Part } from "../../events/model.ts";
import { anthropicClient } from "../../infra/models/anthropic/client.ts";
import { geminiClient } from "../../infra/models/gemini/client.ts";
import { mistralClient } from "../../infra/models/mistral/client.ts";
import { openaiClient } from "../../infra/models/openai/client.ts";
import type { Delta, GenerateOptions, Generation, ModelClient } from "../../infra/models/port.ts";
import {
  type Answer,
  type ModelServerOptions,
  type Provider,
  startModelServer,
} from "../support/model-server/index.ts";
import { listen, type Outgoing } from "../support/model-server/loopback.ts";

export const KEY = "sk-a-secret-for-tests";
export const CLIENTS = {
  anthropic: anthropicClient,
  gemini: geminiClient,
  mistral: mistralClient,
  openai: openaiClient,
};
export const PROVIDERS = Object.keys(CLIENTS) as Provider[];

/** Every model whose requests are spelled in a way of their own. */
export const MODELS = [
  "anthropic/claude-opus-5-5",
  "anthropic/claude-haiku-4-5",
  "gemini/gemini-3.8-flash",
  "gemini/gemini-2.5-flash",
  "mistral/mistral-large-latest",
  "openai/gpt-5",
];
export const providerOf = (model: string) => model.split("/")[0] as Provider;

export const PNG: Image = { type: "image/png", data: "iVBORw0KGgo=" };
export const JPEG: Image = { type: "image/jpeg", data: "/9j/4AAQ+w==" };

export const user = (text: string): Message => ({ role: "user", text });
export const assistant = (model: string, ...parts: Part[]): Message => ({ role: "assistant", model, parts });
export const results = (...outputs: string[]): Message => ({
  role: "tool",
  results: outputs.map((output) => ({ output, failed: false })),
});
export const tool = (name: string, input: ToolOffer["input"] = { type: "object" }): ToolOffer => ({
  name,
  description: "A tool",
  input,
});

export function replyOf(generation: Generation) {
  if (!generation.ok) throw new Error(generation.error.message);
  return generation.reply;
}

export function failureOf(generation: Generation) {
  if (generation.ok) throw new Error(`Expected a failure, and got ${JSON.stringify(generation.reply)}`);
  return generation.error;
}

/** Asks a client with defaults for all that a test leaves out, and keeps what was streamed. */
export function asker(client: ModelClient, model: string) {
  const deltas: Delta[] = [];

  const ask = (request: Partial<ModelRequest> = {}, options: Partial<GenerateOptions> = {}) =>
    client.generate(
      { model, agent: "tester", instructions: "Be brief.", messages: [user("Hello")], tools: [], ...request },
      { signal: new AbortController().signal, onDelta: (delta) => deltas.push(delta), onProgress() {}, ...options },
    );

  return { ask, deltas, model, client };
}

/** A client before the strict server, which gives the answers in turn and then repeats the last. */
export async function standIn(provider: Provider, ...answers: Answer[]) {
  let turn = 0;
  const respond = () => answers[turn++] ?? answers.at(-1) ?? { text: "Fine." };

  return standInWith(provider, { respond });
}

export async function standInWith(provider: Provider, options: ModelServerOptions) {
  const server = await startModelServer({ key: KEY, ...options });
  onTestFinished(server.close);

  const env = server.env(provider);
  const baseUrl = Object.entries(env).find(([name]) => name.endsWith("BASE_URL"))?.[1] ?? "";
  const client = CLIENTS[provider]({ key: KEY, baseUrl });
  const sent = () => JSON.parse(server.requests.at(-1)?.raw.body ?? "null");

  return { ...asker(client, env.TROUPE_MODEL ?? ""), server, baseUrl, sent };
}

/** The outcome of one request to a server that sends exactly this. */
export async function against(provider: Provider, outgoing: Outgoing): Promise<Generation> {
  const server = await listen(() => outgoing);

  try {
    return await asker(CLIENTS[provider]({ key: KEY, baseUrl: server.url }), `${provider}/any`).ask();
  } finally {
    await server.close();
  }
}

/** A string is sent as it is, and an object as an event. */
export function stream(...events: (string | Record<string, unknown>)[]): Outgoing {
  const writes = events.map((event) => {
    if (typeof event === "string") return event;
    return `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
  });

  return { status: 200, headers: { "content-type": "text/event-stream" }, writes };
}

/** A chat completions stream of these deltas. */
export function chat(deltas: object[], finishReason = "stop"): Outgoing {
  const chunk = (delta: object, finish_reason: string | null) => ({
    id: "1",
    model: "any",
    choices: [{ index: 0, delta, finish_reason }],
  });

  return stream(...deltas.map((delta) => chunk(delta, null)), chunk({}, finishReason), "data: [DONE]\n\n");
}

export function httpError(status: number, body: object, headers: Record<string, string> = {}): Outgoing {
  return { status, headers: { "content-type": "application/json", ...headers }, writes: [JSON.stringify(body)] };
}
