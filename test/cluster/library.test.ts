import { describe, expect, it, vi } from "vitest";
import { assign, createMachine } from "xstate";
import { z } from "zod";
import { defineActor, refuse } from "../../actors/define.ts";
import { eventually } from "../support/eventually.ts";
import { folder } from "../support/folder.ts";
import { inTurn, taskOf } from "../support/scripted-model.ts";
import { hasNats } from "../support/servers/nats.ts";
import { heldTool, tool, typesIn } from "../support/troupe.ts";
import { cluster } from "./in-process.ts";

const list = defineActor({
  kind: "list",
  events: { "list.added": z.object({ n: z.int() }) },
  commands: { "list.add": z.object({ n: z.int() }) },
  machine: createMachine({
    context: { all: [] },
    on: { "list.added": { actions: assign(({ context, event }) => ({ all: [...context.all, event.data.n] })) } },
  }),
}).with({ decide: (_state, { data }) => (data.n < 0 ? refuse("Too low.") : [{ type: "list.added", data }]) });

const payer = { "agents/payer.yaml": { instructions: "Pay.", tools: ["pay"] } };

describe.skipIf(!hasNats)("the library in a cluster (needs nats-server)", () => {
  it("does no work itself, and says at each step which host a run waits for", async () => {
    const { join } = await cluster(
      { ...payer, "workflows/w.yaml": { steps: { a: { agent: "payer", task: "Pay." } } } },
      { plugins: [tool("pay")], respond: inTurn({ calls: [["pay"]] }, "Paid.") },
    );
    const troupe = await join();
    const onQueued = vi.fn();
    const starting = troupe.start({ id: "r", workflow: "w" }, { onQueued });
    await eventually(() => expect(onQueued).toHaveBeenCalledOnce());

    for (const needs of ["workflow", "agent", "provider:script", "tool:pay"]) {
      await eventually(async () =>
        expect(await (await troupe.find("r")).summary()).toMatchObject({
          status: "waiting",
          waiting: [{ kind: "host", actors: needs }],
        }),
      );
      await join({ actors: [needs] });
    }

    expect(await (await starting).result()).toMatchObject({ status: "completed", waiting: [] });
  });

  it("names the host that has a run's call in hand", async () => {
    const pay = heldTool("pay");
    const { join } = await cluster(payer, {
      plugins: [pay.definition],
      respond: inTurn({ calls: [["pay"]] }, "Paid."),
    });
    const [troupe] = await Promise.all([join(), join({ drives: "all" })]);
    const run = await troupe.start({ agent: "payer", task: "Pay." });

    await eventually(() => expect(pay.calls).toHaveLength(1));
    expect((await run.summary()).hosts).toHaveLength(1);

    pay.calls[0].finish("Paid.");
    expect((await run.result()).hosts).toEqual([]);
  });

  it("cancels a run whose start is still queued, so that it never begins", async () => {
    const { join, requests } = await cluster();
    const troupe = await join();
    const onQueued = vi.fn();
    const refusal = troupe.start({ id: "r", agent: "helper", task: "Go." }, { onQueued }).catch((error) => error);
    await eventually(() => expect(onQueued).toHaveBeenCalled());

    await (await troupe.find("r")).cancel();
    await join({ drives: "all" });

    expect(await refusal).toMatchObject({ code: "refused", message: expect.stringContaining("cancelled") });
    expect(requests).toEqual([]);
  });

  it("sends a command again if NATS loses it while it is queued", async () => {
    const { join, nats } = await cluster();
    const onQueued = vi.fn();
    const starting = (await join()).start({ agent: "helper", task: "Go." }, { onQueued });
    await eventually(() => expect(onQueued).toHaveBeenCalled());

    await nats.wipe().then(nats.start);
    await join({ drives: "all" });

    expect(await (await starting).result()).toMatchObject({ status: "completed" });
  });

  it("carries a command, a prompt and a tool's output that are larger than a NATS message", async () => {
    const [task, output] = ["語".repeat(900_000), "x".repeat(3_000_000)];
    const { join, requests } = await cluster(payer, {
      plugins: [tool("pay", { run: () => output })],
      respond: inTurn({ calls: [["pay"]] }, "Paid."),
    });
    await Promise.all(["agent", "provider", "tools"].map((share) => join({ actors: [share] })));

    const run = await (await join()).start({ agent: "payer", task });

    expect(await run.result()).toMatchObject({ status: "completed" });
    expect(taskOf(requests[0]) === task).toBe(true);
    expect((await run.agentRuns())[0].conversation.some((line) => line.output === output)).toBe(true);
  });

  it("keeps the order of what it tells an actor of one's own, and hears the refusals", async () => {
    const { join } = await cluster({}, { plugins: [list] });
    await Promise.all([join({ actors: ["list"] }), join({ actors: ["plugins"] })]);
    const [troupe, reader] = [await join({ plugins: [] }), await join()];
    const refused = vi.fn();
    const numbers = Array.from({ length: 30 }, (_, n) => n);

    troupe.onRefused(refused);
    for (const n of [-1, ...numbers]) troupe.tell({ type: "list.add", to: "l", data: { n } });
    await troupe.close();

    expect((await reader.state("list", "l"))?.context).toEqual({ all: numbers });
    expect(refused.mock.calls).toMatchObject([[{ data: { n: -1 } }, { message: "Too low." }]]);
  });

  it('lets a host that has only tools honour an answer of "always"', async () => {
    const { join } = await cluster(payer, {
      plugins: [tool("pay", { approval: true })],
      respond: inTurn({ calls: [["pay"]] }, { calls: [["pay"]] }, "Paid."),
    });
    await Promise.all([join({ actors: ["agent", "provider"] }), join({ actors: ["tools"] })]);
    const run = await (await join()).start({ agent: "payer", task: "Pay." });

    await run.result();
    await run.approve(undefined, { always: true });

    expect(await run.result()).toMatchObject({ status: "completed" });
    expect((await typesIn(run)).filter((type) => type === "approval.requested")).toHaveLength(1);
  });

  it("holds each host to its capacity, children included, and uses all of it", async () => {
    const work = heldTool("pay", { repeat: "safe" });
    const steps = Object.fromEntries([..."abcdefghi"].map((id) => [id, { agent: "payer", task: id }]));
    const { join } = await cluster(
      { ...payer, "workflows/w.yaml": { concurrency: 9, steps } },
      { plugins: [work.definition], respond: inTurn({ calls: [["pay"]] }, "Paid.") },
    );
    await Promise.all([1, 2, 3].map(() => join({ drives: "all", capacity: 2 })));
    const run = await (await join()).start({ workflow: "w" });

    for (const index of [0, 1, 2]) {
      await work.call(5 + index);
      await run.summary();
      expect(work.calls).toHaveLength(6 + index);
      work.calls[index].finish("paid");
    }
    await work.call(8);
    for (const { finish } of work.calls) finish("paid");

    expect(await run.result()).toMatchObject({ status: "completed" });
  });

  it("keeps one cap and one cooldown across two hosts of a provider", async () => {
    const respond = vi.fn(({ model }) =>
      model === "script/one" ? { error: { code: "quota", message: "Spent", isFree: true } } : "Done.",
    );
    const settings = { models: { "script/two": { price: { input: 0, output: 100 } } } };
    const { join, requests } = await cluster({ "troupe.yaml": settings }, { respond });
    await Promise.all(["agent", "provider", "provider"].map((share) => join({ actors: [share] })));
    const troupe = await join();

    for (const _ of [1, 2, 3]) {
      const run = await troupe.start({ agent: "helper", task: "Go.", model: "script/one,script/two", maxCost: 0 });
      expect(await run.result()).toMatchObject({ waiting: [{ kind: "budget" }] });

      await run.fund(2);
      expect(await run.result()).toMatchObject({ status: "completed" });
    }
    expect(requests.map(({ model }) => model)).toEqual(["script/one", "script/two", "script/two", "script/two"]);
  });

  it("starts no call on a host that the others may not be hearing", async () => {
    const presence = { host: "me", announce() {}, close() {}, check: vi.fn(() => "suspect") };
    const pay = heldTool("pay");
    const { join } = await cluster(
      { "workflows/w.yaml": { steps: { a: { tool: "pay" } } } },
      { plugins: [pay.definition] },
    );
    const host = await join({ drives: "all", adapters: { presence } });

    await (await host.start({ workflow: "w" })).summary();
    expect(pay.calls).toEqual([]);

    presence.check.mockReturnValue("alive");
    (await pay.call()).finish("paid");
  });

  it("refuses a process that names another log, and a share without a bus", async () => {
    const { join, nats } = await cluster();
    await join({ drives: "all" });

    await expect(join({ dir: folder() })).rejects.toThrow("The hosts on this bus use another log");
    await expect(join({ dir: folder(), drives: "all" })).rejects.toThrow("The hosts on this bus use another log");
    await expect(join({ dir: folder(), drives: "all", resetsBus: true })).rejects.toThrow("Stop them");
    await expect(join({ actors: ["agent"], env: {} })).rejects.toThrow("Set TROUPE_BUS");
    await expect(join({ actors: ["tools"], env: { TROUPE_BUS: `${nats.url}?creds=bus.creds` } })).rejects.toThrow(
      "agents could read it",
    );
    await expect(join({ actors: ["agents"] })).rejects.toThrow('Did you mean "agent"?');
    await expect(join({ actors: ["provider:anthropic"] })).rejects.toThrow("Set ANTHROPIC_API_KEY");
  });
});
