import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { Image, Message } from "../../events/model.ts";
import type { Answer, Seen } from "../support/model-server/index.ts";
import { assistant, JPEG, MODELS, PNG, providerOf, replyOf, standInWith, tool } from "./harness.ts";

type Step =
  | { kind: "add"; message: Message }
  | { kind: "reply"; model: string; answer: Answer }
  | { kind: "compact"; drop: number };

const NAMES = ["time", "fs.read", "3d", "天気", "x".repeat(70)];
const TOOLS = NAMES.map((name) => tool(name));
const GIF: Image = { type: "image/gif", data: "R0lG" };

const few = <T>(each: fc.Arbitrary<T>) => fc.array(each, { maxLength: 3 });
const wholeText = fc.oneof(fc.constantFrom("", " \n", "data: [DONE]\n\n"), fc.string({ unit: "binary", maxLength: 6 }));
const text = fc.oneof(wholeText, fc.constant("half \ud83d"));
const input = fc.dictionary(text, fc.oneof(text, fc.integer()), { maxKeys: 2, noNullPrototype: true });
const call = fc.record({ tool: fc.constantFrom(...NAMES, "gone.now", ""), input });

const said = fc.record({ role: fc.constant("user"), text, images: few(fc.constantFrom(PNG, JPEG, GIF)) });
const outcomes = fc.record({
  role: fc.constant("tool"),
  results: few(fc.record({ output: fc.oneof(text, input), failed: fc.boolean() })),
});
const answer = fc.record({
  thinking: wholeText,
  text,
  calls: few(fc.oneof(call, call, fc.constant({ tool: "time", input: '{"cut":' }))),
  stop: fc.constantFrom("complete", "complete", "truncated", "refused"),
});

const reply = fc.record({ kind: fc.constant("reply"), model: fc.constantFrom(...MODELS), answer });
const step: fc.Arbitrary<Step> = fc.oneof(
  { weight: 5, arbitrary: reply },
  { weight: 4, arbitrary: fc.record({ kind: fc.constant("add"), message: fc.oneof(said, outcomes) }) },
  { weight: 1, arbitrary: fc.record({ kind: fc.constant("compact"), drop: fc.nat(3) }) },
);

const settings = fc.record({
  instructions: text,
  thinking: fc.constantFrom(undefined, "high"),
  conversation: fc.constantFrom(undefined, "c"),
  toolsAsJson: fc.constantFrom(false, false, false, true),
});

/** A model that is offered no tools calls them in JSON. Gemini signs a call's name, and so makes up only legal ones. */
function spelled(answer: Answer, { tools, format }: Seen): Answer {
  const { calls = [], text } = answer;
  if (tools.length === 0) return { ...answer, calls: [], text: JSON.stringify({ calls, answer: text ?? null }) };

  const named = (name: string) => tools[NAMES.indexOf(name)] ?? (format === "gemini" ? "gone" : name);
  return { ...answer, calls: calls.map((call) => ({ ...call, tool: named(call.tool) })) };
}

function compacted(messages: Message[], drop: number): Message[] {
  return messages.slice(drop).map((message) => (message.role === "assistant" ? { ...message, model: "" } : message));
}

describe("every prefix of any history", () => {
  // Replies come from the stand-in, so that their ids and signatures are the ones that it checks.
  it("is legal for each model", async () => {
    let next: Answer = {};
    const readers = await Promise.all(
      MODELS.map(async (model) => ({
        ...(await standInWith(providerOf(model), { respond: (seen) => spelled(next, seen) })),
        model,
      })),
    );

    const property = fc.asyncProperty(
      settings,
      fc.array(step, { minLength: 4, maxLength: 10 }),
      async (asked, steps) => {
        let messages: Message[] = [];

        const askAll = async (answer: Answer) => {
          next = answer;
          const asking = readers.map(({ ask, model }) => ask({ ...asked, model, messages, tools: TOOLS }));
          return (await Promise.all(asking)).map(replyOf);
        };

        for (const each of steps) {
          const replies = await askAll(each.kind === "reply" ? each.answer : {});

          if (each.kind === "add") messages.push(each.message);
          else if (each.kind === "compact") messages = compacted(messages, each.drop);
          else messages.push(assistant(each.model, ...(replies[MODELS.indexOf(each.model)]?.parts ?? [])));
        }

        await askAll({});
      },
    );

    await fc.assert(property, { seed: 1, numRuns: 20 });
    expect(readers.flatMap(({ server }) => server.rejections)).toEqual([]);
  });
});
