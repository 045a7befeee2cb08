import { describe, expect, it } from "vitest";
import type { Part } from "../../events/model.ts";
import { against, assistant, failureOf, httpError, replyOf, results, standIn, stream, user } from "./harness.ts";

const HAIKU = "anthropic/claude-haiku-4-5";
const CALL: Part = { type: "call", tool: "time", input: {} };

function message(blocks: object[][], delta: object = { stop_reason: "end_turn" }, usage: object = {}) {
  const opening = { input_tokens: 6, cache_read_input_tokens: 100, cache_creation_input_tokens: 20, output_tokens: 1 };

  return stream(
    { type: "message_start", message: { usage: opening } },
    ...blocks.flatMap(([content_block, ...deltas], index) => [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta, usage },
    { type: "message_stop" },
  );
}

describe("Anthropic", () => {
  it("keeps hidden and redacted thinking, in order", async () => {
    const hidden = (signature: string) => [
      { type: "thinking", thinking: "" },
      { type: "signature_delta", signature },
    ];
    const blocks = [hidden("one"), [{ type: "redacted_thinking", data: "secret" }], hidden("two")];

    expect(replyOf(await against("anthropic", message(blocks))).parts).toEqual([
      { type: "thinking", text: "", signature: "one" },
      { type: "thinking", text: "", signature: "secret", redacted: true },
      { type: "thinking", text: "", signature: "two" },
    ]);
  });

  it("is sent its redacted thinking back, but not thinking that was cut before its signature", async () => {
    const { ask, sent, model } = await standIn("anthropic");
    const redacted: Part = { type: "thinking", text: "", signature: "secret", redacted: true };
    const turn = assistant(model, redacted, { type: "text", text: "Hi" }, { type: "thinking", text: "Well" });
    replyOf(await ask({ messages: [user("Hello"), turn, user("Go on")] }));

    expect(sent().messages[1].content).toEqual([
      { type: "redacted_thinking", data: "secret" },
      { type: "text", text: "Hi" },
    ]);
  });

  it("finds its signatures still bound to the conversation, however that grows", async () => {
    const { ask, model } = await standIn("anthropic", { thinking: "Hm.", text: "So." });
    const messages = [user("Hello"), assistant("other/model", CALL), results("noon"), user("And?")];

    for (const next of [[], [user("More"), user("Please")], []]) {
      messages.push(assistant(model, ...replyOf(await ask({ messages })).parts), ...next);
    }

    replyOf(await ask({ messages }));
  });

  it("takes a changed conversation once its thinking belongs to no model", async () => {
    const { ask, model } = await standIn("anthropic", { thinking: "Hm.", calls: [{ tool: "time" }] });
    const { parts } = replyOf(await ask());
    const compacted = (owner: string) => ({
      messages: [user("A summary"), assistant(owner, ...parts), results("noon")],
    });

    expect(failureOf(await ask(compacted(model))).message).toContain("bound to a different conversation");
    replyOf(await ask(compacted("")));
  });

  it("is sent an effort and never a temperature", async () => {
    const { ask, sent } = await standIn("anthropic");
    replyOf(await ask({ model: "anthropic/claude-opus-5-5", thinking: "high", temperature: 0.2 }));

    expect(sent()).toMatchObject({ thinking: { type: "adaptive" }, output_config: { effort: "high" } });
  });

  it.each([
    [undefined, 8192],
    [4000, 2000],
    [1000, undefined],
  ])("gives an older model with a limit of %s tokens a thinking budget of %s", async (maxTokens, budget) => {
    const { ask, sent } = await standIn("anthropic");
    replyOf(await ask({ model: HAIKU, thinking: "medium", maxTokens }));

    expect(sent().thinking?.budget_tokens).toBe(budget);
  });

  it("has budgeted thinking off until another model's run of calls has ended", async () => {
    const { ask, sent } = await standIn("anthropic");
    const messages = [user("Hello"), assistant("other/model", CALL), results("noon")];

    replyOf(await ask({ model: HAIKU, thinking: "low", messages }));
    expect(sent().thinking).toBeUndefined();

    messages.push(assistant(HAIKU, { type: "text", text: "Noon." }), user("Thanks"));
    replyOf(await ask({ model: HAIKU, thinking: "low", messages }));
    expect(sent().thinking.type).toBe("enabled");
  });

  it("is not sent a schema with more optional properties than it allows", async () => {
    const { ask, sent } = await standIn("anthropic");
    const properties = Object.fromEntries(Array.from({ length: 25 }, (_, at) => [`p${at}`, { type: "string" }]));
    replyOf(await ask({ output: { type: "object", properties } }));

    expect(sent().output_config).toBeUndefined();
  });

  it("counts cached tokens apart, and they are added to the input", async () => {
    const usage = { input_tokens: null, output_tokens: 50, output_tokens_details: { thinking_tokens: 30 } };

    expect(replyOf(await against("anthropic", message([], undefined, usage))).usage).toEqual({
      input: 126,
      output: 50,
      cacheRead: 100,
      cacheWrite: 20,
      thinking: 30,
    });
  });

  it("refuses with status 200 and an explanation", async () => {
    const delta = { stop_reason: "refusal", stop_details: { explanation: "Not that." } };

    expect(replyOf(await against("anthropic", message([], delta)))).toMatchObject({
      stop: "refused",
      reason: "Not that.",
    });
  });

  it.each(["pause_turn", "model_context_window_exceeded", "schema_enforcement_failed", "something_new"])(
    "has not finished when it stops for %s",
    async (reason) => {
      const reply = replyOf(await against("anthropic", message([], { stop_reason: reason })));

      expect(reply).toMatchObject({ stop: "truncated", reason });
    },
  );

  it.each([
    [400, { message: "prompt is too long: 9 tokens > 8 maximum" }, "overflow"],
    [400, { message: "Your credit balance is too low" }, "quota"],
    [400, { message: "You have reached your specified API usage limits." }, "quota"],
    [429, { message: "No.", details: { error_code: "enforced_spend_limit_reached" } }, "quota"],
  ])("means by %i %j a failure of kind %s", async (status, error, code) => {
    expect(failureOf(await against("anthropic", httpError(status, { type: "error", error }))).code).toBe(code);
  });

  it("names only the type of an error in mid-stream", async () => {
    const event = { type: "error", error: { type: "rate_limit_error", message: "Slow down" } };

    expect(failureOf(await against("anthropic", stream(event))).code).toBe("rate_limit");
  });

  it.each([
    [{ "retry-after-ms": "250", "retry-after": "1" }, 250],
    [{ date: "Fri, 25 Dec 2026 10:00:00 GMT", "retry-after": "Fri, 25 Dec 2026 10:00:30 GMT" }, 30_000],
    [{ "retry-after": "soon" }, undefined],
  ])("asks with %j for a wait of %s ms", async (headers, wait) => {
    expect(failureOf(await against("anthropic", httpError(429, {}, headers))).retryAfter).toBe(wait);
  });
});
