import { describe, expect, it } from "vitest";
import type { Message, Part } from "../../events/model.ts";
import { against, assistant, failureOf, httpError, replyOf, results, standIn, stream, user } from "./harness.ts";

const CALL: Part = { type: "call", tool: "time", input: {} };

const chunk = (parts: object[], finishReason?: string) => ({ candidates: [{ content: { parts }, finishReason }] });

describe("Gemini", () => {
  it("gets a signature back on the empty part that carried it", async () => {
    const { ask, sent, model } = await standIn("gemini", { thinking: "Hm.", text: "Hi there" });
    const { parts } = replyOf(await ask());
    replyOf(await ask({ messages: [user("Hello"), assistant(model, ...parts), user("Go on")] }));

    expect(sent().contents[1].parts).toEqual([
      { text: "Hm.", thought: true },
      { text: "Hi there" },
      { text: "", thoughtSignature: expect.any(String) },
    ]);
  });

  it("is told not to check the first of another model's calls", async () => {
    const { ask, sent } = await standIn("gemini");
    const turn = assistant("gemini/gemini-2.5-flash", { ...CALL, signature: "old" }, CALL);
    replyOf(await ask({ messages: [user("Hello"), turn, results("a", "b")] }));

    expect(sent().contents[1].parts).toEqual([
      { functionCall: { name: "time", args: {} }, thoughtSignature: "skip_thought_signature_validator" },
      { functionCall: { name: "time", args: {} } },
    ]);
  });

  it("gets all results in one turn, with ids only where it issued them", async () => {
    const model = "gemini/gemini-2.5-flash";
    const { ask, sent } = await standIn("gemini");
    const outcomes: Message = {
      role: "tool",
      results: [
        { output: [1], failed: false },
        { output: "No clock", failed: true },
      ],
    };
    replyOf(await ask({ model, messages: [user("Hello"), assistant(model, { ...CALL, id: "g1" }, CALL), outcomes] }));

    expect(sent().contents[2].parts).toEqual([
      { functionResponse: { id: "g1", name: "time", response: { output: "[1]" } } },
      { functionResponse: { name: "time", response: { error: "No clock" } } },
    ]);
  });

  it.each([
    ["gemini-2.5-flash", { thinkingBudget: 2048 }],
    ["gemini-3.8-flash", { thinkingLevel: "LOW" }],
  ])("is asked to think in the way that %s knows", async (name, config) => {
    const { ask, sent } = await standIn("gemini");
    replyOf(await ask({ model: `gemini/${name}`, thinking: "low", temperature: 0, maxTokens: 9000 }));

    expect(sent().generationConfig).toEqual({
      temperature: 0,
      maxOutputTokens: 9000,
      thinkingConfig: { includeThoughts: true, ...config },
    });
  });

  it.each([
    ["gemini-2.5-flash", "high", 1000, 500],
    ["gemini-2.5-flash", undefined, 1000, 500],
    ["gemini-2.5-flash", undefined, 20_000, undefined],
    ["gemini-2.5-pro", "high", 256, 128],
    ["gemini-2.5-pro", "high", 100, 128],
    ["gemini-2.5-flash-lite", "high", 1023, 0],
    ["gemini-2.5-flash-lite", "high", 1024, 512],
    ["gemini-2.5-flash-lite", undefined, 1024, undefined],
  ] as const)("gives %s, thinking %s within %i tokens, a budget of %s", async (name, thinking, maxTokens, budget) => {
    const { ask, sent } = await standIn("gemini");
    replyOf(await ask({ model: `gemini/${name}`, thinking, maxTokens }));

    expect(sent().generationConfig.thinkingConfig?.thinkingBudget).toBe(budget);
  });

  it("is told of a GIF, which it would refuse", async () => {
    const { ask, server } = await standIn("gemini");
    replyOf(await ask({ messages: [{ role: "user", text: "Look", images: [{ type: "image/gif", data: "R0lG" }] }] }));

    expect(server.requests[0]?.messages).toEqual([{ role: "user", text: expect.stringMatching(/GIF.*\nLook/) }]);
  });

  it("counts thoughts apart, and they are added to the output", async () => {
    const usageMetadata = { promptTokenCount: 50, cachedContentTokenCount: 40, thoughtsTokenCount: 9 };
    const reply = replyOf(await against("gemini", stream({ ...chunk([], "MAX_TOKENS"), usageMetadata })));

    expect(reply.usage).toEqual({ input: 50, output: 9, cacheRead: 40, thinking: 9 });
  });

  it.each([
    [{ candidates: [{ finishReason: "SAFETY" }] }, "SAFETY"],
    [{ promptFeedback: { blockReason: "OTHER" } }, "OTHER"],
  ])("refuses with %j", async (event, reason) => {
    expect(replyOf(await against("gemini", stream(event)))).toMatchObject({ parts: [], stop: "refused", reason });
  });

  it("is not asked again when it offers a continuation", async () => {
    const offer = {
      candidates: [{ content: { parts: [{ text: "Once" }] }, finishReason: "CONTINUATION", continuationToken: "dA==" }],
    };

    expect(replyOf(await against("gemini", stream(offer)))).toMatchObject({
      parts: [{ text: "Once" }],
      stop: "truncated",
    });
  });

  it("may send an error in mid-stream without framing it", async () => {
    const error = JSON.stringify({ error: { code: 429, message: "Too fast" } }, null, 2);

    expect(failureOf(await against("gemini", stream(chunk([{ text: "Hi" }]), error)))).toEqual({
      code: "rate_limit",
      message: "The service failed in mid-reply: Too fast",
    });
  });

  it.each([
    [400, { message: "The input token count (9) exceeds the maximum" }, "overflow"],
    [429, { message: "Quota", details: [{ violations: [{ quotaId: "RequestsPerMinute" }] }] }, "rate_limit"],
    [429, { message: "Quota", details: [{ violations: [{ quotaId: "RequestsPerDayPerModel" }] }] }, "quota"],
    [429, { message: "Quota exceeded, limit: 0, model: pro" }, "quota"],
  ])("means by %i %j a failure of kind %s", async (status, error, code) => {
    expect(failureOf(await against("gemini", httpError(status, { error }))).code).toBe(code);
  });
});
