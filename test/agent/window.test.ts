import { describe, expect, it } from "vitest";
import type { ModelRequest } from "../../commands/model.ts";
import { inTurn, type Respond, type Say, turnOf } from "../support/scripted-model.ts";
import { history, tool } from "../support/troupe.ts";
import { stage } from "./stage.ts";

const WINDOW = { settings: { models: { "script/one": { window: 8000 } } } };
const sizeOf = ({ instructions, messages, tools }: ModelRequest) =>
  Math.ceil(JSON.stringify([instructions, messages, tools]).length / 4);
const giving = (text: string) => [tool("look", { readOnly: true, run: () => text })];

/** A model with a window of 8,000 tokens, which counts honestly and refuses more. */
const windowed =
  (respond: (request: ModelRequest) => Exclude<Say, string>, notes: Say = "I have been looking."): Respond =>
  (request) => {
    const usage = { input: sizeOf(request), output: 20 };
    if (usage.input + (request.maxTokens ?? 0) > 8000) return { error: { code: "overflow", message: "Too long" } };
    return request.agent === "compactor" ? notes : { ...respond(request), usage };
  };

const looking = (turns: number) => (request: ModelRequest) =>
  turnOf(request) + 1 < turns ? { calls: [["look", { n: turnOf(request) }], ["look"]] } : { text: "Done." };

describe("a long conversation", () => {
  it("of 2,000 turns finishes in a window of 8,000 tokens, with a log that grows in step", async () => {
    const options = { ...WINDOW, agent: { limits: { turns: 2000 } }, tools: giving("word ".repeat(80)) };
    const { start, asked } = await stage(windowed(looking(2000)), options);
    const run = await start({ task: "Find the needle." });

    expect(await run.result()).toMatchObject({ status: "completed" });

    const events = await history(run);
    const turns = asked.filter(({ agent }) => agent === "a");
    expect([turns.length, events.filter(({ type }) => type === "agent.model.failed")]).toEqual([2000, []]);

    for (const { instructions, messages } of turns) {
      const groups = messages
        .filter(({ role }) => role !== "user")
        .map((message) => message.parts?.length ?? -message.results.length);
      expect([instructions, messages[0].text]).toEqual(["Work.", "Find the needle."]);
      expect(groups.every((size, index) => size === (index % 2 ? -2 : 2))).toBe(true);
    }

    const half = events.findIndex(({ type, data }) => type === "agent.turn.started" && data.turn === 1001);
    const [first, second] = [events.slice(0, half), events.slice(half)].map((some) => JSON.stringify(some).length);
    expect(second / first).toBeCloseTo(1, 1);
  });

  it("goes on from notes, which the next notes build on, and keeps the newest results without their thinking", async () => {
    const { finish, asked } = await stage(windowed(looking(40)), { ...WINDOW, tools: giving("x".repeat(1000)) });
    await finish();

    const [first, second] = asked.flatMap(({ agent }, index) => (agent === "compactor" ? index : []));
    const [, notes, ...kept] = asked[first + 1].messages;

    expect(asked[first].messages[0].text).toContain('called: look {\\"n\\":0}');
    expect(asked[second].messages[0].text).toMatch(/<earlier_notes>\s*"I have been looking."/);
    expect(notes.text).toContain("I have been looking.");
    expect(kept.at(-2)).toMatchObject({ model: "", parts: [{ input: { n: first - 1 } }, {}] });
    expect(sizeOf(asked[first + 1])).toBeLessThan(sizeOf(asked[first - 1]) * 0.6);
  });

  it.each<Say>([
    { calls: [["look"]] },
    { stop: "refused", text: "No." },
    { error: { code: "bad_request", message: "No" } },
    "x".repeat(99_000),
  ])("finishes whatever the notes are like (%#)", async (notes) => {
    const { finish } = await stage(windowed(looking(30), notes), { ...WINDOW, tools: giving("x".repeat(1000)) });
    expect(await finish()).toMatchObject({ status: "completed" });
  });

  it("learns a window that nobody gave from the server's refusals", async () => {
    const { finish } = await stage(windowed(looking(50)), { tools: giving("x".repeat(1000)) });
    const { run, status } = await finish();

    expect(status).toBe("completed");
    expect((await run.agentRuns())[0].errors.length).toBeLessThan(3);
  });

  it.each([WINDOW, {}])("stops and says why if nothing can shrink (%#)", async (options) => {
    const { finish, asked } = await stage(windowed(looking(2)), options);

    expect(await finish({ task: "word ".repeat(20_000) })).toMatchObject({
      errorCode: "overflow",
      error: expect.stringContaining("larger window"),
    });
    expect(asked.length).toBeLessThan(2);
  });

  it("goes to a model with a larger window if nothing can shrink", async () => {
    const { finish, models } = await stage(() => "Done.", {
      settings: { ...WINDOW.settings, model: ["script/one", "script/two"] },
    });

    expect(await finish({ task: "word ".repeat(20_000) })).toMatchObject({ status: "completed" });
    expect(models()).toEqual(["two"]);
  });
});

describe("a result that is larger than the window", () => {
  const text = Array.from({ length: 5000 }, (_, n) => `${n}語😀`).join(" ");

  it.each([WINDOW, {}])("is paged, and each page can be read (%#)", async (options) => {
    const pages: string[] = [];

    const reader = windowed(({ messages }) => {
      const last = messages.at(-1);
      if (last.role !== "tool") return { calls: [["look"]] };

      const [, page, next] = /^(.*?)(?:\n\[Cut at .* with (\{.*\})\.\])?$/s.exec(last.results[0].output);
      pages.push(page);
      return next && pages.length < 3 ? { calls: [["read_result", JSON.parse(next)]] } : { text: "Done." };
    });
    const { finish, asked } = await stage(reader, { ...options, tools: giving(text) });

    expect(await finish()).toMatchObject({ status: "completed" });
    expect([pages.length, text.startsWith(pages.join(""))]).toEqual([3, true]);
    expect([asked[0], asked.at(-1)].map(({ tools }) => tools.map(({ name }) => name))).toEqual([
      ["look"],
      ["look", "read_result"],
    ]);
  });

  it("is still seen when the instructions take most of the window", async () => {
    const agent = { instructions: "Be careful. ".repeat(1400) };
    const { finish, asked } = await stage(windowed(looking(4)), { ...WINDOW, agent, tools: giving(text) });

    expect(await finish()).toMatchObject({ status: "completed" });
    expect(asked.filter((request) => request.agent === "a").map(({ messages }) => messages.at(-1).role)).toEqual([
      "user",
      "tool",
      "tool",
      "tool",
    ]);
  });

  it("cannot be read by a wrong name", async () => {
    const { finish, asked } = await stage(inTurn({ calls: [["read_result", { call: "7.1", offset: 0 }]] }, "Done."));
    await finish();

    expect(asked[1].messages.at(-1)).toMatchObject({
      results: [{ failed: true, output: expect.stringContaining("not in this conversation") }],
    });
  });
});

it("says once when a local server has dropped the start of a prompt", async () => {
  const truncating: Respond = (request) => ({
    ...looking(9)(request),
    usage: { input: Math.min(2048, sizeOf(request)), output: 9 },
  });
  const honest: Respond = (request) => ({ ...looking(9)(request), usage: { input: sizeOf(request), output: 9 } });
  const warningsOf = async (model: Respond) =>
    (await (await stage(model, { tools: giving("word ".repeat(400)) })).finish()).warnings;

  expect(await warningsOf(truncating)).toEqual([expect.stringContaining("script/one read 2048 tokens")]);
  expect(await warningsOf(honest)).toEqual([]);
});
