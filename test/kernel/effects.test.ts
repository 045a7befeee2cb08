import { expect, it } from "vitest";
import { assign, callTool, createMachine, defineActor, defineAgent, z } from "../../services/system/index.ts";
import { counter, errand } from "../support/actors.ts";
import { folder } from "../support/folder.ts";
import { heldTool, history, open, seen, tool, typesIn } from "../support/troupe.ts";
import { settle, VirtualClock } from "../support/virtual-clock.ts";

const START = { type: "errand.start", to: "e" };

it("fires a timer at its time, also when it was set before a restart", async () => {
  const [dir, clock] = [folder(), new VirtualClock()];
  const options = { plugins: [errand((_data, at) => ({ type: "timer", at: at + 60_250 }))], adapters: { clock } };

  const first = await open(dir, options);
  await first.troupe.send(START);
  await clock.advance(10_000);
  await first.crash();

  const { troupe } = await open(dir, { ...options, drives: "all" });
  expect((await clock.until(seen(troupe, "errand.settled"))).at).toBe("2030-01-01T00:01:00.250Z");
});

it("sends a command to another actor, and settles with the receipt or the refusal", async () => {
  const sender = errand((data) => ({ type: "send", command: { type: "counter.add", to: "c", data } }));
  const { troupe } = await open(folder(), { plugins: [sender, counter] });

  await troupe.send({ ...START, data: { by: 2 } });
  await troupe.send({ ...START, to: "f", data: { by: -9 } });
  await settle();

  expect((await troupe.state("counter", "c"))?.context).toEqual({ total: 2 });
  expect((await troupe.state("errand", "e"))?.context).toMatchObject({
    outcome: { status: "done", value: { stream: "counter:c" } },
  });
  expect((await troupe.state("errand", "f"))?.context).toMatchObject({ outcome: { error: { code: "refused" } } });
});

it("starts one of the project's agents as a child, and settles with its ending", async () => {
  const start = () => ({ type: "agent.start", data: { agent: "helper", task: "Help", subject: "s" } });
  const plugins = [
    errand(() => ({ type: "child", kind: "agent", start })),
    defineAgent({ name: "helper", instructions: "Help." }),
  ];
  const { troupe } = await open(folder(), { plugins });

  await troupe.send(START);

  expect((await seen(troupe, "errand.settled")).data.value).toMatchObject({ status: "completed", output: "Done." });
  expect(await seen(troupe, "agent.started")).toMatchObject({
    stream: "errand:e/job",
    correlationId: "errand:e",
    causationId: "#job@0",
  });
  expect(await troupe.runs()).toMatchObject([{ id: "errand:e/job" }]);
  expect(await (await troupe.find("errand:e/job")).agentRuns()).toMatchObject([{ subject: "s" }]);
});

it("starts a call only once its commit is in the log", async () => {
  const logged: unknown[] = [];
  const peek = tool("peek", { run: async () => logged.push(...(await system.log.read("errand:e", 0))) });
  const system = await open(folder(), { plugins: [peek, errand(() => callTool("peek", {}))] });

  await system.troupe.send(START);
  await seen(system.troupe, "errand.settled");

  expect(logged).toMatchObject([
    {
      changes: [
        ["open", "job", "unsafe", expect.any(String)],
        ["start", "job"],
      ],
    },
  ]);
});

it("does not let an actor of a user's own get round an approval", async () => {
  const pay = heldTool("pay", { approval: true });
  const { troupe } = await open(folder(), { plugins: [pay.definition, errand(() => callTool("pay", {}))] });

  await troupe.send(START);

  expect((await seen(troupe, "errand.settled")).data.error).toMatchObject({ code: "denied" });
  expect(pay.calls).toEqual([]);
});

it.each([
  ["key", { key: "renamed" }, /the log has "job" open, but the code no longer wants it/],
  ["argument", callTool("pay", { cents: 2 }), /other work for "job"/],
  ["kind", { repeat: "safe" }, /other work for "job"/],
])("quarantines an actor whose code now wants another %s, and pays no second time", async (_name, change, reason) => {
  const dir = folder();
  const pay = heldTool("pay");
  const version = (fields = {}) => [pay.definition, errand(() => ({ ...callTool("pay", { cents: 1 }), ...fields }))];

  const first = await open(dir, { plugins: version() });
  await first.troupe.send(START);
  await pay.call();
  await first.crash();

  const { troupe, clock } = await open(dir, { plugins: version(change), drives: "all" });
  expect((await seen(troupe, "actor.quarantined")).data.reason).toMatch(reason);
  await clock.advance(5000);

  expect(pay.calls).toHaveLength(1);
  await expect(troupe.send(START)).rejects.toThrow(/is quarantined/);
});

it("quarantines an actor that still wants a call after its result, and does not make it again", async () => {
  const pay = heldTool("pay");
  const { troupe, clock } = await open(folder(), {
    plugins: [pay.definition, errand(() => ({ ...callTool("pay", {}), settle: () => [] }))],
  });

  await troupe.send(START);
  (await pay.call()).finish("paid");
  await clock.advance(5000);

  expect((await history(troupe)).at(-1)?.data.reason).toMatch(/"job" is still wanted after its result/);
  expect(pay.calls).toHaveLength(1);
});

it("spreads a very long run of its own decisions over several commits", async () => {
  const marcher = defineActor({
    kind: "march",
    events: { "march.ordered": z.object({ steps: z.int() }), "march.stepped": z.object({}) },
    commands: { "march.order": z.object({ steps: z.int() }) },
    machine: createMachine({
      context: { left: 0 },
      on: {
        "march.ordered": { actions: assign({ left: ({ event }) => event.data.steps }) },
        "march.stepped": { actions: assign({ left: ({ context }) => context.left - 1 }) },
      },
    }),
  }).with({
    decide: (_state, { data }) => [{ type: "march.ordered", data }],
    proceed: ({ context }) => (context.left > 0 ? [{ type: "march.stepped", data: {} }] : []),
  });
  const { troupe, log } = await open(folder(), { plugins: [marcher] });

  await troupe.send({ type: "march.order", to: "m", data: { steps: 9000 } });
  await settle();

  expect(await typesIn(troupe)).toHaveLength(9001);
  expect(await log.read("march:m", 0)).toHaveLength(3);
});

it.each([
  ["change", 2, /"pay" would change while it is open/],
  ["drop", 0, /"pay" is under way, and its result would be lost/],
])("refuses a command that would %s an unsafe call that is running", async (_name, cents, message) => {
  const till = defineActor({
    kind: "till",
    events: { "till.totalled": z.object({ cents: z.int() }) },
    commands: { "till.total": z.object({ cents: z.int() }) },
    machine: createMachine({
      context: { cents: 0 },
      on: { "till.totalled": { actions: assign(({ event }) => event.data) } },
    }),
  }).with({
    decide: (_state, { data }) => [{ type: "till.totalled", data }],
    effects: ({ context }) => (context.cents ? [{ key: "pay", ...callTool("pay", context), settle: () => [] }] : []),
  });
  const pay = heldTool("pay");
  const { troupe } = await open(folder(), { plugins: [till, pay.definition] });

  await troupe.send({ type: "till.total", to: "t", data: { cents: 1 } });

  await expect(troupe.send({ type: "till.total", to: "t", data: { cents } })).rejects.toThrow(message);
  expect((await pay.call()).signal.aborted).toBe(false);
});
