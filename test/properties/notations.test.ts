// The small notations: durations, addresses, bookmarks, shell words and globs.
import fc from "fast-check";
import { expect, it } from "vitest";
import { Problem } from "../../commands/problem.ts";
import * as address from "../../events/address.ts";
import { Duration, formatDuration } from "../../events/duration.ts";
import { idOf, readBookmark } from "../../services/gateway/feed/bookmark.ts";
import { globFilter } from "../../services/tools/builtin/reading/glob.ts";
import { parseWords } from "../../services/tools/builtin/shell/words.ts";
import { cases, expectDeliberate, mistyped, orProblem, textOf } from "../support/property.ts";

const UNITS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const HEAD = "000000000500";

it("a duration is the sum of its pieces, and one that was printed is read back to the second", () => {
  const pieces = fc.array(fc.tuple(fc.nat(999), fc.constantFrom(...Object.entries(UNITS))), {
    minLength: 1,
    maxLength: 5,
  });

  const property = fc.property(pieces, fc.constantFrom("", " "), (given, gap) => {
    const time = given.reduce((sum, [count, [, length]]) => sum + count * length, 0);

    expect(Duration.parse(given.map(([count, [unit]]) => count + gap + unit).join(gap))).toBe(time);
    expect(Math.abs(Duration.parse(formatDuration(time)) - time)).toBeLessThanOrEqual(500);
  });
  fc.assert(property, cases(200));
});

it("any other text is a finite time that ends in a unit, or is refused", () => {
  const property = fc.property(textOf([..."019.-e smhd", "ms", "9".repeat(400)], 5), (text) => {
    const { data, error } = Duration.safeParse(text);
    if (error) return void expect(error.issues[0]?.message).toMatch(/^must be/);

    expect(text).toMatch(/^\d.*[smhd] ?$/);
    expect(Number.isFinite(data)).toBe(true);
  });
  fc.assert(property, cases(200));
});

it("an address gives back its id, its root and its parent, whatever they are called", () => {
  const name = textOf([..."a/:%\0é", "%2F", "%25", "%3A", "budget"], 5);

  const property = fc.property(name, name, (id, key) => {
    const run = address.escapeName(id);
    const child = address.childOf(run, key);

    expect([
      address.idOf(run),
      address.addresseeOf(child),
      address.addresseeOf(address.actorStream("kind", id)),
    ]).toEqual([id, id, id]);
    expect([address.rootOf(child), address.parentOf(child), address.isInRun(child)]).toEqual([run, run, true]);
    expect(address.isWithin(address.escapeName(key), run)).toBe(key === id);
    expect(child).not.toBe(address.budgetOf(run));
  });
  fc.assert(property, cases(200));
});

const position = fc
  .tuple(fc.nat(500), fc.nat(999_999))
  .map(([commit, event]) => `${`${commit}`.padStart(12, "0")}.${`${event}`.padStart(6, "0")}`);
const bookmark = fc.oneof(
  fc.record({ position, piece: fc.nat(), isEnd: fc.constant(false) }),
  fc.record({ position, piece: fc.constant(0), isEnd: fc.constant(true) }),
);

it("a bookmark is read back, and by another gateway without its piece", () => {
  const property = fc.property(bookmark, (place) => {
    expect(readBookmark(idOf(place, "one"), "one", HEAD)).toEqual(place);
    expect(readBookmark(idOf(place, "one"), "two", HEAD)).toEqual({ ...place, piece: 0 });
  });
  fc.assert(property, cases(100));
});

it("a mistyped bookmark is refused, or is a place within the log", async () => {
  const property = fc.asyncProperty(
    mistyped(
      bookmark.map((place) => idOf(place, "one")),
      [..."09f.~-\n", "end"],
    ),
    async (id) => {
      const place = await orProblem(() => readBookmark(id, "one", HEAD));
      if (place instanceof Problem) return void expect(place.code).toBe("invalid");

      expect(place.position <= `${HEAD}.999999`).toBe(true);
      expect(Number.isSafeInteger(place.piece)).toBe(true);
    },
  );
  await fc.assert(property, cases(100));
});

it("quoted shell words are read back, and never from a command that stops inside the quotes", () => {
  const word = textOf([..."a '\"\\$`;&|<>(){}#~*?é"], 6);

  const property = fc.property(fc.array(word, { minLength: 1, maxLength: 4 }), fc.boolean(), (words, isSingle) => {
    const quoted = (text: string) =>
      isSingle ? `'${text.replaceAll("'", "'\\''")}'` : `"${text.replace(/[$`"\\]/g, "\\$&")}"`;
    const command = `show ${words.map(quoted).join(" ")}`;

    expect(parseWords(command)?.map(({ text, globs }) => globs || text)).toEqual(["show", ...words]);
    expect(parseWords(command.slice(0, -1))).toBeUndefined();
  });
  fc.assert(property, cases(200));
});

it("a glob and its negation share out the paths between them, or it fails with a reason", async () => {
  const paths = ["a", "a.b", ".b", "a/b", "a/a/b.a", "b/[a]"];
  const glob = textOf([..."ab./*?[]{},()|+@\\", "**"], 8).filter((text) => /^[^(]/.test(text));

  const property = fc.asyncProperty(glob, async (pattern) => {
    const kept = await Promise.all(
      [pattern, `!${pattern}`].map(async (each) => (await globFilter(each, "a"))(paths)),
    ).catch((error: Error) => error);

    if (kept instanceof Error) expectDeliberate(kept.message);
    else expect(kept.flat().sort()).toEqual(paths.toSorted());
  });
  await fc.assert(property, cases(100));
});
