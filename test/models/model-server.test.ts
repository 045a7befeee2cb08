import { describe, expect, it } from "vitest";
import type { Provider } from "../support/model-server/index.ts";
import { assistant, failureOf, KEY, replyOf, results, standIn, standInWith, tool, user } from "./harness.ts";

type Body = ReturnType<typeof JSON.parse>;
type Fault = [what: string, spoil: (body: Body) => unknown, reason: RegExp];

const set = Object.assign;

const MARK = { cache_control: { type: "ephemeral" } };

const CHAT: Fault[] = [
  [
    "an image that is not a data URL",
    (body) => set(body.messages[1], { content: [{ type: "image_url", image_url: { url: "AAAA" } }] }),
    /messages.1.content/,
  ],
  ["an unanswered call", (body) => body.messages.pop(), /one tool message/],
  ["a result for no call", (body) => set(body.messages[3], { tool_call_id: "abcdefghi" }), /Unexpected tool call id/],
  ["a repeated id", ({ messages: [, , { tool_calls }] }) => set(tool_calls[1], { id: tool_calls[0].id }), /Duplicate/],
  ["an illegal id", (body) => set(body.messages[2].tool_calls[0], { id: "x".repeat(41) }), /tool_calls.0.id/],
  ["an illegal tool name", (body) => set(body.tools[0].function, { name: "a.b" }), /function.name/],
  ["broken arguments", (body) => set(body.messages[2].tool_calls[0].function, { arguments: "{" }), /JSON object/],
  ["empty text", (body) => set(body.messages[1], { content: "" }), /messages.1.content/],
  [
    "an empty assistant turn",
    (body) => body.messages.push({ role: "assistant", content: "" }, body.messages[1]),
    /either content or tool_calls/,
  ],
];

const FAULTS: Record<Provider, Fault[]> = {
  anthropic: [
    ["an unanswered call", (body) => body.messages[2].content.pop(), /one tool_result/],
    ["text before results", (body) => body.messages[2].content.unshift({ type: "text", text: "Hi" }), /at the start/],
    ["an illegal id", (body) => set(body.messages[1].content[1], { id: "a.b" }), /content.1.id/],
    ["a repeated id", ({ messages: [, { content }] }) => set(content[2], { id: content[1].id }), /unique/],
    ["an illegal tool name", (body) => set(body.tools[0], { name: "a.b" }), /tools.0.name/],
    ["a schema that is not an object", (body) => set(body.tools[0], { input_schema: {} }), /must be "object"/],
    ["a missing signature", (body) => set(body.messages[1].content[0], { signature: undefined }), /signature/],
    ["changed thinking", (body) => set(body.messages[1].content[0], { thinking: "Other" }), /Invalid signature/],
    ["changed instructions under a signature", (body) => set(body, { system: "Other" }), /different conversation/],
    ["changed tools under a signature", (body) => set(body.tools[0], { description: "Other" }), /different conv/],
    [
      "a changed message under a signature",
      (body) => set(body.messages[0].content[0], { text: "Hi" }),
      /different conv/,
    ],
    ["half a character", (body) => set(body.messages[2].content[0], { content: "\ud83d" }), /surrogate/],
    ["thinking marked for the cache", (body) => set(body.messages[1].content[0], MARK), /cache_control/],
    [
      "five cache markers",
      ({ system, tools, messages }) =>
        [...system, ...tools, ...messages[0].content, ...messages[2].content].map((block) => set(block, MARK)),
      /maximum of 4/,
    ],
    [
      "an image that is not base64",
      (body) =>
        body.messages[2].content.push({
          type: "image",
          source: { type: "base64", media_type: "image/png", data: "a b" },
        }),
      /source.data/,
    ],
    ["blank text", (body) => set(body.messages[0].content[0], { text: " " }), /non-whitespace/],
    ["an empty turn", (body) => set(body.messages[1], { content: [] }), /messages.1.content/],
    ["the assistant first", (body) => body.messages.shift(), /first message/],
    ["the assistant last", (body) => body.messages.pop(), /end with a user/],
    [
      "budgeted thinking after an unsigned call",
      (body) => set(body, { thinking: { type: "enabled", budget_tokens: 1024 } }).messages[1].content.shift(),
      /start with a thinking block/,
    ],
    [
      "an open object in the output",
      (body) => set(body, { output_config: { format: { type: "json_schema", schema: { type: "object" } } } }),
      /additionalProperties/,
    ],
  ],
  gemini: [
    ["an unanswered call", (body) => body.contents[2].parts.pop(), /must match/],
    ["an illegal tool name", (body) => set(body.tools[0].functionDeclarations[0], { name: "3d" }), /name/],
    ["a missing signature", (body) => set(body.contents[1].parts[1], { thoughtSignature: undefined }), /missing/],
    ["a changed signature", (body) => set(body.contents[1].parts[1], { thoughtSignature: "x" }), /Corrupted/],
    ["empty text", (body) => set(body.contents[0].parts[0], { text: "" }), /initialized field/],
    [
      "a GIF",
      (body) => body.contents[0].parts.push({ inlineData: { mimeType: "image/gif", data: "R0lG" } }),
      /mimeType/,
    ],
    ["the model first", (body) => body.contents.shift(), /start with a user/],
    ["the model last", (body) => body.contents.pop(), /ending with a model/],
    ["an unknown keyword", (body) => set(body, { generationConfig: { responseJsonSchema: { const: 1 } } }), /const/],
  ],
  mistral: [
    ...CHAT,
    ["the user after a result", (body) => body.messages.push(body.messages[1]), /'user' after role 'tool'/],
    ["the assistant last", (body) => body.messages.push({ role: "assistant", content: "Hi" }), /last role/],
  ],
  openai: [...CHAT, ["max_tokens for a reasoning model", (body) => set(body, { max_tokens: 9 }), /max_completion/]],
};

/** A legal request in the middle of a run of calls, and a way to send it again once spoilt. */
async function legalRequest(provider: Provider) {
  const calls = [{ tool: "time" }, { tool: "time" }];
  const { ask, model, server, sent } = await standIn(provider, { thinking: "Hm.", calls });
  const tools = [tool("time")];

  const { parts } = replyOf(await ask({ tools }));
  replyOf(await ask({ tools, messages: [user("Hello"), assistant(model, ...parts), results("a", "b")] }));

  async function post(body: Body, key = KEY): Promise<number> {
    const headers = { "x-api-key": key, "x-goog-api-key": key, authorization: `Bearer ${key}` };
    const url = `${server.url}${server.requests[0]?.raw.path}`;
    const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(body) });

    await response.text();
    return response.status;
  }

  return { body: sent(), post, rejections: server.rejections };
}

describe.each(Object.keys(FAULTS) as Provider[])("the stand-in for %s", (provider) => {
  const unknownField: Fault = ["an unknown field", (body) => set(body, { colour: "red" }), /colour/];

  it.each([...FAULTS[provider], unknownField])("rejects %s", async (_what, spoil, reason) => {
    const { body, post, rejections } = await legalRequest(provider);
    spoil(body);

    expect(await post(body)).toBeOneOf([400, 422]);
    expect(rejections).toEqual([expect.stringMatching(reason)]);
  });

  it("answers a prompt beyond its window with an overflow, and bills nothing", async () => {
    const { ask, server } = await standInWith(provider, { window: 200, respond: () => ({ text: "Hi" }) });

    expect(failureOf(await ask({ messages: [user("天".repeat(270))] }))).toMatchObject({
      code: "overflow",
      isFree: true,
    });
    expect(server.usage).toEqual([]);
    replyOf(await ask({ messages: [user("a".repeat(270))] }));
  });

  it("counts each stream that it begins, whole or not", async () => {
    const answers = [{ text: "Hi" }, { status: 500 }, { text: "x".repeat(38), cutAfter: 1 }];
    const { ask, server, model } = await standIn(provider, ...answers);
    const { usage } = replyOf(await ask());
    await ask();
    await ask();

    const name = model.split("/")[1];
    expect(server.usage).toEqual([
      { model: name, ...usage },
      { model: name, input: usage.input, output: 10 },
    ]);
  });

  it("rejects a wrong key with the service's own status", async () => {
    const { body, post } = await legalRequest(provider);

    expect(await post(body)).toBe(200);
    expect(await post(body, "wrong")).toBe(provider === "gemini" ? 400 : 401);
  });
});
