import { expect, test } from "vitest";
import { scrubber } from "../../services/text/secrets.ts";

test("every occurrence goes, and of two secrets with one start the longer goes whole", () => {
  const scrub = scrubber(["a.b+c(d)", "a.b+c(d)-more"]);
  expect(scrub("a.b+c(d)-more, a.b+c(d), aXbbcd")).toBe("[hidden secret], [hidden secret], aXbbcd");
});

test("a secret is found where JSON or a URL has escaped it", () => {
  const secret = 'p@ss"word/1';
  expect(scrubber([secret])(`${JSON.stringify(secret)} ${encodeURIComponent(secret)}`)).toBe(
    '"[hidden secret]" [hidden secret]',
  );
});

test("short values are left alone", () => {
  expect(scrubber(["", "true", "1234567"])("true 1234567")).toBe("true 1234567");
});
