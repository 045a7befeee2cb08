import { describe, expect, it, vi } from "vitest";
import { failed } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import { sleep } from "../../infra/clock/port.ts";
import { settle } from "../support/virtual-clock.ts";
import { DONE, STREAM, stage } from "./stage.ts";

describe("a takeover", () => {
  it("leaves a live owner alone, whoever the index names", async () => {
    const { join, clock, liveness, moves } = stage();
    await join("a").want({ type: "never" });

    liveness.gone = "dead";
    join("b", { index: (wake) => ({ ...wake, owner: "gone" }) });
    await clock.advance(2000);

    expect(await moves()).toEqual(["open", "start"]);
  });

  it("is not made of a host's own calls", async () => {
    const { join, clock, moves } = stage();
    const host = join("a");

    await host.want({ type: "never" });
    await host.send("desk.note");
    await clock.advance(1000);

    expect(await moves()).toEqual(["open", "start"]);
  });

  it("makes a safe call again under the same idempotency key", async () => {
    const { join, attempts } = stage();
    const first = join("a");
    await first.want({ type: "safe" });

    first.stop("dead");
    join("b");
    await settle();

    expect(attempts.map(({ host, call }) => [host, call.key])).toEqual(
      ["a", "b"].map((host) => [host, attempts[0].call.key]),
    );
  });

  it("waits twice as long each time, while hosts are only suspect", async () => {
    const { join, clock, attempts, commits } = stage();
    let owner = join("0");
    await owner.want({ type: "safe" });

    for (let count = 1; count <= 4; count++) {
      owner.stop("suspect");
      owner = join(String(count));
      for (await settle(); attempts.length === count; ) await clock.advance(500);
    }

    const times = (await commits()).map(({ at }) => at);
    expect(times.slice(1).map((time, index) => time - times[index])).toEqual([0, 1000, 2000, 4000]);
  });

  it("fails a safe call once ten hosts have died running it", async () => {
    const { join, attempts, outcomes } = stage();
    let owner = join("0");
    await owner.want({ type: "safe" });

    for (let count = 1; count <= 10; count++) {
      owner.stop("dead");
      owner = join(String(count));
      await settle();
    }

    expect([attempts.length, await outcomes()]).toEqual([10, ["abandoned"]]);
  });

  it("finds a timer that was set by another host, though it has the actor in memory", async () => {
    const { join, clock, outcomes } = stage();
    const [stale, other] = [join("a"), join("b")];

    await stale.send("desk.note");
    await other.want({ type: "timer", at: clock.now() + 1000 });
    other.stop("dead");
    await clock.advance(2000);

    expect(await outcomes()).toEqual(["done"]);
  });
});

describe("a host that was wrongly taken for dead", () => {
  async function deposed(type: "safe" | "never") {
    const system = stage();
    const first = system.join("a");
    await first.want({ type });

    system.liveness.a = "suspect";
    system.join("b");
    await settle();

    system.liveness.a = "alive";
    await first.send("desk.note");
    return { ...system, late: system.attempts[0] };
  }

  it.each([
    ["safe", ["done"]],
    ["never", ["unknown", "done"]],
  ] as const)("lets its call finish, and its success counts: repeat %s", async (type, expected) => {
    const { late, outcomes } = await deposed(type);
    expect(late.signal.aborted).toBe(false);

    late.end(DONE);
    await settle();
    expect(await outcomes()).toEqual(expected);
  });

  it.each([
    ["fails", (late) => late.end(failed("broken", "It broke."))],
    ["gets no answer", (late) => late.lose(new Error("No answer."))],
    ["could not be sent", (late) => late.lose(new Problem("unavailable", "Away."))],
  ] satisfies [string, (late: Awaited<ReturnType<typeof deposed>>["late"]) => void][])(
    "does not end the later attempt if its own %s",
    async (_name, end) => {
      const { late, clock, moves } = await deposed("safe");

      end(late);
      await clock.advance(1000);
      expect(await moves()).toEqual(["open", "start", "lose", "start"]);
    },
  );
});

describe("a host that hears late that its start of an unsafe call is in the log", () => {
  async function heldUp() {
    const system = stage();
    const slow = system.join("a");
    const { append } = slow.log;

    vi.spyOn(slow.log, "append").mockImplementationOnce(async (...given) => {
      const appended = await append(...given);
      return sleep(system.clock, 6000).then(() => appended);
    });

    void slow.want({ type: "never" });
    await settle();
    return { ...system, slow };
  }

  it("does not begin it if another has taken over", async () => {
    const { join, clock, liveness, attempts, outcomes } = await heldUp();

    liveness.a = "suspect";
    join("b");
    await clock.advance(8000);

    expect([attempts, await outcomes()]).toEqual([[], ["unknown"]]);
  });

  it("begins it if others have only written about other things", async () => {
    const { join, clock, attempts, moves } = await heldUp();

    await join("b").send("desk.note");
    await clock.advance(8000);

    expect([attempts.length, await moves()]).toEqual([1, ["open", "start"]]);
  });

  it("starts it afresh if the log cannot be asked", async () => {
    const { slow, clock, attempts, moves } = await heldUp();

    vi.spyOn(slow.log, "read").mockRejectedValueOnce(new Error("No answer."));
    await clock.advance(8000);

    expect([attempts.length, await moves()]).toEqual([1, ["open", "start", "release", "start"]]);
  });
});

describe("a result", () => {
  it("does not settle later work under the same key", async () => {
    const { join, attempts, outcomes } = stage();
    const host = join("a");

    await host.want({ type: "safe" });
    await host.send("desk.want", { key: "job" });
    await host.want({ type: "safe" });
    attempts[0].end(DONE);
    await settle();

    expect([attempts.length, await outcomes()]).toEqual([2, []]);
  });

  it("from a host of tools settles only a call to what that serves", async () => {
    const { join, outcomes } = stage();
    const host = join("a");
    await host.want({ type: "never" });

    await host.kernel.receive({
      type: "result",
      stream: STREAM,
      kind: "desk",
      key: "job",
      opened: 0,
      outcome: DONE,
      callTo: "other",
    });
    expect(await outcomes()).toEqual([]);
  });
});

describe("a stop", () => {
  it("signals an unsafe call, and leaves it open until it settles", async () => {
    const { join, clock, attempts, outcomes } = stage();
    const host = join("a");

    await host.want({ type: "never" });
    await host.want({ type: "never", stop: true });
    await clock.advance(1000);
    expect([attempts[0].signal.aborted, await outcomes()]).toEqual([true, []]);

    attempts[0].end(DONE);
    await settle();
    expect(await outcomes()).toEqual(["done"]);
  });

  it("ends a call that has not begun, without making it", async () => {
    const { join, attempts, outcomes } = stage();
    await join("a").want({ type: "never", stop: true });

    expect([attempts, await outcomes()]).toEqual([[], ["cancelled"]]);
  });
});

describe("a host starts no call", () => {
  it("while others cannot hear it", async () => {
    const { join, liveness, attempts, clock } = stage();

    liveness.a = "suspect";
    await join("a").want({ type: "never" });
    expect(attempts).toHaveLength(0);

    liveness.a = "alive";
    await clock.advance(500);
    expect(attempts).toHaveLength(1);
  });

  it("beyond its capacity", async () => {
    const { join, attempts } = stage();
    const host = join("a", { capacity: 1 });

    for (const stream of ["desk:1", "desk:2"]) await host.want({ type: "safe" }, stream);
    expect(attempts).toHaveLength(1);

    attempts[0].end(DONE);
    await settle();
    expect(attempts).toHaveLength(2);
  });

  it("that it cannot reach, and stands back for one that can", async () => {
    const { join, attempts, clock } = stage();
    const [first, second] = [join("a"), join("b")];

    await first.send("desk.note");
    first.stopServing();
    await first.want({ type: "never" });
    await clock.advance(500);

    expect(attempts.map(({ host }) => host)).toEqual(["b"]);
    expect(second.kernel.load.effects).toBe(1);
  });
});

describe("a draining host", () => {
  it("takes no command", async () => {
    const host = stage().join("a");
    await host.kernel.close();

    await expect(host.send("desk.note")).rejects.toMatchObject({ code: "closed" });
  });

  it("lets an unsafe call end, and closes only once its result is in the log", async () => {
    const { join, attempts, outcomes } = stage();
    const host = join("a");
    await host.want({ type: "never" });

    const recorded = host.kernel.close().then(() => outcomes());
    await settle();
    expect(attempts[0].signal.aborted).toBe(false);

    attempts[0].end(DONE);
    expect(await recorded).toEqual(["done"]);
  });

  it("gives a safe call back, and does not record that as its failure", async () => {
    const { join, attempts, moves } = stage();
    const host = join("a");
    await host.want({ type: "safe" });

    attempts[0].signal.addEventListener("abort", () => attempts[0].end(failed("cancelled", "Aborted.")));
    await host.kernel.close();

    expect(await moves()).toEqual(["open", "start", "release"]);
  });
});
