import { describe, expect, it } from "vitest";
import { blankImage } from "../../services/kernel/image.ts";
import { decideRound } from "../../services/kernel/round.ts";
import { settle, VirtualClock } from "../support/virtual-clock.ts";
import { desk } from "./desk.ts";
import { STREAM, stage } from "./stage.ts";

/** Code that no longer wants what the log has open. */
const CHANGED = { ...desk, effects: () => [] };

describe("a host with changed code", () => {
  it("leaves an actor to a live owner, whose code may fit", async () => {
    const { join, types } = stage();
    await join("a").want({ type: "never" });

    await expect(join("b", { actor: CHANGED }).send("desk.note")).rejects.toMatchObject({ code: "quarantined" });
    expect(await types()).toEqual(["desk.wanted"]);
  });

  async function quarantined() {
    const system = stage();
    const first = system.join("a");
    await first.want({ type: "safe" });
    first.stop("dead");

    const changed = system.join("b", { actor: CHANGED });
    await settle();
    return { ...system, changed };
  }

  it("quarantines an actor that has no owner, and takes over none of its work", async () => {
    const { types, moves } = await quarantined();

    expect([await types(), await moves()]).toEqual([
      ["desk.wanted", "actor.quarantined"],
      ["open", "start"],
    ]);
  });

  it("holds the actor until it is released, even from a host whose code fits", async () => {
    const { join, changed, attempts } = await quarantined();
    changed.stop("dead");

    await expect(join("c").send("desk.note")).rejects.toMatchObject({ code: "quarantined" });
    expect(attempts).toHaveLength(1);
  });

  it("takes nothing for an actor that was abandoned", async () => {
    const { changed } = await quarantined();
    await changed.kernel.receive({ type: "release", stream: STREAM, kind: "desk", how: "abandon" });

    await expect(changed.send("desk.note")).rejects.toThrow("was abandoned");
  });
});

it("quarantines an actor whose own decisions have filled a hundred commits in a row", () => {
  const actor = { ...desk, proceed: () => [{ type: "desk.noted", data: {} }] };
  const host = {
    clock: new VirtualClock(),
    drives: () => true,
    scrub: (text: string) => text,
    presence: { check() {} },
  };
  const image = { ...blankImage(actor, STREAM), wake: 0 };

  const { draft } = decideRound(host as never, { stream: STREAM, image, inputs: [], hasCalls: false, unfinished: 100 });
  expect(draft?.image.quarantine).toMatch("never comes to rest");
});
