import fc from "fast-check";
import { expect } from "vitest";
import { Problem } from "../../commands/problem.ts";

/** `FUZZ=200` tries 200 times as many cases, from the seed 200. */
const FUZZ = Number(process.env.FUZZ ?? 1);

/** Words of the engine's own, which a catch-all may have put in a message. */
const ACCIDENT =
  /call stack|Cannot (read|convert|destructure|use 'in')|is not (a function|iterable)|Invalid (array|time)/;

export const cases = (count: number) => ({ seed: FUZZ, numRuns: count * FUZZ });

/** The result, or the `Problem` that was given in its place. Any other error fails the test. */
export async function orProblem<Result>(work: () => Result | Promise<Result>): Promise<Result | Problem> {
  const shared = () => [Object.prototype, Array.prototype, Object].flatMap(Reflect.ownKeys).length;
  const before = shared();

  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    expectDeliberate(error.message);
    return error;
  } finally {
    expect(shared()).toBe(before);
  }
}

export function expectDeliberate(message: string) {
  expect(message).not.toMatch(ACCIDENT);
}

/** Text made of these pieces. */
export const textOf = (pieces: readonly string[], maxLength = 12) =>
  fc.string({ unit: fc.constantFrom(...pieces), maxLength, size: "max" });

/** Names that every object has, and others that code is apt to trip on. */
export const awkwardName = fc.constantFrom(
  ...["__proto__", "constructor", "toString", "valueOf", "toJSON", "length", "size", "", "0", "a.b", "\0", "\ud800"],
);

const key = fc.oneof(awkwardName, fc.string({ maxLength: 4 }));

/** Any JSON, as `JSON.parse` gives it. */
export const json = fc
  .letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, true, false, 0, -1, 1.5, 1e21, 2 ** 53),
      fc.oneof(key, fc.string({ unit: "binary" }), textOf([..."{}[]\"'\\`,:/*\n a"])),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.array(fc.tuple(key, tie("value")), { maxLength: 3 }).map(Object.fromEntries),
    ),
  }))
  .value.map((value) => JSON.parse(JSON.stringify(value)));

/** The text with up to three stretches of it dropped, doubled, or replaced by some of the pieces. */
export function mistyped(text: fc.Arbitrary<string>, pieces: readonly string[]) {
  const slip = fc.tuple(anywhere, fc.nat(6), fc.option(textOf(pieces, 2)));

  return fc.tuple(text, fc.array(slip, { minLength: 1, maxLength: 3 })).map(([whole, slips]) =>
    slips.reduce((sofar, [place, length, typed]) => {
      const start = place % (sofar.length + 1);
      return (
        sofar.slice(0, start) + (typed ?? sofar.slice(start, start + length).repeat(2)) + sofar.slice(start + length)
      );
    }, whole),
  );
}

/** A number to take the remainder of. Left to itself, fast-check favours the ends of a range. */
export const anywhere = fc.noBias(fc.nat());

/** The value with one of its parts dropped, renamed or replaced. */
export function altered(value: fc.Arbitrary<object>, replacement: fc.Arbitrary<unknown> = json) {
  const change = fc.oneof(fc.constant({}), fc.record({ name: awkwardName }), {
    arbitrary: fc.record({ other: replacement }),
    weight: 4,
  });

  return fc.tuple(value, anywhere, change).map(([whole, place, how]) => {
    const copy = JSON.parse(JSON.stringify(whole));
    const parts = partsOf(copy);
    const [holder, name] = parts[place % parts.length];
    const part = "other" in how ? how.other : holder[name];

    if (!("other" in how)) delete holder[name];
    if ("other" in how || "name" in how) {
      Object.defineProperty(holder, "name" in how && !Array.isArray(holder) ? how.name : name, {
        value: part,
        enumerable: true,
        configurable: true,
      });
    }
    return JSON.parse(JSON.stringify(copy));
  });
}

function partsOf(value: unknown): [holder: Record<string, unknown>, name: string][] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([name, part]) => [[value, name], ...partsOf(part)]);
}
