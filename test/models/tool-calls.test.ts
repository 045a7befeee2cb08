import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import type { ToolOffer } from "../../commands/model.ts";
import { isObject, type Json, type JsonObject } from "../../events/json.ts";
import { callsOf } from "../../events/model.ts";
import type { Seen } from "../support/model-server/index.ts";
import { outsideData } from "../support/outside-data.ts";
import { assistant, PROVIDERS, replyOf, results, standInWith, user } from "./harness.ts";

interface Case {
  id: string;
  function: { name: string; description: string; parameters: JsonObject }[];
}

interface Accepted {
  id: string;
  ground_truth: Record<string, JsonObject>[];
}

const TYPES: Record<string, string> = { dict: "object", float: "number", tuple: "array" };

function load<Line>(file: string): Line[] {
  const lines = readFileSync(join(outsideData ?? "", "data", "tool-calls", file), "utf8")
    .trim()
    .split("\n");
  return lines.map((line) => JSON.parse(line));
}

function fromPython({ type, properties, items, ...rest }: JsonObject): JsonObject {
  const each = (group: JsonObject) =>
    Object.entries(group).map(([key, schema]) => [key, fromPython(schema as JsonObject)]);

  return {
    ...rest,
    ...(type !== "any" && { type: TYPES[String(type)] ?? String(type) }),
    ...(isObject(properties) && { properties: Object.fromEntries(each(properties)) }),
    ...(isObject(items) && { items: fromPython(items) }),
  };
}

/** Each argument lists the values that are accepted for it, where "" means that it may be left out. */
function firstAccepted(choices: JsonObject): JsonObject {
  const chosen = Object.entries(choices).flatMap(([key, values]) => {
    const value = (values as Json[]).find((each) => each !== "");
    return value === undefined ? [] : [[key, isObject(value) ? firstAccepted(value) : value]];
  });

  return Object.fromEntries(chosen);
}

function cases() {
  const accepted = new Map(load<Accepted>("answers.jsonl").map(({ id, ground_truth }) => [id, ground_truth]));

  return load<Case>("cases.jsonl").map(({ id, function: definitions }) => ({
    id,
    tools: definitions.map(({ parameters, ...named }): ToolOffer => ({ ...named, input: fromPython(parameters) })),
    calls: (accepted.get(id) ?? [])
      .flatMap((call) => Object.entries(call))
      .map(([tool, choices]) => ({ tool, input: firstAccepted(choices) })),
  }));
}

describe.skipIf(!outsideData)("outside tool definitions (needs TROUPE_TEST_DATA, a folder with data/calls/)", () => {
  it.each(PROVIDERS)("all render for %s, and their calls arrive and go back intact", async (provider) => {
    let respond = (_: Seen) => ({});
    const { ask, server, model } = await standInWith(provider, { respond: (seen) => respond(seen) });
    const all = cases();
    expect(all).toHaveLength(200);

    for (const { id, tools, calls } of all) {
      const names = tools.map(({ name }) => name);
      const asSent = (seen: Seen) => calls.map(({ tool, input }) => ({ tool: seen.tools[names.indexOf(tool)], input }));
      respond = (seen) => ({ calls: asSent(seen) });

      const { parts, stop } = replyOf(await ask({ tools }));
      expect([stop, calls.length > 1], id).toEqual(["complete", true]);
      expect(
        callsOf(parts).map(({ tool, input }) => ({ tool, input })),
        id,
      ).toEqual(calls);

      const messages = [user("Hello"), assistant(model, ...parts), results(...calls.map(() => "ok"))];
      replyOf(await ask({ tools, messages }));

      const seen = server.requests.at(-1) ?? expect.unreachable();
      expect(seen.messages[1], id).toMatchObject({ calls: asSent(seen) });
      for (const { input } of tools) expect(seen.raw.body, id).toContain(JSON.stringify(input.properties));
    }
  });
});
