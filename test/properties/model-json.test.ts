import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readJson } from "../../actors/agent/model-json.ts";
import { isObject, type Json } from "../../events/json.ts";
import { joinCalls } from "../../infra/models/call-pieces.ts";
import { spelledCall } from "../../infra/models/draft.ts";
import { unwrapped } from "../../infra/models/json-tools/reply.ts";
import { anywhere, cases, json, mistyped, textOf } from "../support/property.ts";

const SYNTAX = [..."{}[]\"'\\,:/* \n1a", "```", "```json\n", "null", '"ok"'];

const needsOk = (value: Json) => (isObject(value) && "ok" in value ? undefined : '"ok" is missing.');
const answer = json.map((ok) => ({ ok }));
const spelled = fc.tuple(answer, fc.nat(2)).map(([value, indent]) => JSON.stringify(value, null, indent));
const wrapping = fc.constantFrom(["", ""], ["The answer is ", ", I think."], ["Sure!\n```json\n", "\n```\nMore?"]);

describe("JSON in a reply", () => {
  it("is what JSON.parse gives, when it is all of the reply", () => {
    const property = fc.property(json, (value) => {
      expect(JSON.stringify(readJson(JSON.stringify(value), () => undefined))).toBe(JSON.stringify({ value }));
    });
    fc.assert(property, cases(200));
  });

  it("is found in prose and in a fence, also with a trailing comma", () => {
    const property = fc.property(spelled, wrapping, (text, [before, after]) => {
      expect(JSON.stringify(readJson(before + text + after, needsOk))).toBe(
        JSON.stringify({ value: JSON.parse(text) }),
      );
    });
    const repaired = fc.property(spelled, (text) => {
      const reading = readJson(`${text.slice(0, -1)},}`, needsOk);
      expect(JSON.stringify(reading)).toBe(JSON.stringify({ value: JSON.parse(text) }));
    });

    fc.assert(property, cases(150));
    fc.assert(repaired, cases(150));
  });

  it("is never read from a reply that stops before the value does", () => {
    const quoting = fc.constant(JSON.stringify({ ok: "Write ```{ok: 1}``` or ```json\n{'ok': 2}\n``` there." }));

    const property = fc.property(fc.oneof(spelled, quoting), wrapping, anywhere, (text, [before], cut) => {
      expect(readJson(before + text.slice(0, cut % text.length), needsOk)).toHaveProperty("flaw");
    });
    fc.assert(property, cases(200));
  });

  it("is a value that fits or else a flaw, whatever the text", () => {
    const property = fc.property(fc.oneof(textOf(SYNTAX, 30), mistyped(spelled, SYNTAX)), (text) => {
      const reading = readJson(text, needsOk);

      if ("value" in reading) expect(needsOk(reading.value)).toBeUndefined();
      else expect(reading.flaw).toMatch(/no complete JSON|more than one|is missing/);
    });
    fc.assert(property, cases(200));
  });
});

describe("a call's arguments", () => {
  it("are joined whole from any pieces, with or without an index and a name in each", () => {
    const habits = fc.record({
      hasIndex: fc.boolean(),
      repeatsName: fc.boolean(),
      size: fc.integer({ min: 1, max: 9 }),
    });

    const property = fc.property(
      fc.array(spelled, { maxLength: 3 }),
      habits,
      (calls, { hasIndex, repeatsName, size }) => {
        const pieces = calls.flatMap((text, index) =>
          Array.from({ length: Math.ceil(text.length / size) }, (_, at) => ({
            index: hasIndex ? index : undefined,
            name: at === 0 || repeatsName ? "pay" : undefined,
            arguments: text.slice(at * size, (at + 1) * size),
          })),
        );

        const inputs = joinCalls(pieces).map(({ input }) => JSON.stringify(input));
        expect(inputs).toEqual(calls.map((text) => JSON.stringify(JSON.parse(text))));
      },
    );
    fc.assert(property, cases(200));
  });

  it("are malformed once they are cut, and so is an envelope of calls", () => {
    const property = fc.property(spelled, anywhere, (text, cut) => {
      const start = (whole: string) => whole.slice(0, 1 + (cut % (whole.length - 1)));
      const parts = [{ type: "text" as const, text: start(`{"calls":[{"tool":"pay","input":${text}}]}`) }];

      expect(spelledCall("c", "pay", start(text))).toMatchObject({ input: {}, malformed: start(text) });
      expect(unwrapped({ parts, stop: "complete" }, false)).toMatchObject({ parts: [], stop: "truncated" });
    });
    fc.assert(property, cases(200));
  });
});
