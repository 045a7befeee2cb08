import { describe, expect, it } from "vitest";
import type { JsonObject } from "../../events/json.ts";
import type { Message } from "../../events/model.ts";
import { callIds } from "../../infra/models/call-ids.ts";
import { reduceSchema } from "../../infra/models/output-schema.ts";
import { toolNames } from "../../infra/models/tool-names.ts";
import { toolSchema } from "../../infra/models/tool-schema.ts";
import { legalTurns } from "../../infra/models/transcript.ts";
import { assistant, results, user } from "./harness.ts";

const TEXT = { type: "string" };
const CLOSED = { closed: true, bounds: [] };

const object = (properties: JsonObject, rest: JsonObject = {}) => ({ type: "object", properties, ...rest });
const turnsOf = (...messages: Message[]) =>
  legalTurns(messages, { model: "a/b", names: toolNames([]), ids: callIds(/./) });

describe("a transcript", () => {
  it("loses a turn that holds only thinking, and the messages around it are joined", () => {
    const thought = assistant("a/b", { type: "thinking", text: "Hm", signature: "s" });

    expect(turnsOf(user("One"), thought, user("Two"))).toEqual([{ role: "user", text: "One\n\nTwo" }]);
  });

  it("gives every call one result that is not blank", () => {
    const call = { type: "call" as const, tool: "time", input: {} };

    expect(turnsOf(user("Hi"), assistant("a/b", call, call), results(""))[2]).toMatchObject({
      results: [{ text: "(no output)", failed: false }, { failed: true }],
    });
  });

  it("holds no half characters", () => {
    expect(turnsOf(user("🌞 \ud83c"))).toEqual([{ role: "user", text: "🌞 \uFFFD" }]);
  });

  it("never has an id twice, even if a provider issues one that was invented", () => {
    expect([undefined, "call00001", "call00003", undefined].map(callIds(/./))).toEqual([
      "call00001",
      "call00002",
      "call00003",
      "call00004",
    ]);
  });
});

describe("a tool's alias", () => {
  const alias = toolNames(["a.b"]).portable("a.b");

  it("stays the same among other tools", () => {
    expect(toolNames(["a/b", "a_b", "a.b"]).portable("a.b")).toBe(alias);
  });

  it("gives way to a tool of that very name", () => {
    const names = toolNames(["a.b", alias]);

    expect(names.original(alias)).toBe(alias);
    expect(names.original(names.portable("a.b"))).toBe("a.b");
  });
});

describe("a tool's schema", () => {
  it("keeps its definitions and constraints", () => {
    const schema = object({ id: { $ref: "#/$defs/id" } }, { $defs: { id: { ...TEXT, pattern: "^a" } } });

    expect(toolSchema({ $schema: "any", ...schema })).toEqual(schema);
  });

  it("turns alternatives at its root into one object that admits each", () => {
    const read = object({ op: { const: "read" }, path: TEXT }, { required: ["op", "path"] });
    const list = object({ op: { const: "list" } }, { required: ["op"] });

    expect(toolSchema({ oneOf: [read, list] })).toEqual(
      object({ op: { anyOf: [{ const: "read" }, { const: "list" }] }, path: TEXT }, { required: ["op"] }),
    );
  });
});

describe("an output schema", () => {
  it("has its references written out, its objects closed and unknown constraints dropped", () => {
    const schema = object(
      { pattern: { $ref: "#/definitions/code" }, size: { enum: ["big", null] }, note: { type: ["string", "null"] } },
      { required: ["pattern"], definitions: { code: { ...TEXT, pattern: "^a", description: "A code" } } },
    );

    expect(reduceSchema(schema, CLOSED)).toEqual({
      schema: object(
        {
          pattern: { ...TEXT, description: "A code" },
          size: { anyOf: [{ ...TEXT, enum: ["big"] }, { type: "null" }] },
          note: { anyOf: [TEXT, { type: "null" }] },
        },
        { required: ["pattern"], additionalProperties: false },
      ),
      optional: 2,
      unions: 2,
    });
  });

  it("keeps maps and bounds in a dialect that has them", () => {
    const schema = { type: "object", additionalProperties: { type: "integer", minimum: 1 } };

    expect(reduceSchema(schema, { closed: false, bounds: ["minimum"] })?.schema).toMatchObject(schema);
  });

  it.each<[string, JsonObject]>([
    ["any object", { type: "object" }],
    ["a map", { type: "object", additionalProperties: TEXT }],
    ["any value", object({ value: {} })],
    ["a required property that is not listed", object({ a: TEXT }, { required: ["b"] })],
    ["more properties than are listed", object({ a: TEXT }, { minProperties: 2 })],
    ["an intersection", { allOf: [object({ a: TEXT }), object({ b: TEXT })] }],
    ["alternatives beside properties", object({ a: TEXT }, { anyOf: [object({ b: TEXT })] })],
    ["a tuple", { type: "array", prefixItems: [TEXT], items: { type: "number" } }],
    ["a tree", object({ left: { $ref: "#" }, right: { $ref: "#" } })],
    ["a schema in another file", { $ref: "other.json" }],
  ])("is not forced into closed objects if it wants %s", (_what, schema) => {
    expect(reduceSchema(schema, CLOSED)).toBeUndefined();
  });
});
