import { describe, expect, it } from "vitest";
import type { Part } from "../../events/model.ts";
import { against, assistant, chat, failureOf, httpError, replyOf, results, standIn, user } from "./harness.ts";

const call = (id: string): Part => ({ type: "call", id, tool: "time", input: {} });

describe("Mistral", () => {
  it("keeps its own ids, unless they are repeated or not nine characters long", async () => {
    const { ask, sent, model } = await standIn("mistral");
    const turn = assistant(model, call("g6fVbXS8K"), call("g6fVbXS8K"), call("chatcmpl-tool-1234"));
    replyOf(await ask({ messages: [user("Hello"), turn, results("a", "b", "c")] }));

    expect(sent().messages[2].tool_calls).toMatchObject([
      { id: "g6fVbXS8K" },
      { id: "call00001" },
      { id: "call00002" },
    ]);
  });

  it("is sent an assistant message between a result and the user", async () => {
    const { ask, server, model } = await standIn("mistral");
    replyOf(await ask({ messages: [user("Hello"), assistant(model, call("")), results("cancelled"), user("Hi")] }));

    expect(server.requests[0]?.messages.map(({ role }) => role).join(" ")).toBe("user assistant tool assistant user");
  });

  it("has calls without id or index kept apart, though its SDK makes both alike", async () => {
    const calls = [1, 2].map((n) => ({ function: { name: "count", arguments: { n } } }));

    expect(replyOf(await against("mistral", chat([{ tool_calls: calls }], "tool_calls"))).parts).toEqual([
      { type: "call", tool: "count", input: { n: 1 } },
      { type: "call", tool: "count", input: { n: 2 } },
    ]);
  });

  it("may send arguments in pieces", async () => {
    const pieces = [
      { id: "g6fVbXS8K", function: { name: "count", arguments: '{"n":' } },
      { function: { name: "", arguments: "1}" } },
    ];
    const reply = replyOf(await against("mistral", chat(pieces.map((piece) => ({ tool_calls: [piece] })))));

    expect(reply.parts).toEqual([{ type: "call", id: "g6fVbXS8K", tool: "count", input: { n: 1 } }]);
  });

  it("gets its thinking back as a chunk, and every setting under its own name", async () => {
    const { ask, sent, model } = await standIn("mistral");
    const turn = assistant(model, { type: "thinking", text: "Hm." }, { type: "text", text: "Hi" });
    replyOf(await ask({ messages: [user("Hello"), turn, user("So?")], thinking: "low", maxTokens: 9, temperature: 0 }));

    expect(sent()).toMatchObject({ max_tokens: 9, temperature: 0, reasoning_effort: "high" });
    expect(sent().messages[2].content).toEqual([
      { type: "thinking", thinking: [{ type: "text", text: "Hm." }] },
      { type: "text", text: "Hi" },
    ]);
  });

  it("has run out of room when it finishes with model_length", async () => {
    expect(replyOf(await against("mistral", chat([], "model_length"))).stop).toBe("truncated");
  });

  it("has failed when it finishes with error", async () => {
    expect(failureOf(await against("mistral", chat([{ content: "Hi" }], "error"))).code).toBe("connection");
  });

  it.each([
    [429, "Service tier capacity exceeded for this model.", "overload"],
    [400, "Prompt contains 9 tokens, too large for model with 8 maximum context length", "overflow"],
  ])("means by %i %j a failure of kind %s", async (status, message, code) => {
    expect(failureOf(await against("mistral", httpError(status, { object: "error", message }))).code).toBe(code);
  });

  it("lists what is wrong with a request, and that becomes a sentence", async () => {
    const message = { detail: [{ loc: ["body", "temperature"], msg: "Too high" }] };

    expect(failureOf(await against("mistral", httpError(422, { object: "error", message })))).toEqual({
      code: "bad_request",
      message: "The service answered 422: body.temperature: Too high",
      isFree: true,
    });
  });
});
