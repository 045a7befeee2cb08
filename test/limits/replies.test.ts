// What other services send: models, MCP servers and APIs.
import { describe, expect, it } from "vitest";
import { jsonOf } from "../../infra/toolsets/http/reply.ts";
import { connect, standIn } from "../mcp/support.ts";
import { against, chat, failureOf, standIn as modelStandIn, PROVIDERS, replyOf, stream } from "../models/harness.ts";
import { project } from "../support/folder.ts";
import { open } from "../support/troupe.ts";
import { brackets, MEBIBYTE, nested } from "./sizes.ts";

const texts = (count: number) => chat(Array(count).fill({ content: "x".repeat(20_000) }));
const calls = (count: number) =>
  chat([
    { tool_calls: Array.from({ length: count }, (_, index) => ({ index, function: { name: "f", arguments: "{}" } })) },
  ]);

describe("a model's reply", () => {
  it.each([
    ["4 million characters", texts, 20, 201],
    ["1,000 calls", calls, 1000, 1001],
  ])("is dropped past %s, and not asked for again", async (limit, reply, within, past) => {
    expect(replyOf(await against("openai", reply(within))).stop).toBe("complete");
    expect(failureOf(await against("openai", reply(past)))).toEqual({
      code: "bad_request",
      message: expect.stringContaining(`is over the limit of ${limit}.`),
    });
  });

  it("is dropped if a line of it never ends", async () => {
    const endless = { ...stream("data: ", "x".repeat(5 * MEBIBYTE)), ending: "silence" as const };
    expect(failureOf(await against("gemini", endless)).message).toContain("limit of 4 MiB in one event");
  });

  it.each(PROVIDERS)("from %s has no arguments that are too deep to keep", async (provider) => {
    const { ask } = await modelStandIn(provider, {
      calls: [200, 201].map((levels) => ({ tool: "f", input: { v: nested(levels - 1) } })),
    });

    expect(replyOf(await ask()).parts).toMatchObject([
      { input: { v: nested(199) } },
      { input: {}, malformed: `{"v":${brackets(200)}}` },
    ]);
  });
});

it("an MCP server's answer that is too deep fails its own call and no other", async () => {
  const { call } = await connect(standIn());

  await expect(call("nest", { levels: 100_000 })).rejects.toThrow(
    "limit of 200 levels. The call may have taken effect.",
  );
  expect(await call("nest", { levels: 190 })).toEqual({ v: nested(190) });
});

it("an API's reply that is too deep is not taken for JSON", () => {
  expect([200, 201, 100_000].map((levels) => jsonOf(brackets(levels)))).toEqual([nested(200), undefined, undefined]);
});

it("an OpenAPI document that is too deep is refused", async () => {
  const { troupe } = await open(
    project({
      "troupe.yaml": { apis: { shop: { openapi: "shop.json", url: "https://shop.invalid" } } },
      "shop.json": `{"openapi":"3.1.0","paths":${brackets(100_000)}}`,
    }),
  );

  expect(JSON.stringify(await troupe.tools())).toContain("shop.json is nested deeper than the limit of 200 levels");
});
