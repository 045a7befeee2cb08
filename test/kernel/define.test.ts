import { expect, it } from "vitest";
import { assign, createMachine, fromPromise, initialTransition, setup, transition } from "xstate";
import { z } from "zod";
import { defineActor } from "../../actors/define.ts";
import { foldOf } from "../../actors/fold.ts";

const define = (machine: Parameters<typeof foldOf>[0], names = {}) =>
  defineActor({ kind: "thing", events: {}, commands: {}, machine, ...names });
const withState = (state: object) =>
  createMachine({ initial: "a", states: { a: { initial: "inner", states: { inner: state } } } });

it.each([
  ["invoke", { invoke: { src: fromPromise(async () => 1) } }, /"inner" uses invoke\. List a call or child effect/],
  ["after", { after: { 100: {} } }, /"inner" uses after\. List a timer effect/],
  ["an entry action", { entry: () => {} }, /"inner" has an action other than assign/],
  ["a transition's action", { on: { "thing.done": { actions: "pay" } } }, /"inner" has an action other than assign/],
])("refuses a machine with %s, and names the effect to use", (_name, state, message) => {
  expect(() => define(withState(state))).toThrow(message);
});

it("refuses a machine that spawns, when it does", () => {
  const spawning = assign({ child: ({ spawn }) => spawn(fromPromise(async () => 1)) });
  const fold = foldOf(withState({ on: { "thing.done": { actions: spawning } } }));

  expect(() => fold.next(fold.initial, { type: "thing.done" })).toThrow(/spawns an actor/);
});

it.each([
  [{ kind: "My Thing" }, /a kind is a word/],
  [{ events: { "has space.done": z.object({}) } }, /event "has space.done" needs a name/],
  [{ events: { "actor.released": z.object({}) } }, /event "actor.released" needs a name/],
  [{ commands: { "other.add": z.object({}) } }, /command "other.add" needs a name such as "thing.start"/],
])("refuses the names in %j", (names, message) => {
  expect(() => define(createMachine({}), names)).toThrow(message);
});

it("folds as XState's own transition does, and takes no event once it has finished", () => {
  const machine = setup({ actions: { count: assign({ count: ({ context }) => context.count + 1 }) } }).createMachine({
    context: { count: 0 },
    initial: "counting",
    states: {
      counting: {
        on: { tick: { actions: "count" } },
        always: { guard: ({ context }) => context.count === 3, target: "full" },
      },
      full: { type: "final" },
    },
    output: ({ context }) => context.count,
  });
  expect(() => define(machine)).not.toThrow();

  const fold = foldOf(machine);
  let [ours, theirs] = [fold.initial, initialTransition(machine)[0]];

  for (const type of ["tick", "ignored", "tick", "tick"]) {
    [ours, theirs] = [fold.next(ours, { type }), transition(machine, theirs, { type })[0]];
    expect(ours.toJSON()).toEqual(theirs.toJSON());
  }

  expect(ours.output).toBe(3);
  expect(() => fold.next(ours, { type: "tick" })).toThrow(/after the machine had finished/);
});
