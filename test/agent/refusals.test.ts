import { expect, it } from "vitest";
import { budget } from "../../actors/budget/actor.ts";
import { given } from "../../services/testing/given.ts";

// A deposed host can ask again for a call that was turned down. A message under a used key would be dropped as a repeat.
it("tells an agent of each new cap under a new key, even if the same call was turned down both times", () => {
  const shortfall = { account: "", cap: 1, counted: 1, lost: 0, needs: 1 };
  const reached = { type: "budget.reached", data: { agent: "/a", call: "/a#turn-1@1", shortfall } };
  const raise = (cap: number) => ({ type: "budget.change", data: { account: "", cap } });

  const told = [
    reached,
    { type: "budget.changed", data: raise(2).data },
    { type: "budget.announced", data: { refusal: 1 } },
  ];

  given(budget, [reached]).when(raise(2)).thenEffects(["refusal-1"]);
  expect(
    given(budget, [...told, reached])
      .when(raise(3))
      .thenEffects(["refusal-2"]).state.value,
  ).toBe("funded");
});
