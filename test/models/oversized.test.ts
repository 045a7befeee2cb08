import { describe, expect, it, onTestFinished } from "vitest";
import { createTroupe } from "../../services/system/index.ts";
import { project } from "../support/folder.ts";
import { listen } from "../support/model-server/loopback.ts";
import { asker, CLIENTS, failureOf, httpError, KEY } from "./harness.ts";

const TOKENS = "GenerateContentInputTokensPerModelPerMinute";

async function limitedTo(quotaId: string, quotaValue: string | undefined) {
  const details = [{ violations: [{ quotaId, quotaValue }] }, { retryDelay: "48s" }];
  const server = await listen(() => httpError(429, { error: { message: "You exceeded your quota", details } }));

  onTestFinished(server.close);
  return server.url;
}

describe("Gemini's limit by the minute", () => {
  it.each([
    [TOKENS, "1000", 1200, "overflow"],
    [TOKENS, "1000", 950, "overflow"],
    [TOKENS, "1000", 500, "rate_limit"],
    [TOKENS, "1000", undefined, "rate_limit"],
    [TOKENS, undefined, 1200, "rate_limit"],
    ["GenerateRequestsPerMinute", "10", 1200, "rate_limit"],
  ])("on %s, of %s, means to a prompt of %s tokens a failure of kind %s", async (id, limit, likelyTokens, code) => {
    const client = CLIENTS.gemini({ key: KEY, baseUrl: await limitedTo(id, limit) });

    expect(failureOf(await asker(client, "gemini/any").ask({}, { likelyTokens })).code).toBe(code);
  });

  it("is not waited out for ever by a run whose task alone is over it", async () => {
    const env = { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: await limitedTo(TOKENS, "1000") };
    const troupe = await createTroupe({ dir: project({ "agents/a.yaml": { instructions: "Work." } }), env });
    onTestFinished(() => troupe.close());

    const run = await troupe.start({ agent: "a", task: "Read this. ".repeat(1000) });
    for await (const { type, data } of run.events()) {
      if (type === "agent.model.failed") expect(data.error).toMatchObject({ code: "overflow" });
    }

    expect(await run.result()).toMatchObject({ status: "failed", errorCode: "overflow" });
  });
});
