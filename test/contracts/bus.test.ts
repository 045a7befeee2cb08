import { once } from "node:events";
import { describe, expect, it } from "vitest";
import { Problem } from "../../commands/problem.ts";
import { localBus } from "../../infra/bus/local.ts";
import { settle } from "../support/virtual-clock.ts";

describe.each([["in-process", localBus]])("the %s bus", (_name, create) => {
  it("answers requests side by side, each with its own reply", async () => {
    const bus = create();
    const held: (() => void)[] = [];
    bus.serve<number>("double", (n) => new Promise((resolve) => held.push(() => resolve(n * 2))));

    const replies = Promise.all([1, 2, 3].map((n) => bus.request("double", n)));
    await settle();
    for (const release of held.reverse()) release();

    expect(await replies).toEqual([2, 4, 6]);
  });

  it("passes on a handler's problem with its code", async () => {
    const bus = create();
    bus.serve("no", async () => {
      throw new Problem("refused", "No.");
    });

    await expect(bus.request("no", null)).rejects.toMatchObject({ code: "refused", message: "No." });
  });

  it("says at once when nothing serves a subject", async () => {
    const bus = create();
    const stop = bus.serve("here", async () => 1);
    expect(bus.isServed("here")).toBe(true);

    stop();
    expect(bus.isServed("here")).toBe(false);
    await expect(bus.request("here", null)).rejects.toMatchObject({ code: "unavailable" });
  });

  it("aborts the handler's signal, and still gives its reply", async () => {
    const bus = create();
    const controller = new AbortController();
    bus.serve("slow", (_request, signal) => once(signal, "abort").then(() => "stopped"));

    const reply = bus.request("slow", null, { signal: controller.signal });
    await settle();
    controller.abort();

    expect(await reply).toBe("stopped");
  });

  it("gives each subscriber what is published while it listens, in order", async () => {
    const bus = create();
    const [early, late]: unknown[][] = [[], []];

    bus.publish("news", 0);
    const stop = bus.subscribe("news", (message) => early.push(message));
    bus.publish("news", 1);
    bus.subscribe("news", (message) => late.push(message));
    bus.publish("news", 2);
    bus.publish("other", "x");
    await settle();
    stop();
    bus.publish("news", 3);
    await settle();

    expect({ early, late }).toEqual({ early: [1, 2], late: [2, 3] });
  });
});
