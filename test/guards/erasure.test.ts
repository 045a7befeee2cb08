import { describe, expect, it } from "vitest";
import { Erased } from "../../infra/log/port.ts";
import { settle } from "../support/virtual-clock.ts";
import { STREAM, stage } from "./stage.ts";

const TOMBSTONE = { id: "tombstone", stream: STREAM, kind: "desk", at: 0 };
const CHILD = `${STREAM}/job`;

describe("a host that has not heard of an erasure", () => {
  it("cannot write a child's stream again", async () => {
    const { log, send } = stage().join("a");
    await log.erase([TOMBSTONE]);

    await expect(send("desk.note", {}, { stream: CHILD })).rejects.toThrow(Erased);
  });

  it("gives no receipt from memory for a command that was erased", async () => {
    const { log, send } = stage().join("a");
    await send("desk.note", {}, { id: "same" });
    await log.erase([TOMBSTONE]);

    await expect(send("desk.note", {}, { id: "same" })).rejects.toThrow(Erased);
  });

  it("stops looking for a child that its index had named", async () => {
    const { join } = stage();
    const first = join("a");
    await first.want({ type: "safe" }, CHILD);
    first.stop("dead");

    const { log, kernel } = join("b");
    const { read } = log;
    log.read = (...given) =>
      log
        .erase([TOMBSTONE])
        .then(() => settle(1))
        .then(() => read(...given));
    await settle();

    expect(kernel.load.actors).toBe(0);
  });
});
