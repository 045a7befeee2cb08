import { existsSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { fromFile, Parser } from "@asyncapi/parser";
import { describe, expect, it } from "vitest";
import { cli } from "../support/cli.ts";
import { folder, project, write } from "../support/folder.ts";
import { COMMITTED, filesIn, validatorOf } from "./validator.ts";

const ENVELOPE = {
  id: "e1",
  stream: "r1",
  version: 1,
  position: "1.000000",
  at: "2026-01-01T00:00:00.000Z",
  correlationId: "r1",
  causationId: "c1",
};

const TILL = `
  import { createMachine, defineActor, versioned, z } from "troupe";

  const Item = z.object({ name: z.string(), get parts() { return z.array(Item).optional(); } });

  export default defineActor({
    kind: "till",
    machine: createMachine({}),
    commands: {
      "till.pay": z.object({ cents: z.int(), item: Item.optional(), on: z.coerce.date().optional() }).describe("Pays."),
    },
    events: {
      "till.paid": versioned(z.strictObject({ cents: z.int(), unit: z.string().default("USD") }), (old) => old),
      "till.sold": Item,
      "till.closed": z.union([z.object({ by: z.string() }), z.object({ at: z.number() })]),
      "approval.granted": z.object({ manager: z.string() }),
    },
  }).with({ decide: () => [] });
`;

function judgeOfEvents(dir: string) {
  const flawsOf = validatorOf(dir);
  return (type: string, data: object, more = {}) => flawsOf(`events/${type}`, { ...ENVELOPE, type, data, ...more });
}

async function parse(dir: string) {
  const { document, diagnostics } = await fromFile(new Parser(), resolve(dir, "asyncapi.json")).parse();
  const errorsAndWarnings = diagnostics.filter(({ severity }) => severity <= 1);

  expect(errorsAndWarnings).toEqual([]);
  return document?.channels().all() ?? [];
}

describe("the committed contracts", () => {
  const flawsOf = validatorOf(COMMITTED);
  const flawsOfEvent = judgeOfEvents(COMMITTED);

  it("are up to date. If not, run: npm run reference", async () => {
    const dir = folder();

    expect((await cli(dir, ["contracts"])).status).toBe(0);
    expect(filesIn(COMMITTED)).toEqual(filesIn(join(dir, "contracts")));
  });

  it("are accepted by the AsyncAPI parser, which finds every message", async () => {
    const channels = await parse(COMMITTED);
    const messages = Object.keys(filesIn(COMMITTED)).filter((path) => /^(commands|events|messages)\//.test(path));

    expect(channels.flatMap((channel) => channel.messages().all())).toHaveLength(messages.length);
    expect(channels.map((channel) => channel.address())).toEqual(
      expect.arrayContaining([
        "troupe.cmd.agent.start",
        "troupe.evt.{id}.{type}",
        "troupe.refused",
        "troupe.deltas.{id}",
      ]),
    );
  });

  it("hold no pattern that needs Unicode properties", () => {
    expect(Object.values(filesIn(COMMITTED)).join()).not.toContain("\\p{");
  });

  it("let an event gain fields at any depth", () => {
    const error = { code: "limit", message: "Too long.", later: 1 };
    expect(flawsOfEvent("agent.failed", { error, later: 1 }, { later: 1 })).toEqual([]);
  });

  it("let an event lack a field only if it has `omitted`", () => {
    expect(flawsOfEvent("agent.failed", {})).toHaveLength(1);
    expect(flawsOfEvent("agent.failed", {}, { omitted: ["error"] })).toEqual([]);
  });

  it("turn down an event with a wrong type, envelope or nested field", () => {
    expect(flawsOf("events/agent.cancelled", { ...ENVELOPE, type: "agent.failed", data: {} })).toHaveLength(1);
    expect(flawsOfEvent("agent.cancelled", {}, { position: 1 })).toHaveLength(1);
    expect(flawsOfEvent("agent.failed", { error: { code: 1, message: "" } })).toHaveLength(1);
  });
});

describe("troupe contracts", () => {
  it("includes the project's own actors, and needs neither its bus nor its log", async () => {
    const dir = project({ "plugins/till.ts": TILL, ".env": "TROUPE_BUS=no-address\nTROUPE_STORE=no-address" });
    const out = join(dir, "api");

    expect((await cli(dir, ["contracts", "api", "--json"])).json()).toEqual({
      dir: "api",
      files: Object.keys(filesIn(out)),
      warnings: [],
    });
    expect((await parse(out)).map((channel) => channel.address())).toContain("troupe.cmd.till.pay");
    expect(JSON.parse(filesIn(out)["commands/till.pay.json"]).description).toBe("Pays.");

    const flawsOfPay = (data: object) => validatorOf(out)("commands/till.pay", { to: "t", data });
    expect(flawsOfPay({ cents: 1, item: { name: "kit", parts: [{ name: "bolt" }] }, on: "2026-01-01" })).toEqual([]);
    expect(flawsOfPay({ cents: 1, item: { name: "kit", parts: [{}] } })).toHaveLength(1);
  });

  it("describes events that are strict, versioned, recursive, unions, or named like a built-in one", async () => {
    const dir = project({ "plugins/till.ts": TILL });
    await cli(dir, ["contracts"]);
    const flawsOf = judgeOfEvents(join(dir, "contracts"));

    expect([
      ...flawsOf("till.paid", { cents: 1, later: true }),
      ...flawsOf("till.sold", { name: "kit", parts: [{ name: "bolt" }] }),
      ...flawsOf("till.sold", {}, { omitted: ["name"] }),
      ...flawsOf("till.closed", { at: 1 }),
      ...flawsOf("approval.granted", { manager: "Ann" }),
      ...flawsOf("approval.granted", { request: "q", call: "1.1", always: false }),
    ]).toEqual([]);

    expect(flawsOf("till.sold", { name: "kit", parts: [{}] })).toHaveLength(1);
    for (const type of ["till.paid", "till.closed", "approval.granted"]) expect(flawsOf(type, {})).toHaveLength(1);
  });

  it("removes the contracts of an actor that has gone, and nothing else", async () => {
    const dir = project({ "plugins/till.ts": TILL, "contracts/events/mine.json": {} });
    await cli(dir, ["contracts"]);
    rmSync(join(dir, "plugins/till.ts"));
    await cli(dir, ["contracts"]);

    expect(filesIn(join(dir, "contracts"))).toEqual({ ...filesIn(COMMITTED), "events/mine.json": "{}" });
  });

  it("writes nothing if it would replace a file that is not its own", async () => {
    const dir = folder({ "asyncapi.json": "mine" });

    expect(await cli(dir, ["contracts", "."])).toMatchObject({
      status: 2,
      stderr: "asyncapi.json was not written by Troupe. Move it, or name another folder.\n",
    });
    expect(readFileSync(join(dir, "asyncapi.json"), "utf8")).toBe("mine");
    expect(existsSync(join(dir, "events"))).toBe(false);
  });

  it("says so if a plugin does not load, or the folder cannot be made", async () => {
    const dir = project({ "plugins/broken.ts": "export default 1" });
    expect((await cli(dir, ["contracts", "--json"])).json().warnings).toEqual([expect.stringContaining("broken.ts")]);

    write(dir, { taken: "a file" });
    expect((await cli(dir, ["contracts", "taken", "--json"])).json()).toMatchObject({ errorCode: "storage" });
  });
});
