import { describe, expect, it, vi } from "vitest";
import { Problem } from "../../../commands/problem.ts";
import type { RequestOptions } from "../../../infra/bus/port.ts";
import { hasNats } from "../../support/servers/nats.ts";
import { heldHandler, network } from "./network.ts";

async function withCall(options: RequestOptions = { isUnsafe: true }) {
  const net = await network();
  const [caller, callee] = [await net.join(), await net.join()];
  const { calls, handler } = heldHandler();
  const unclaimed: unknown[][] = [];

  callee.bus.serve("tool:pay", handler);
  callee.onUnclaimed(async ({ request, reply, wasAborted }) => void unclaimed.push([request, reply, wasAborted]));
  await net.synced();

  const outcome = caller.bus.request("tool:pay", 900, options).catch((error: unknown) => error);
  await vi.waitFor(() => expect(calls).toHaveLength(1));
  return { ...net, caller, callee, calls, unclaimed, outcome };
}

const isOpen = async (promise: Promise<unknown>) => (await Promise.race([promise, "open"])) === "open";

describe.skipIf(!hasNats)("a call between hosts (needs nats-server)", () => {
  it("runs once, however long it takes", async () => {
    const { pass, calls, outcome, unclaimed } = await withCall();

    await pass(40_000);
    calls[0].finish("paid");

    expect(await outcome).toBe("paid");
    await pass(3000);
    expect({ calls: calls.length, unclaimed }).toEqual({ calls: 1, unclaimed: [] });
  });

  it("gives its reply after an outage that the reply was lost in", async () => {
    const { outage, until, calls, outcome } = await withCall();

    await outage(() => calls[0].finish("paid"));

    expect(await until(outcome)).toBe("paid");
    expect(calls).toHaveLength(1);
  });

  it("is sent again if the request was lost, and still runs once", async () => {
    const { outage, until, caller, callee, synced } = await withCall();
    const refund = vi.fn(async () => "refunded");
    callee.bus.serve("tool:refund", refund);
    await synced();

    caller.wire.silence();
    const outcome = caller.bus.request("tool:refund", null, { isUnsafe: true });
    caller.wire.reset();
    await outage();

    expect(await until(outcome)).toBe("refunded");
    expect(refund).toHaveBeenCalledOnce();
  });

  it("is in doubt, and not unavailable, when its host dies", async () => {
    const { pass, callee, outcome } = await withCall();

    callee.kill();
    await pass(3000);
    expect(await isOpen(outcome)).toBe(true);

    await pass(4000);
    expect(await outcome).toBeInstanceOf(Error);
    expect(await outcome).not.toBeInstanceOf(Problem);
  });

  it("goes to another host if the first has just died", async () => {
    const { join, synced, caller, callee } = await withCall();
    const [doomed, spare] = [await join(), await join()];
    for (const node of [callee, doomed, spare]) node.bus.serve("tool:look", async () => node.presence.host);
    await synced();

    for (const node of [callee, doomed]) node.kill();
    await synced();

    const served = await Promise.all([1, 2, 3].map(() => caller.bus.request("tool:look", null)));
    expect(served).toEqual(Array(3).fill(spare.presence.host));
  });

  it.each([
    ["safe", false],
    ["unsafe", true],
  ])("that is %s leaves a silent host for another only if it may be repeated", async (_name, isUnsafe) => {
    const { join, pass, callee, outcome } = await withCall({ isUnsafe });
    (await join()).bus.serve("tool:pay", async () => "paid elsewhere");

    callee.stall();
    await pass(8000);
    expect(await isOpen(outcome)).toBe(isUnsafe);

    await pass(25_000);
    expect(await outcome).toBeInstanceOf(Error);
  });

  it("hands on a reply that its caller never took", async () => {
    const { pass, caller, calls, unclaimed } = await withCall();

    caller.kill();
    calls[0].finish("paid");
    await pass(2500);

    expect(unclaimed).toEqual([[900, "paid", false]]);
  });

  it("hands on a reply that its caller has, until that has it on disk", async () => {
    const { pass, calls, outcome, unclaimed } = await withCall({ isUnsafe: true, onHeld() {} });

    calls[0].finish("paid");
    expect(await outcome).toBe("paid");
    await pass(2500);

    expect(unclaimed).toEqual([[900, "paid", false]]);
  });

  it("does not begin on a host that has just been frozen, since its caller may have given it up", async () => {
    const { caller, callee, calls, pass } = await withCall();

    callee.wire.silence();
    await callee.clock.advance(4500, 1);
    expect(callee.presence.check(callee.presence.host)).toBe("suspect");
    callee.wire.reset();
    await vi.waitFor(() => expect(callee.feed.source()).resolves.toBeUndefined(), 10_000);

    await expect(caller.bus.request("tool:pay", 1, { isUnsafe: true })).rejects.toMatchObject({ code: "unavailable" });
    expect(calls).toHaveLength(1);

    await pass(7000);
    expect(callee.presence.check(callee.presence.host)).toBe("alive");
  });

  it("can be given up while NATS is away, if it is safe", async () => {
    const stop = new AbortController();
    const { outage, until, outcome } = await withCall({ isUnsafe: false, signal: stop.signal });

    await outage(async () => {
      stop.abort();
      expect(await until(outcome)).toBeInstanceOf(Error);
    });
  });

  it("is seen through by a draining host if it is unsafe, while new ones are turned away", async () => {
    const { pass, until, caller, callee, calls, outcome } = await withCall();

    const drained = callee.drain(1000);
    await expect(caller.bus.request("tool:pay", 1)).rejects.toMatchObject({ code: "unavailable" });
    await pass(5000);
    expect([await isOpen(drained), calls[0].signal.aborted]).toEqual([true, false]);

    calls[0].finish("paid");
    await until(drained);
    expect([await outcome, calls.length]).toEqual(["paid", 1]);
  });

  it("is given back by a draining host after the grace, if it is safe", async () => {
    const { pass, until, callee, calls, outcome } = await withCall({ isUnsafe: false });
    calls[0].signal.addEventListener("abort", () => calls[0].finish("cut short"));

    const drained = callee.drain(2000);
    await pass(1500);
    expect(calls[0].signal.aborted).toBe(false);

    await until(drained);
    expect(await outcome).toMatchObject({ code: "unavailable" });
  });

  it("is refused beyond 32 MiB", async () => {
    const { caller } = await withCall();
    const refusal = caller.bus.request("tool:pay", "x".repeat(33 * 1024 * 1024));

    await expect(refusal).rejects.toMatchObject({ code: "invalid", message: expect.stringContaining("32 MiB") });
  });
});
