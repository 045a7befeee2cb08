// Each quick way round a general mechanism must give just what that gives.
import fc from "fast-check";
import { expect, it } from "vitest";
import { assign, createMachine, initialTransition, transition } from "xstate";
import { z } from "zod";
import { foldOf } from "../../actors/fold.ts";
import { shared } from "../../events/sharing.ts";
import { encode } from "../../services/kernel/codec.ts";
import { plainCopyOf, scrubbedJson } from "../../services/kernel/plain.ts";
import { scrubber } from "../../services/text/secrets.ts";

const TYPES = ["a.x", "a.y", "b.x"];

const note = (mark: number) => assign(({ context, event }) => ({ trail: `${context.trail}${event.type}${mark} ` }));
const isEven = ({ context }) => context.trail.length % 2 === 0;

const transitions = fc.record(
  {
    actions: fc.array(fc.nat(99).map(note), { maxLength: 2 }),
    guard: fc.option(fc.constant(isEven), { nil: undefined, freq: 2 }),
    target: fc.option(fc.constantFrom("#one", "#two", "#inner"), { nil: undefined, freq: 2 }),
  },
  { noNullPrototype: true },
);
const handlers = fc.dictionary(fc.constantFrom(...TYPES, "a.*", "*"), fc.array(transitions, { maxLength: 2 }), {
  maxKeys: 3,
});

const charts = fc.tuple(handlers, handlers, handlers, handlers, fc.boolean(), fc.boolean());

it("folds any chart as XState's own transition does", () => {
  const histories = fc.array(fc.constantFrom(...TYPES), { minLength: 8, maxLength: 16 });

  const property = fc.property(charts, histories, ([top, one, two, inner, hasAlways, isParallel], history) => {
    const always = hasAlways ? { guard: isEven, target: "#two" } : undefined;
    const regions = { inner: { id: "inner", on: inner }, other: { on: one } };

    const machine = createMachine({
      context: { trail: "" },
      initial: "one",
      on: top,
      states: {
        one: { id: "one", on: one, always, exit: note(100) },
        two: { id: "two", on: two, states: regions, ...(isParallel ? { type: "parallel" } : { initial: "inner" }) },
      },
    });

    const fold = foldOf(machine);
    let [ours, theirs] = [fold.initial, initialTransition(machine)[0]];

    for (const type of history) {
      [ours, theirs] = [fold.next(ours, { type }), transition(machine, theirs, { type })[0]];
      expect(ours.toJSON()).toEqual(theirs.toJSON());
    }
  });

  fc.assert(property, { seed: 1, numRuns: 200 });
});

it("copies any data as a trip through its scrubbed JSON does, and counts its length", () => {
  const scrub = scrubber(["swordfish", 'two"words']);
  const texts = fc.oneof(
    fc.string(),
    fc.string({ unit: "binary" }),
    fc.constantFrom("a swordfish", 'two"words', "__proto__", "toJSON", "\ud800", "x".repeat(40)),
  );
  const values = fc.oneof(texts, fc.double(), fc.boolean(), fc.constantFrom(null, undefined, new Date(0), [1]));

  const property = fc.property(fc.array(fc.tuple(texts, values), { maxLength: 3 }), (fields) => {
    const data = Object.fromEntries(fields);
    const text = scrubbedJson(data, scrub);
    const { plain, characters } = plainCopyOf(data, scrub);

    expect(Object.entries(plain)).toEqual(Object.entries(JSON.parse(text)));
    expect(characters).toBe(text.length);
  });

  fc.assert(property, { seed: 1, numRuns: 1000 });
});

it("keeps one copy of a definition for all the runs that have it", () => {
  const schemas = { "thing.started": z.object({ definition: shared(z.object({ name: z.string() })) }) };
  const kept = (name: string) =>
    encode({ type: "thing.started", data: { definition: { name } } }, schemas, (text) => text).event.data.definition;

  expect(kept("one")).toBe(kept("one"));
  expect(kept("two")).toEqual({ name: "two" });
});

it("shares nothing between a user's actors, whose data may look alike as JSON", () => {
  const schemas = {
    "thing.started": z.object({ definition: z.object({ tag: z.string().transform((tag) => new Set([tag])) }) }),
  };
  const kept = (tag: string) =>
    encode({ type: "thing.started", data: { definition: { tag } } }, schemas, (text) => text).event.data.definition;

  expect([kept("admin"), kept("guest")]).toEqual([{ tag: new Set(["admin"]) }, { tag: new Set(["guest"]) }]);
});
