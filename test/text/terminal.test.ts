import fc from "fast-check";
import { expect, test } from "vitest";
import { printable, visible } from "../../services/text/terminal.ts";
import { cases } from "../support/property.ts";

test("printable removes whole sequences, controls and overrides", () => {
  expect(printable("\x1b[31ma\x1b[0m\x1b]0;title\x07b\x9b2Jc\x1bcd\r\b\u202ee\x1b]8;;x\x1b\\")).toBe("abcde");
});

test("printable keeps ordinary text in any script", () => {
  const text = "a\tb\nשלום 👩‍👩‍👧 [31m";
  expect(printable(text)).toBe(text);
});

test("however text is split into chunks, no control character gets through", () => {
  const chunk = fc.string({ unit: fc.constantFrom(..."\x1b\x1b\x9b\x9d\x07\r[]0;m\\a\u202e") });

  fc.assert(
    fc.property(fc.array(chunk), (chunks) => !/[\p{Cc}\u202e]/u.test(chunks.map(printable).join(""))),
    cases(500),
  );
});

test("visible spells out all that would be hidden", () => {
  expect(visible("rm\x1b[8m\r\u202e\u200b\u{e0041} é\n")).toBe("rm\\u001b[8m\\u000d\\u202e\\u200b\\u{e0041} é\n");
});
