import { expect, it } from "vitest";
import { readJson } from "../../actors/agent/model-json.ts";
import { isObject, type Json } from "../../events/json.ts";

const needsOk = (value: Json) => (isObject(value) && "ok" in value ? undefined : '"ok" is missing.');

it.each([
  ["plain", ' {"ok": 1}\n'],
  ["fenced", 'Sure!\n```json\n{"ok": 1}\n```\nAnything else?'],
  ["fenced, with CRLF", '```\r\n{"ok": 1}\r\n```'],
  ["in prose", 'I think [see above] that {"ok": 1} is "right".'],
  ["after another value that does not fit", 'Given {"other": 2}, I say {"ok": 1}'],
  ["said twice", '{"ok": 1} and again: {"ok":1}'],
  ["with a trailing comma", '{"ok": 1,}'],
  ["with bare keys and a comment", "```js\n{ ok: 1 /* sure */ }\n```"],
  ["in single quotes", "Answer: {'ok': 1}"],
])("reads JSON that is %s", (_name, text) => {
  expect(readJson(text, needsOk)).toEqual({ value: { ok: 1 } });
});

it("repairs round a text that holds a bracket, and leaves the text alone", () => {
  expect(readJson('{"ok":["["],}', needsOk)).toEqual({ value: { ok: ["["] } });
});

it("is not misled by brackets and fences inside text", () => {
  const value = { ok: 'a } and a " and ```{"x": 1}```' };
  expect(readJson(`Here: ${JSON.stringify(value)}`, needsOk)).toEqual({ value });
});

it.each([
  ["prose", "It is fine.", /no complete JSON/],
  ["a value without its ending", '{"ok": "half', /no complete JSON/],
  ["a whole value inside one that was cut", '{"quoted": {"ok": 1}, "ok": ', /no complete JSON/],
  ["a fenced value without its ending", '```json\n{"ok": [1, 2\n```', /no complete JSON/],
  ["a fence quoted in a value that was cut", '{"ok": "Write ```{ok: 1}``` th', /no complete JSON/],
  ["two values that both fit", 'The file says {"ok": true}, but I say {"ok": false}', /more than one/],
  ["a value that does not fit", 'See [1]: {"okay": 1}', /"ok" is missing/],
])("says what is wrong with %s", (_name, text, flaw) => {
  expect(readJson(text, needsOk)).toEqual({ flaw: expect.stringMatching(flaw) });
});
