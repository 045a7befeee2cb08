import { expect, it, vi } from "vitest";
import { defineProjection, type Envelope } from "../../services/system/authoring.ts";
import { eventually } from "../support/eventually.ts";
import { settle } from "../support/virtual-clock.ts";
import { entomb, viewsHold } from "./erasing.ts";
import { onBoth } from "./stage.ts";

/** All tasks are mixed into one row. `seen` hears of each, and may throw. */
function tasks({ name = "tasks", version = 1, seen = (_event: Envelope): unknown => undefined } = {}) {
  return defineProjection({
    name,
    version,
    tables: { said: { texts: "json", note: "text?" }, going: { since: "text" } },
    indexes: { going: [["since"]] },
    events: ["agent.message.received", "agent.completed"],

    async fold(event, { said, going }) {
      if (event.type === "agent.completed") return going.delete(event.stream);
      await seen(event);

      const texts = ((await said.get("all"))?.texts ?? []) as string[];
      said.put({ id: "all", texts: [...texts, String(event.data.text)] });
      going.put({ id: event.stream, since: event.at });
    },
  });
}

const saidIn = async (troupe: { sql(text: string): Promise<Record<string, unknown>[]> }) =>
  JSON.parse(String((await troupe.sql("SELECT texts FROM said"))[0]?.texts));

onBoth("a user's projection", (stage, engine) => {
  it("folds each event once, and is read by a process that lacks its code", async () => {
    const { open } = await stage();
    const seen = vi.fn();
    const { run, troupe } = await open({ plugins: [tasks({ seen })] });

    await run("a", "one");
    expect(await saidIn(troupe)).toEqual(["one"]);
    await run("b", "two");

    expect(await troupe.sql("SELECT * FROM going")).toEqual([]);
    expect(await saidIn((await open()).troupe)).toEqual(["one", "two"]);
    expect(seen).toHaveBeenCalledTimes(2);
  });

  it("is kept up by a host while nobody asks", async () => {
    const { open, clock } = await stage();
    const [host, reader] = [await open({ plugins: [tasks()], drives: "all" }), await open()];
    await host.run("a", "one");

    await eventually(async () => {
      await clock.advance(500);
      expect(await saidIn(reader.troupe)).toEqual(["one"]);
    });
  });

  it("is made again for another version or name, and only then", async () => {
    const { open } = await stage();
    await (await open()).run("a", "one");
    const seen = vi.fn();
    const folds = [];

    for (const options of [{}, {}, { version: 2 }, { name: "renamed" }]) {
      expect(await saidIn((await open({ plugins: [tasks({ ...options, seen })] })).troupe)).toEqual(["one"]);
      folds.push(seen.mock.calls.length);
    }
    expect(folds).toEqual([1, 1, 2, 3]);
  });

  it("stops alone when its fold throws, names the event, and goes on once it is fixed", async () => {
    const { open } = await stage();
    const seen = ({ data }: Envelope) => data.text === "bad" && Promise.reject(new Error("Oops"));
    const { run, troupe } = await open({ plugins: [tasks({ seen })], drives: "all" });
    await run("a", "one");
    await saidIn(troupe);
    await run("b", "bad");

    await expect(saidIn(troupe)).rejects.toThrow(
      /"tasks" has stopped at the event agent.message.received of "b".*Oops/,
    );
    expect(await run("c", "three")).toMatchObject({ status: "completed" });
    expect(await troupe.sql("SELECT id FROM runs")).toHaveLength(3);
    expect(await saidIn((await open({ plugins: [tasks()] })).troupe)).toEqual(["one", "bad", "three"]);
  });

  it("stops at a row that does not fit its table", async () => {
    const fold = (_: unknown, { sums }) => sums.put({ id: "x", cents: "9" });
    const plugins = [defineProjection({ name: "sums", tables: { sums: { cents: "integer" } }, fold })];
    const { run, troupe } = await (await stage()).open({ plugins });
    await run("a");

    await expect(troupe.sql("SELECT * FROM sums")).rejects.toThrow(/a row of "sums": "cents"/);
  });

  it("is made again once for many tombstones, without trees that are yet to be deleted", async () => {
    const { open, dir } = await stage();
    const seen = vi.fn();
    const { run, troupe, log, analytics } = await open({ plugins: [tasks({ seen })] });
    for (const id of ["kept", "x", "y", "z"]) await run(id, id === "kept" ? id : "planted");
    expect(await saidIn(troupe)).toContain("planted");

    seen.mockClear();
    for (const id of ["x", "y", "z"]) await entomb(log, id);
    await analytics.scour();

    expect(await saidIn((await open()).troupe)).toEqual(["kept"]);
    if (engine === "sqlite") expect(viewsHold(dir, "planted")).toBe(false);

    await analytics.scour();
    expect(seen).toHaveBeenCalledTimes(1);
  });

  it("starts its rebuild again if a tree is erased under it", async () => {
    const { open } = await stage();
    const host = await open();
    for (const id of ["kept", "x"]) await host.run(id, id);

    const seen = vi.fn().mockImplementationOnce(() => entomb(host.log, "x"));
    const { troupe } = await open({ plugins: [tasks({ seen })] });
    await saidIn(troupe);

    expect(await saidIn(troupe)).toEqual(["kept"]);
  });

  it("comes back after an erasure elsewhere has dropped it, and is dropped if it cannot be made again", async () => {
    const { open } = await stage();
    const seen = vi.fn();
    const [host, eraser] = [await open({ plugins: [tasks({ seen })] }), await open()];
    for (const id of ["kept", "x", "y"]) await host.run(id, id);
    await saidIn(host.troupe);

    await entomb(eraser.log, "x");
    await eraser.analytics.scour();
    expect(await saidIn(host.troupe)).toEqual(["kept", "y"]);

    seen.mockRejectedValue(new Error("Oops"));
    await entomb(host.log, "y");
    await host.analytics.scour();
    await expect(saidIn(eraser.troupe)).rejects.toThrow(/said/);
  });

  it("shows its old rows for as long as it is being rebuilt", async () => {
    const { open } = await stage();
    const seen = vi.fn();
    const [builder, other] = [await open({ plugins: [tasks({ seen })] }), await open({ plugins: [tasks()] })];
    await other.run("a", "one");
    await saidIn(other.troupe);

    let release: ((value?: unknown) => void) | undefined;
    seen.mockImplementationOnce(() => new Promise((resolve) => (release = resolve)));
    const rebuilt = builder.troupe.rebuild("tasks");
    while (!release) await settle();

    await other.run("b", "two");
    expect(await saidIn(other.troupe)).toEqual(["one", "two"]);

    release();
    await rebuilt;
    expect(await saidIn((await open()).troupe)).toEqual(["one", "two"]);
  });
});

it.each([
  [{ tables: { runs: {} } }, /name of Troupe's own/],
  [{ tables: { 'a"b': {} } }, /small letters/],
  [{ tables: { a: { id: "text" } } }, /every table has it/],
  [{ tables: { a: { b: "string" } } }, /tables\.a\.b/],
  [{ indexes: { a: [["c"]] } }, /no text or number column "c"/],
  [{ name: "core" }, /name of Troupe's own/],
])("defineProjection refuses %j", (flaw, message) => {
  expect(() => defineProjection({ name: "p", tables: { a: { b: "text" } }, fold() {}, ...flaw } as never)).toThrow(
    message,
  );
});
