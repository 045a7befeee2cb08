import { Ajv } from "ajv";
import { describe, expect, it } from "vitest";
import type { ModelRequest } from "../../commands/model.ts";
import type { JsonObject } from "../../events/json.ts";
import type { Part } from "../../events/model.ts";
import type { Answer } from "../support/model-server/index.ts";
import { assistant, PROVIDERS, replyOf, standIn, tool, user } from "./harness.ts";

const CITY = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };
const TREE = { type: "object", properties: { left: { $ref: "#" } } };
const ASKED = { toolsAsJson: true, tools: [tool("weather", CITY)] };
const OSLO = { tool: "weather", input: { city: "Oslo" } };
const CALL: Part = { type: "call", ...OSLO };
const CALLING = JSON.stringify({ calls: [OSLO], answer: null });

async function answered(answer: Answer, request: Partial<ModelRequest> = {}) {
  const { ask, deltas, server } = await standIn("openai", answer);
  const reply = replyOf(await ask({ ...ASKED, ...request }));
  const seen = server.requests[0] ?? expect.unreachable();

  return { ...reply, deltas, seen, admits: new Ajv().compile(seen.schema ?? {}) };
}

describe.each(PROVIDERS)("tools as JSON, through %s,", (provider) => {
  it("are described and not offered, and come back as ordinary calls", async () => {
    const text = JSON.stringify({ calls: [OSLO, OSLO], answer: "Let me look." });
    const { ask, server, deltas } = await standIn(provider, { thinking: "Hm.", text });
    const { parts, stop } = replyOf(await ask(ASKED));

    expect(server.requests[0]).toMatchObject({ tools: [], schema: { required: ["calls", "answer"] } });
    expect(server.requests[0]?.instructions).toMatch(/^Be brief\..*"weather".*"city"/s);
    expect(stop).toBe("complete");
    expect(parts).toMatchObject([{ type: "thinking" }, { type: "text", text: "Let me look." }, CALL, CALL]);
    expect(deltas).toEqual([
      { type: "thinking", text: "Hm." },
      { type: "text", text: "Let me look." },
    ]);
  });

  it("leave earlier calls and results as plain messages, even when none is on offer", async () => {
    const { ask, server } = await standIn(provider);
    const outcomes = [{ output: "No such city", failed: true }];
    const messages = [user("Hi"), assistant("", CALL), { role: "tool" as const, results: outcomes }, user("So?")];

    replyOf(await ask({ ...ASKED, messages }));
    replyOf(await ask({ ...ASKED, messages, tools: [] }));

    for (const request of server.requests) {
      expect(request.messages).toEqual([
        { role: "user", text: "Hi" },
        { role: "assistant", text: CALLING, calls: [] },
        { role: "user", text: "Result of call 1, to weather:\nError: No such city\n\nSo?" },
      ]);
    }
  });

  it("are legal with schemas that cannot be reduced", async () => {
    const { ask, server } = await standIn(provider);
    replyOf(await ask({ ...ASKED, tools: [tool("plant", TREE)], output: TREE }));

    // Anthropic enforces no schema that has an open object.
    expect(server.requests[0]?.schema === undefined).toBe(provider === "anthropic");
  });
});

describe("the schema for tools as JSON", () => {
  it("admits calls of the tools with their own inputs, or an answer", async () => {
    const { admits } = await answered({}, { tools: [...ASKED.tools, tool("plant", TREE)] });
    const calling = (tool: string, input: JsonObject) => admits({ calls: [{ tool, input }], answer: null });

    expect(calling("weather", { city: "Oslo" })).toBe(true);
    expect(calling("plant", { left: { left: {} } })).toBe(true);
    expect(calling("weather", { town: "Oslo" })).toBe(false);
    expect(calling("other", {})).toBe(false);
    expect(admits({ calls: [], answer: "Rain." })).toBe(true);
  });

  it.each<[JsonObject, unknown]>([
    [CITY, { city: "Oslo" }],
    [TREE, { left: {} }],
    [{ type: "string" }, "Oslo"],
    [{}, [1]],
  ])("holds the answer to the output %j, and gives it back as JSON", async (output, answer) => {
    const { admits, parts, seen } = await answered({ text: JSON.stringify({ calls: [], answer }) }, { output });

    expect(admits({ calls: [], answer })).toBe(true);
    expect(admits({ calls: [], answer: 7 })).toBe(output.type === undefined);
    expect(seen.instructions).toContain(JSON.stringify(output));
    expect(parts).toEqual([{ type: "text", text: JSON.stringify(answer) }]);
  });

  it("is only the output's when there are no tools", async () => {
    const { seen, deltas } = await answered({ text: '{"city": "Oslo"}' }, { tools: [], output: CITY });

    expect(seen).toMatchObject({ instructions: "Be brief.", schema: CITY });
    expect(deltas).toHaveLength(2);
  });
});

describe("a reply with tools as JSON", () => {
  it.each(["truncated", "refused"] as const)("gives no call when %s, though it looks whole", async (stop) => {
    expect(await answered({ text: CALLING, stop })).toMatchObject({ stop, parts: [], deltas: [] });
  });

  it.each([
    CALLING.slice(0, -1),
    '{"cal',
    `Sure: ${CALLING}`,
    CALLING + CALLING,
    JSON.stringify(OSLO),
    '{"calls":[{"tool":"weather","arguments":{"city":"Oslo"}}]}',
    '{"calls":"weather"}',
  ])("is neither a call nor an answer if it is %s", async (text) => {
    expect(await answered({ text })).toMatchObject({ stop: "truncated", parts: [], deltas: [] });
  });

  it.each<[string, Part]>([
    [`\`\`\`json\n${CALLING}\n\`\`\``, CALL],
    ['{"calls":[{"tool":"weather","input":[1]}]}', { ...CALL, input: {}, malformed: "[1]" }],
    ['{"answer":"Rain."}', { type: "text", text: "Rain." }],
    ["Rain.", { type: "text", text: "Rain." }],
  ])("is read from %j, as a server that ignores the schema may send", async (text, part) => {
    expect(await answered({ text })).toMatchObject({ stop: "complete", parts: [part] });
  });

  it("calls an awkwardly named tool by its real name", async () => {
    const tools = [tool("fs.read")];
    const [alias] = (await answered({}, { tools })).seen.instructions.match(/fs_read_\w+/) ?? [];
    const { parts } = await answered({ text: JSON.stringify({ calls: [{ tool: alias }] }) }, { tools });

    expect(parts).toEqual([{ type: "call", tool: "fs.read", input: {} }]);
  });
});
