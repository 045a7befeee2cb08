import { describe, expect, it, vi } from "vitest";
import { defineAgent, defineTool, z } from "../../services/system/index.ts";
import { folder } from "../support/folder.ts";
import { inTurn, type Respond } from "../support/scripted-model.ts";
import { heldTool, open, tool, typesIn } from "../support/troupe.ts";

const add = defineTool({
  name: "add",
  description: "Adds two numbers",
  readOnly: true,
  input: z.object({ a: z.number(), b: z.number() }),
  run: ({ a, b }) => a + b,
});

async function begin(model: Respond, options = {}, tools = [add]) {
  const agent = defineAgent({ name: "a", instructions: "Be exact.", tools: tools.map(({ name }) => name), ...options });
  const system = await open(folder(), { model, plugins: [agent, ...tools, tool("ungranted")] });
  const run = await system.troupe.start({ agent: "a", task: "Add." });

  return { ...system, run, told: () => system.requests.at(-1)?.messages.at(-1) };
}

async function finish(...given: Parameters<typeof begin>) {
  const system = await begin(...given);
  return { ...system, summary: await system.clock.until(system.run.result()) };
}

it("calls tools until the model answers, and records each thing once", async () => {
  const { summary, run, requests } = await finish(inTurn({ calls: [["add", { a: 1, b: 2 }]] }, "Three."));

  expect(summary).toMatchObject({ status: "completed", output: "Three." });
  expect(requests[0]).toMatchObject({
    instructions: "Be exact.",
    tools: [{ name: "add", input: { required: ["a", "b"] } }],
  });
  expect(await typesIn(run)).toEqual([
    "agent.started",
    "agent.message.received",
    "agent.turn.started",
    "agent.replied",
    "agent.tool.requested",
    "agent.tool.completed",
    "agent.turn.started",
    "agent.replied",
    "agent.message.processed",
    "agent.completed",
  ]);
});

it("runs parallel calls side by side, and answers them in the order that they were made", async () => {
  const slow = heldTool("slow");
  const { run, told } = await begin(inTurn({ calls: [["slow"], ["slow"]] }, "Done."), {}, [slow.definition]);

  (await slow.call(1)).finish("second");
  (await slow.call(0)).finish("first");
  await run.result();

  expect(told()).toMatchObject({ results: [{ output: "first" }, { output: "second" }] });
});

it.each([
  [
    "bad arguments",
    { calls: [["add", { a: "one" }]] },
    'Bad arguments for add: "a": expected number, received string. "b" is missing.',
  ],
  ["an unknown tool", { calls: [["ad"]] }, 'There is no tool "ad". Did you mean "add"?'],
  ["a tool that it was not given", { calls: [["ungranted"]] }, 'There is no tool "ungranted". Choose from: add.'],
  [
    "broken JSON",
    { parts: [{ type: "call", tool: "add", input: {}, malformed: '{"a":' }] },
    "The arguments were not a JSON object. Call it again.",
  ],
])("gives %s back to the model as an error", async (_name, reply, output) => {
  const { summary, told } = await finish(inTurn(reply as never, "Sorry."));

  expect(summary.status).toBe("completed");
  expect(told()).toEqual({ role: "tool", results: [{ output, failed: true }] });
});

it.each([
  ["throws something that is not an error", () => Promise.reject({ status: 500 }), /\{"status":500\}/],
  ["returns what is not JSON", () => 1n, /The call ran, but its result is not JSON/],
  ["throws null", () => Promise.reject(null), /^The tool threw null, which is not an Error/],
  ["returns a Response", () => new Response("Hi"), /The call ran, but its result is not JSON: .* type Response/],
  ["returns a Map", () => new Map([[1, 2]]), /is not JSON: .* type Map/],
  ["returns a Set in a list", () => [new Set([1])], /is not JSON: .* type Set/],
  ["returns NaN in a field", () => ({ total: Number.NaN }), /is not JSON: it holds NaN/],
  ["returns too much", () => "x".repeat(5 * 2 ** 20), /The call ran, but its result is over the limit of 4 MiB/],
])("fails that call alone when a tool %s", async (_name, run, message) => {
  const { summary, told } = await finish(inTurn({ calls: [["odd"]] }, "Oh."), {}, [tool("odd", { run })]);

  expect(summary.status).toBe("completed");
  expect(told()).toMatchObject({ results: [{ output: expect.stringMatching(message), failed: true }] });
});

it("takes a date, an instance's fields and an empty object as JSON", async () => {
  const order = new (class {
    id = 7;
  })();
  const run = () => ({ at: new Date(0), order, rest: {} });
  const { told } = await finish(inTurn({ calls: [["odd"]] }, "Oh."), {}, [tool("odd", { run })]);

  expect(told().results[0].output).toEqual({ at: "1970-01-01T00:00:00.000Z", order: { id: 7 }, rest: {} });
});

it.each([
  [true, { status: "failed", error: expect.stringContaining("past its timeout") }],
  [false, { waiting: [{ kind: "unknown" }] }],
])("cuts an endless loop in a tool with a timeout of its own (read-only: %s)", async (readOnly, summary) => {
  const run = async () => {
    for (;;);
  };
  const { troupe } = await open(folder(), { plugins: [tool("spin", { readOnly, timeout: "50ms", run })] });

  expect(await (await troupe.start({ tool: "spin", input: {} })).result()).toMatchObject(summary);
});

it("keeps its history as it was when a tool changes its arguments", async () => {
  const meddler = tool("meddler", { run: ({ list }) => (list as number[]).push(2) });
  const { requests } = await finish(inTurn({ calls: [["meddler", { list: [1] }]] }, "Done."), {}, [meddler]);

  expect(requests[1].messages[1]).toMatchObject({ parts: [{ input: { list: [1] } }] });
});

it("runs nothing from a reply that was cut, and tells the model so", async () => {
  const write = vi.fn();
  const cut = { text: "Writing", calls: [["write", { content: "half" }]], stop: "truncated" };
  const { requests } = await finish(inTurn(cut as never, "Shorter."), {}, [tool("write", { run: write })]);

  expect(write).not.toHaveBeenCalled();
  expect(requests[1].messages.slice(1)).toEqual([
    { role: "assistant", model: "script/test", parts: [{ type: "text", text: "Writing" }] },
    { role: "user", text: expect.stringContaining("cut off at the output limit") },
  ]);
});

it("fails on a refusal", async () => {
  expect((await finish(inTurn({ stop: "refused" }))).summary).toMatchObject({ status: "failed", errorCode: "refusal" });
});

describe("limits", () => {
  const forever = () => ({ calls: [["add", { a: 1, b: 1 }]] }) as never;

  it("block the turn after the last, and let an answer in the last one count", async () => {
    const looping = await finish(forever, { limits: { turns: 3 } });
    expect(looping.summary.error).toBe("The a agent reached its limit of 3 turns. Raise limits.turns.");
    expect(looping.requests).toHaveLength(3);

    expect((await finish(inTurn(forever(), "Two."), { limits: { turns: 2 } })).summary.status).toBe("completed");
  });

  it("keep the result of a call that outlasts the time, and start nothing after it", async () => {
    const slow = heldTool("slow");
    const { run, clock, requests } = await begin(() => ({ calls: [["slow"]] }), { limits: { time: "10s" } }, [
      slow.definition,
    ]);

    const call = await slow.call();
    await clock.advance(11_000);
    call.finish("late");

    expect((await run.result()).error).toMatch(/time limit of 10s/);
    expect(await typesIn(run)).toContain("agent.tool.completed");
    expect(requests).toHaveLength(1);
  });

  it("do not count the time spent waiting for a person", async () => {
    const { run, clock } = await finish(inTurn({ calls: [["pay"]] }, "Paid."), { limits: { time: "10s" } }, [
      tool("pay", { approval: true }),
    ]);

    await clock.advance(60_000, 2);
    await run.approve();

    expect((await run.result()).status).toBe("completed");
  });
});

describe("structured output", () => {
  const output = z.object({ sum: z.int() });

  it("is asked for again with the error, and returned as a value", async () => {
    const { summary, requests } = await finish(inTurn({ json: { sum: "three" } }, 'Here:\n```json\n{"sum": 3}\n```'), {
      output,
    });

    expect(summary.output).toEqual({ sum: 3 });
    expect(requests[0]).toMatchObject({
      output: { required: ["sum"] },
      instructions: expect.stringContaining('"sum"'),
    });
    expect(requests[1].messages.at(-1)).toMatchObject({
      text: expect.stringContaining('"sum": expected number, received string'),
    });
  });

  it("is given up after three tries", async () => {
    const { summary, requests } = await finish(() => "Three, I think.", { output });

    expect(summary).toMatchObject({ status: "failed", errorCode: "unreadable" });
    expect(requests).toHaveLength(3);
  });
});

it("writes a log that grows with what is new, and not with the conversation", async () => {
  async function bytesFor(turns: number) {
    const model: Respond = ({ messages }) =>
      messages.length < turns * 2 ? { calls: [["page", { n: messages.length }]] } : "Done.";
    const { run, log } = await begin(model, { limits: { turns: 1000 } }, [
      tool("page", { readOnly: true, run: () => "x".repeat(1000) }),
    ]);

    expect((await run.result()).status).toBe("completed");
    return JSON.stringify(await log.readAll("")).length;
  }

  expect((await bytesFor(200)) / (await bytesFor(20))).toBeLessThan(11);
});
