import { describe, expect, it } from "vitest";
import { undo } from "../../actors/undo/actor.ts";
import type { Letter } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import { lettersTo } from "../../services/kernel/host.ts";
import { settle } from "../support/virtual-clock.ts";
import { STREAM, stage } from "./stage.ts";

const CHILD = `${STREAM}/job`;

/** A host whose letters go through `carry`. */
function withPost(carry: (letter: Letter, deliver: () => Promise<unknown>) => Promise<unknown>) {
  const system = stage();
  const host = system.join("a");

  host.bus.serve<Letter>(lettersTo("desk"), (letter) => carry(letter, () => host.kernel.receive(letter)));
  return { ...system, host };
}

describe("a command to another actor", () => {
  it("takes effect once, though its receipt is lost", async () => {
    let tries = 0;
    const { host, clock, types, outcomes } = withPost((_letter, deliver) =>
      deliver().then((receipt) => (tries++ === 0 ? Promise.reject(new Error("No answer.")) : receipt)),
    );

    await host.want({ type: "send", to: "./other" });
    await clock.advance(1000);

    expect([tries, await types(`${STREAM}/other`), await outcomes()]).toEqual([2, ["desk.noted"], ["done"]]);
  });

  it("does not overtake the start of the child that it is for", async () => {
    const { host, types } = withPost((letter, deliver) => ("origin" in letter ? new Promise(() => {}) : deliver()));

    await host.want({ type: "child" });
    await host.send("desk.want", { key: "word", job: { type: "send", to: "./job" } });
    await settle();

    expect(await types(CHILD)).toEqual([]);
  });

  it("is refused by an actor of another kind", async () => {
    const host = stage().join("a");
    await host.send("desk.note");

    const letter: Letter = { type: "command", stream: STREAM, kind: "other", command: { type: "desk.note", data: {} } };
    await expect(host.kernel.receive(letter)).rejects.toThrow("already names another desk");
  });
});

describe("a child", () => {
  it("takes its start once, though that comes twice", async () => {
    const { host, types } = withPost((_letter, deliver) => deliver().then(deliver));
    await host.want({ type: "child" });

    expect(await types(CHILD)).toEqual(["desk.noted"]);
  });

  it("is not started in the stream of an earlier one", async () => {
    const { join, outcomes, commits } = stage();
    const host = join("a");

    await host.want({ type: "child" });
    await host.kernel.receive({
      type: "result",
      stream: STREAM,
      kind: "desk",
      key: "job",
      opened: 0,
      outcome: { status: "done", value: null },
    });
    await host.want({ type: "child" });

    expect([await outcomes(), (await commits(CHILD)).length]).toEqual([["done", "refused"], 1]);
  });

  it("is waited for, though it refuses to stop", async () => {
    const { host, outcomes, moves } = withPost((letter, deliver) =>
      JSON.stringify(letter).includes("Stop.") ? Promise.reject(new Problem("refused", "It is ending.")) : deliver(),
    );

    await host.want({ type: "child" });
    await host.want({ type: "child", stop: true });

    expect([await outcomes(), await moves()]).toEqual([[], ["open", "park", "stop", "park"]]);
  });

  it("records a cancel that overtakes its start, and refuses the start", async () => {
    const { join, commits } = stage();
    const { send } = join("a", { actor: undo });

    await send("run.cancel");
    expect((await commits()).map(({ state }) => state)).toEqual(["cancelled"]);
    await expect(send("undo.launch", { run: "r", doings: [], tools: [], policy: { allow: [] } })).rejects.toThrow(
      "was cancelled",
    );
  });

  it("reports its ending again, if its parent refuses that", async () => {
    let refusals = 0;
    const { host, clock, outcomes } = withPost((letter, deliver) =>
      letter.type === "result" && refusals++ === 0 ? Promise.reject(new Problem("refused", "Not now.")) : deliver(),
    );

    await host.want({ type: "child" });
    await host.send("desk.close", {}, { stream: CHILD });
    await clock.advance(1000);

    expect(await outcomes()).toEqual(["done"]);
  });
});

it("gives a call another idempotency key when its run's id is used again in another log", async () => {
  const [one, other] = [stage(), stage()];
  for (const { join } of [one, other]) await join("a").want({ type: "never" });

  expect(one.attempts[0].call.key).not.toBe(other.attempts[0].call.key);
});
