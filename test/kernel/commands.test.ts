import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { assign, createMachine, defineActor, versioned, z } from "../../services/system/index.ts";
import { counter } from "../support/actors.ts";
import { folder } from "../support/folder.ts";
import { collect, history, open } from "../support/troupe.ts";
import { settle } from "../support/virtual-clock.ts";

const add = (by: unknown, fields = {}) => ({ type: "counter.add", to: "c", data: { by }, ...fields });
const start = (dir = folder(), options = {}) => open(dir, { plugins: [counter], ...options });
const totalIn = async ({ troupe }: Awaited<ReturnType<typeof open>>, id = "c") =>
  (await troupe.state<{ total: number }>("counter", id))?.context.total;

it("answers a command with a receipt, and gives its event in the public envelope", async () => {
  const { troupe } = await start();
  const receipt = await troupe.send(add(2, { id: "c1" }));

  expect(receipt).toEqual({ id: "c1", stream: "counter:c", version: 1, position: expect.any(String) });
  expect(await history(troupe)).toEqual([
    {
      id: expect.any(String),
      type: "counter.added",
      stream: "counter:c",
      version: 1,
      position: expect.stringContaining(receipt.position),
      at: "2030-01-01T00:00:00.000Z",
      correlationId: "counter:c",
      causationId: "c1",
      from: "library",
      data: { by: 2 },
    },
  ]);
});

it("takes a command once, however often and wherever its id is sent", async () => {
  const dir = folder();
  const [one, other] = [await start(dir), await start(dir)];

  const receipts = await Promise.all([one, one, other].map(({ troupe }) => troupe.send(add(1, { id: "same" }))));
  await one.crash();
  receipts.push(await (await start(dir)).troupe.send(add(1, { id: "same" })));

  expect(new Set(receipts.map(({ position }) => position)).size).toBe(1);
  expect(await totalIn(other)).toBe(1);
});

it("folds what is waiting into one commit, and a refusal spoils none of the rest", async () => {
  const system = await start();
  const results = await Promise.allSettled([1, -5, 1.5, "x", 2].map((by) => system.troupe.send(add(by))));

  expect(results.map((result) => (result.status === "rejected" ? result.reason.message : "ok"))).toEqual([
    "ok",
    "The total cannot go below zero.",
    expect.stringMatching(/could not take "counter.add": event "counter.added": "by"/),
    'counter.add: "by": expected number, received string.',
    "ok",
  ]);
  expect(await system.log.read("counter:c", 0)).toHaveLength(1);
  expect(await totalIn(system)).toBe(3);
});

it("does not refuse on a stale state a command that the log would allow", async () => {
  const dir = folder();
  const [stale, other] = [await start(dir), await start(dir)];

  await stale.troupe.send(add(1));
  await other.troupe.send(add(10));
  await stale.troupe.send(add(-8));

  expect(await totalIn(other)).toBe(3);
});

it("resends the same commit when an acknowledgement is lost", async () => {
  const system = await start();
  const append = system.log.append;
  const spy = vi.spyOn(system.log, "append").mockImplementationOnce(async (...given) => {
    await append(...given);
    throw new Error("connection reset");
  });

  await system.clock.until(system.troupe.send(add(1)));

  expect(spy.mock.calls[1]).toEqual(spy.mock.calls[0]);
  expect(await totalIn(system)).toBe(1);
});

it("commits what was fired and forgotten before it closes, and announces a refusal", async () => {
  const dir = folder();
  const { troupe } = await start(dir);
  const refused = vi.fn();
  troupe.onRefused(refused);

  for (const by of [1, -9, 2]) troupe.tell(add(by));
  await troupe.close();

  expect(refused.mock.calls).toEqual([[add(-9), expect.objectContaining({ code: "refused" })]]);
  expect(await totalIn(await start(dir))).toBe(3);
  await expect(troupe.send(add(1))).rejects.toMatchObject({ code: "closed" });
});

it.each([
  [{ type: "counter.ad", to: "c" }, 'Unknown command "counter.ad". Did you mean "counter.add"?'],
  [{ type: "debate.start", to: "c" }, /Unknown command "debate.start"/],
  [{ type: "counter.add" }, 'command: "to" is missing.'],
  [add(1, { to: "line\nbreak" }), /"to" must not hold control characters/],
  [add(1, { to: "x".repeat(201) }), /at most 200 characters/],
  [add(1n), /not JSON/],
  [add("x".repeat(17 * 2 ** 20)), /limit of 16 MiB/],
  [{ type: "agent.start", to: "r", data: { agent: "a", task: "t", definition: {} } }, /unknown key "definition"/],
])("refuses malformed command %# with its reason", async (command, message) => {
  const { troupe } = await start();

  await expect(troupe.send(command as never)).rejects.toThrow(message);
  expect(await history(troupe)).toEqual([]);
});

it("keeps actors apart whatever their ids hold", async () => {
  const system = await start();
  const ids = ["a/b", "a%2Fb", "a", "a:b", "ünï code *>"];

  for (const [index, to] of ids.entries()) await system.troupe.send(add(index + 1, { to }));

  expect(await Promise.all(ids.map((id) => totalIn(system, id)))).toEqual([1, 2, 3, 4, 5]);
});

it("stores a large value once, as a blob, and gives it back whole", async () => {
  const { troupe, log } = await start();
  const note = "long ".repeat(2000);

  for (const by of [1, 2]) await troupe.send(add(0, { data: { by, note } }));
  const stored = (await log.read("counter:c", 0)).flatMap(({ events }) => events);

  expect(stored.map(({ data }) => data)).toEqual([{ by: 1 }, { by: 2 }]);
  expect(stored[1].blobs).toEqual(stored[0].blobs);
  expect((await history(troupe)).map(({ data }) => data.note)).toEqual([note, note]);
});

it("lets no known secret reach the disk", async () => {
  const dir = folder();
  const { troupe } = await start(dir, { env: { ANTHROPIC_API_KEY: "sk-provider-key", BANK_TOKEN: 'bank "token" 1' } });

  await troupe.send(add(0, { data: { by: 1, note: 'sk-provider-key and bank "token" 1' } }));
  expect((await history(troupe))[0].data.note).toBe("[hidden secret] and [hidden secret]");
  await troupe.close();

  for (const file of readdirSync(join(dir, ".troupe")).filter((name) => name.includes(".db"))) {
    expect(readFileSync(join(dir, ".troupe", file), "latin1")).not.toMatch(/sk-provider-key|bank \\?"token/);
  }
});

it("leaves alone a password that is only a plain word", async () => {
  const { troupe } = await start(folder(), { env: { DB_PASSWORD: "postgres" } });
  await troupe.send(add(0, { data: { by: 1, note: "Set up postgres" } }));

  expect((await history(troupe))[0].data.note).toBe("Set up postgres");
});

it("upcasts old events for the machine and for readers, and refuses ones from newer code", async () => {
  const dir = folder();
  const old = await start(dir);
  await old.troupe.send(add(2));

  const inCents = defineActor({
    kind: "counter",
    events: {
      "counter.added": versioned(z.object({ cents: z.int() }), ({ by }: { by: number }) => ({ cents: by * 100 })),
    },
    commands: { "counter.add": z.object({ by: z.int() }) },
    machine: createMachine({
      context: { total: 0 },
      on: { "counter.added": { actions: assign({ total: ({ context, event }) => context.total + event.data.cents }) } },
    }),
  }).with({ decide: (_state, { data }) => [{ type: "counter.added", data: { cents: data.by } }] });

  const current = await open(dir, { plugins: [inCents] });
  await current.troupe.send(add(5));

  expect(await totalIn(current)).toBe(205);
  expect((await history(current.troupe)).map(({ data }) => data)).toEqual([{ cents: 200 }, { cents: 5 }]);
  await expect(old.troupe.send(add(1))).rejects.toThrow(/written by newer code \(version 2\)/);
});

it("lets a subscriber go on from a position, and reads no further than it asks", async () => {
  const { troupe, log } = await start();
  await Promise.all([1, 2, 3].map((by) => troupe.send(add(by))));
  await troupe.send(add(4));

  const [, second] = await history(troupe);
  const rest = await collect(troupe.events({ after: second.position, until: "now" }));
  expect(rest.map(({ data }) => data.by)).toEqual([3, 4]);

  const reads = vi.spyOn(log, "readAll");
  const slow = troupe.events()[Symbol.asyncIterator]();
  await slow.next();
  await troupe.send(add(5));
  await settle();

  expect(reads.mock.calls.filter(([after]) => after !== "")).toEqual([]);
  await slow.return?.();
});
