import { describe, expect, it } from "vitest";
import type { Message } from "../../events/model.ts";
import { openaiClient } from "../../infra/models/openai/client.ts";
import { render } from "../../infra/models/openai/request.ts";
import { nativePrompt } from "../../infra/models/prompt.ts";
import { assistant, MODELS, PNG, providerOf, replyOf, results, standIn, tool, user } from "./harness.ts";

const MARK = { type: "ephemeral", ttl: "5m" };
const TOOLS = [tool("fs.read"), tool("time")];
const FOREIGN = assistant("other/model", { type: "call", id: "a.b", tool: "gone.now", input: {} });

/** What is added after each reply. The last two leave its calls unanswered. */
const SEQUELS: Message[][] = [
  [results("a", "b")],
  [results("c", "d"), { role: "user", text: "Look", images: [PNG] }],
  [results("e", "f"), FOREIGN, results("g")],
  [user("Stop")],
  [],
];

/** A request's settings and then each of its messages, as text without cache markers. */
function pieces(body: string): string[] {
  const {
    messages,
    contents,
    thinking: _,
    ...settings
  } = JSON.parse(body, (key, value) => (key === "cache_control" ? undefined : value));

  return [settings, ...(messages ?? contents)].map((piece) => JSON.stringify(piece));
}

describe.each(MODELS)("each request to %s", (model) => {
  it.each([false, true])("begins with the one before (toolsAsJson: %s)", async (toolsAsJson) => {
    const calls = [{ tool: "time", input: { zone: "UTC" } }, { tool: "time" }];
    const answer = toolsAsJson ? { text: JSON.stringify({ calls, answer: "Wait." }) } : { text: "Wait.", calls };
    const { ask, server } = await standIn(providerOf(model), { thinking: "Hm.", ...answer });
    const messages = [user("Hello"), FOREIGN];

    for (const sequel of [...SEQUELS, []]) {
      const reply = replyOf(
        await ask({ model, messages, tools: TOOLS, toolsAsJson, thinking: "low", conversation: "c" }),
      );
      messages.push(assistant(model, ...reply.parts), ...sequel);
    }

    const sent = server.requests.map(({ raw }) => pieces(raw.body));
    for (const [at, before] of sent.slice(0, -1).entries()) {
      expect(sent[at + 1]?.slice(0, before.length)).toEqual(before);
    }
  });

  it("asks for no cache without a conversation", async () => {
    const { ask, sent } = await standIn(providerOf(model));
    replyOf(await ask({ model, tools: TOOLS }));

    expect(JSON.stringify(sent())).not.toContain("cache");
  });
});

describe("Anthropic's cache", () => {
  it("is marked for five minutes after the instructions, the request before and this one", async () => {
    const { ask, sent } = await standIn("anthropic");
    const messages = [user("Hello"), FOREIGN, results("a"), FOREIGN, results("b"), user("So?")];
    replyOf(await ask({ messages, tools: TOOLS, conversation: "c" }));

    const { system, messages: rendered } = sent();
    const ends = [system[0], rendered[2].content[0], rendered[4].content[1]];

    expect(ends.map((block) => block.cache_control)).toEqual([MARK, MARK, MARK]);
    expect(JSON.stringify(sent()).match(/cache_control/g)).toHaveLength(3);
  });

  it("is marked after the tools if there are no instructions", async () => {
    const { ask, sent } = await standIn("anthropic");
    replyOf(await ask({ instructions: "", tools: TOOLS, conversation: "c" }));

    expect(sent().tools[1].cache_control).toEqual(MARK);
  });

  it("holds nothing of the conversation before its first mark", async () => {
    const { ask, sent } = await standIn("anthropic");
    replyOf(await ask({ tools: TOOLS, conversation: "one" }));
    const first = sent();
    replyOf(await ask({ tools: TOOLS, conversation: "two" }));

    expect(sent()).toEqual(first);
  });
});

describe("a cache key", () => {
  it("goes to Mistral, and is a conversation's own", async () => {
    const { ask, server } = await standIn("mistral");
    for (const conversation of ["one", "one", "two"]) replyOf(await ask({ conversation }));

    const [first, again, other] = server.requests.map(({ raw }) => JSON.parse(raw.body).prompt_cache_key);
    expect(again).toBe(first);
    expect(other).not.toBe(first);
  });

  it("goes to OpenAI itself, within its 64 characters", () => {
    const request = { model: "openai/gpt-5", agent: "a", instructions: "", messages: [user("Hi")], tools: [] };
    const prompt = nativePrompt({ ...request, conversation: "long/".repeat(40) }, openaiClient({}).capabilities, /./);

    expect(render(prompt, "openai").prompt_cache_key).toMatch(/^\w{1,64}$/);
  });

  it("never goes to a compatible server", async () => {
    const { ask, sent } = await standIn("openai");
    replyOf(await ask({ conversation: "c" }));

    expect(sent()).not.toHaveProperty("prompt_cache_key");
  });
});
