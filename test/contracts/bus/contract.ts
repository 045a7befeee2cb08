import { once } from "node:events";
import { expect, it, vi } from "vitest";
import { Problem } from "../../../commands/problem.ts";
import type { Bus } from "../../../infra/bus/port.ts";

/** Two ends of one bus. `synced` resolves once each knows what the other has done so far. */
export interface Ends {
  near: Bus;
  far: Bus;
  synced(): Promise<unknown>;
}

export function busContract(create: () => Promise<Ends>) {
  it("answers requests side by side, each with its own reply", async () => {
    const { near, far, synced } = await create();
    const held: (() => void)[] = [];
    far.serve<number>("double", (n) => new Promise((resolve) => held.push(() => resolve(n * 2))));
    await synced();

    const replies = Promise.all([1, 2, 3].map((n) => near.request("double", n)));
    await vi.waitFor(() => expect(held).toHaveLength(3));
    for (const release of held.reverse()) release();

    expect(await replies).toEqual([2, 4, 6]);
  });

  it("passes on a handler's problem with its code", async () => {
    const { near, far, synced } = await create();
    far.serve("no", async () => {
      throw new Problem("refused", "No.");
    });
    await synced();

    await expect(near.request("no", null)).rejects.toMatchObject({ code: "refused", message: "No." });
  });

  it("says at once when nothing serves a subject", async () => {
    const { near, far, synced } = await create();
    const stop = far.serve("here", async () => 1);
    await synced();
    expect(near.isServed("here")).toBe(true);

    stop();
    await synced();
    expect(near.isServed("here")).toBe(false);
    await expect(near.request("here", null)).rejects.toMatchObject({ code: "unavailable" });
  });

  it("aborts the handler's signal, and still gives its reply", async () => {
    const { near, far, synced } = await create();
    const controller = new AbortController();
    far.serve("slow", (_request, signal) => once(signal, "abort").then(() => "stopped"));
    await synced();

    const reply = near.request("slow", null, { signal: controller.signal });
    await synced();
    controller.abort();

    expect(await reply).toBe("stopped");
  });

  it("carries a request and a reply of several mebibytes", async () => {
    const { near, far, synced } = await create();
    const text = Array.from({ length: 400_000 }, (_, n) => `${n}é😀`).join("");
    far.serve<string>("twice", async (given) => given + given);
    await synced();

    expect((await near.request("twice", text)) === text + text).toBe(true);
  });

  it("keeps apart names that differ only in what a subject would swallow", async () => {
    const { near, far, synced } = await create();
    const names = ["a.b", "a b", "a", "*", ">", "a\r\nb", "é", "%2E", ".", "😀".repeat(100)].map((id) => `tool:${id}`);
    const heard: string[][] = [];

    for (const name of names) {
      far.serve(name, async () => name);
      far.subscribe<string>(name, (message) => heard.push([name, message]));
    }
    await synced();
    for (const name of names) near.publish(name, name);
    await synced();

    expect(await Promise.all(names.map((name) => near.request(name, null)))).toEqual(names);
    expect(heard).toEqual(names.map((name) => [name, name]));
  });

  it("gives each subscriber what is published while it listens, in order", async () => {
    const { near, far, synced } = await create();
    const [early, late]: unknown[][] = [[], []];
    const publish = async (topic: string, message: unknown) => {
      await synced();
      near.publish(topic, message);
      await synced();
    };

    await publish("news", 0);
    const stop = far.subscribe("news", (message) => early.push(message));
    await publish("news", 1);
    far.subscribe("news", (message) => late.push(message));
    await publish("news", 2);
    await publish("other", "x");
    stop();
    await publish("news", 3);

    expect({ early, late }).toEqual({ early: [1, 2], late: [2, 3] });
  });

  it("gives the subscriber of a family of topics what is published on any of them", async () => {
    const { near, far, synced } = await create();
    const heard: unknown[] = [];

    far.subscribe("deltas:", (message) => heard.push(message));
    await synced();
    for (const topic of ["deltas:a", "deltas:b.c:d", "deltas", "other:a"]) near.publish(topic, topic);
    await synced();

    expect(heard).toEqual(["deltas:a", "deltas:b.c:d"]);
  });
}
