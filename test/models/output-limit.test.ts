import { describe, expect, it } from "vitest";
import { callsOf } from "../../events/model.ts";
import { MODELS, providerOf, replyOf, standIn, tool } from "./harness.ts";

const LIMITS = [256, 1023, 1024, 2047, 2048, 5000, 64_000];

describe.each([...MODELS, "gemini/gemini-2.5-pro", "gemini/gemini-2.5-flash-lite", "openai/qwen3"])("%s", (model) => {
  it.each([undefined, "low", "high"] as const)("is held to any limit with thinking %s", async (thinking) => {
    const { ask, server } = await standIn(providerOf(model), { thinking: "x".repeat(300_000), text: "Done." });

    for (const maxTokens of LIMITS) {
      const { stop, usage } = replyOf(await ask({ model, thinking, maxTokens }));
      expect({ stop, output: usage.output }).toEqual({ stop: "truncated", output: maxTokens });
    }

    expect(server.requests.map((request) => request.maxTokens)).toEqual(LIMITS);
  });

  it("finishes an answer that fits, and is cut within a call that does not", async () => {
    const input = { text: "🌞".repeat(300) };
    const { ask } = await standIn(providerOf(model), { calls: [{ tool: "write", input }] });
    const request = { model, tools: [tool("write")] };

    const { usage } = replyOf(await ask(request));
    const whole = replyOf(await ask({ ...request, maxTokens: usage.output }));
    const cut = replyOf(await ask({ ...request, maxTokens: 256 }));

    expect([whole.stop, cut.stop]).toEqual(["complete", "truncated"]);
    expect(callsOf(cut.parts).filter((call) => call.malformed === undefined)).toEqual([]);
  });
});
