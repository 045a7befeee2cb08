import { describe, expect, it, onTestFinished } from "vitest";
import { callsOf } from "../../events/model.ts";
import { openaiClient } from "../../infra/models/openai/client.ts";
import { startModelServer } from "../support/model-server/index.ts";
import { against, asker, chat, failureOf, httpError, replyOf, standIn, stream } from "./harness.ts";

const piece = (index: number | undefined, id: string | undefined, name: string | undefined, text: string) => ({
  index,
  id,
  function: { name, arguments: text },
});
const _ = undefined;

async function keyless(login: string) {
  const server = await startModelServer({ respond: () => ({ text: "Hi" }) });
  onTestFinished(server.close);

  const client = openaiClient({ baseUrl: `${server.url.replace("//", `//${login}`)}/openai/v1` });
  replyOf(await asker(client, "ollama/library/qwen3").ask());
  return server.requests[0];
}

describe("a server that speaks OpenAI's format", () => {
  it("is sent no Authorization header when there is no key", async () => {
    const request = await keyless("");

    expect(request?.model).toBe("library/qwen3");
    expect(request?.raw.headers).not.toHaveProperty("authorization");
  });

  it("is sent the name and password in its address as basic authentication", async () => {
    expect((await keyless("ann:p%40ss@"))?.raw.headers.authorization).toBe(`Basic ${btoa("ann:p@ss")}`);
  });

  it.each([
    ["gpt-5", { max_completion_tokens: 9, reasoning_effort: "low" }],
    ["gpt-4o", { max_tokens: 9, temperature: 0 }],
    ["qwen3", { max_tokens: 9, temperature: 0, reasoning_effort: "low" }],
  ])("is sent only the settings that %s takes", async (name, settings) => {
    const { ask, sent } = await standIn("openai");
    replyOf(await ask({ model: `openai/${name}`, maxTokens: 9, temperature: 0, thinking: "low" }));
    const { max_tokens, max_completion_tokens, temperature, reasoning_effort } = sent();

    expect({ max_tokens, max_completion_tokens, temperature, reasoning_effort }).toEqual(settings);
  });

  it("takes a schema beside tools only if it is OpenAI itself", () => {
    expect(openaiClient({}).capabilities.structuredOutputWithTools).toBe(true);
    expect(openaiClient({ baseUrl: "http://127.0.0.1/v1" }).capabilities.structuredOutputWithTools).toBe(false);
  });

  it("holds a reply strictly to a schema only if no property is optional", async () => {
    const { ask, sent } = await standIn("openai");
    const output = { type: "object", properties: { city: { type: "string" } } };

    replyOf(await ask({ output }));
    expect(sent().response_format.json_schema.strict).toBe(false);

    replyOf(await ask({ output: { ...output, required: ["city"] } }));
    expect(sent().response_format.json_schema.strict).toBe(true);
  });

  it("is not sent a schema whose root is not an object", async () => {
    const { ask, sent } = await standIn("openai");
    replyOf(await ask({ output: { type: "array", items: { type: "string" } } }));

    expect(sent().response_format).toBeUndefined();
  });

  it.each(["reasoning", "reasoning_content"])("may send thinking as %s", async (field) => {
    expect(replyOf(await against("openai", chat([{ [field]: "Hm." }]))).parts).toEqual([
      { type: "thinking", text: "Hm." },
    ]);
  });

  it.each([
    [
      "interleaved",
      [piece(0, "a", "f", '{"n":'), piece(1, "b", "f", '{"n":'), piece(0, _, _, "1}"), piece(1, _, _, "2}")],
    ],
    ["without an index", [piece(_, "a", "f", '{"n":'), piece(_, _, _, "1}"), piece(_, "b", "f", '{"n":2}')]],
    ["all at index 0", [piece(0, "a", "f", '{"n":1}'), piece(0, "b", "f", ""), piece(0, _, _, '{"n":2}')]],
    ["with empty ids", [piece(0, "", "f", '{"n":1}'), piece(1, "", "f", '{"n":2}')]],
    ["with one id", [piece(0, "a", "f", '{"n":1}'), piece(0, "a", "f", '{"n":2}')]],
    ["with neither id nor index", [piece(_, _, "f", '{"n":1}'), piece(_, _, "f", ""), piece(_, _, _, '{"n":2}')]],
    [
      "repeating id and name",
      [piece(0, "a", "f", '{"n":'), piece(0, "a", "f", "1}"), piece(0, "a", "f", ""), piece(1, "b", "f", '{"n":2}')],
    ],
  ])("may send two calls %s", async (_how, pieces) => {
    const { parts } = replyOf(await against("openai", chat(pieces.map((each) => ({ tool_calls: [each] })))));

    expect(callsOf(parts).map(({ tool, input }) => [tool, input])).toEqual([
      ["f", { n: 1 }],
      ["f", { n: 2 }],
    ]);
  });

  it.each(["[1]", "null", '"text"', "{'n': 1}"])("has got a call wrong if its arguments are %s", async (text) => {
    const { parts } = replyOf(await against("openai", chat([{ tool_calls: [piece(0, "a", "f", text)] }])));

    expect(parts).toEqual([{ type: "call", id: "a", tool: "f", input: {}, malformed: text }]);
  });

  it("refuses in a field of its own, or by a filter", async () => {
    const declined = replyOf(await against("openai", chat([{ refusal: "I can" }, { refusal: "not." }])));

    expect(declined).toMatchObject({ stop: "refused", reason: "I cannot." });
    expect(replyOf(await against("openai", chat([], "content_filter"))).stop).toBe("refused");
  });

  it("has not finished if it sends the end marker without a finish reason", async () => {
    const cut = stream({ choices: [{ delta: { content: "Hi" } }] }, "data: [DONE]\n\n");

    expect(failureOf(await against("openai", cut)).code).toBe("connection");
  });

  it("has failed if an error comes between the finish reason and the end marker", async () => {
    const finish = { choices: [{ delta: { content: "Hi" }, finish_reason: "stop" }] };
    const failed = stream(finish, 'error: {"code":500,"message":"Slot lost"}\n\n', "data: [DONE]\n\n");

    expect(failureOf(await against("openai", failed)).message).toContain("Slot lost");
  });

  it("has not failed because its reply speaks of errors and end markers", async () => {
    const content = '\ndata: {"error":{"message":"x"}}\ndata: [DONE]\n';

    expect(replyOf(await against("openai", chat([{ content }]))).parts).toEqual([{ type: "text", text: content }]);
  });

  it.each([
    [400, { message: "Too much", code: "context_length_exceeded" }, "overflow"],
    [400, "prompt too long; exceeded max context length", "overflow"],
    [429, { message: "Request too large for m on tokens per min (TPM)", code: "rate_limit_exceeded" }, "overflow"],
    [429, { message: "Rate limit reached for m on tokens per min (TPM)", code: "rate_limit_exceeded" }, "rate_limit"],
    [400, { message: "Too much", type: "exceed_context_size_error" }, "overflow"],
    [429, { message: "Pay up", type: "insufficient_quota" }, "quota"],
    [500, { message: "tools param requires --jinja flag" }, "bad_request"],
  ])("means by %i %j a failure of kind %s", async (status, error, code) => {
    expect(failureOf(await against("openai", httpError(status, { error }))).code).toBe(code);
  });
});
