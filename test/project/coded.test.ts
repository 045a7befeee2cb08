import { describe, expect, it } from "vitest";
import { defineAgent, defineTool, defineWorkflow, type Flow, z } from "../../services/system/index.ts";
import { folder, project } from "../support/folder.ts";
import { taskOf } from "../support/scripted-model.ts";
import { open, seen, tool } from "../support/troupe.ts";

const find = defineTool({
  name: "find",
  description: "Find an order",
  input: z.object({ id: z.string() }),
  run: ({ id }) => ({ id, cents: 900, "gift note": "Hi", lines: [{ sku: "a" }, { sku: "b" }] }),
});
const echo = tool("echo", { run: ({ value }) => value });
const writer = defineAgent({ name: "writer", instructions: "Write." });

const TWIN = `
description: Refunds
input: { order: string, to: "string[]" }
schedule: { cron: "0 9 * * *", timezone: Europe/Paris, input: { order: "1", to: [] } }
concurrency: 8
on_failure: continue
steps:
  order: { tool: find, with: { id: "{{ input.order }}" }, retry: { times: 2, wait: 5s }, timeout: 1m, diagnose: true }
  draft: { agent: writer, needs: order, task: "About {{ steps.order.output }}", retry: 3, optional: true }
  check:
    approval: "Send {{ steps.draft.output }}?"
    needs: [order, draft]
    if: steps.order.output.cents > 500
    with: { cents: "{{ steps.order.output.cents }}" }
    role: finance
  pause: { sleep: 10m, needs: check }
  mails: { tool: echo, needs: pause, for_each: "{{ input.to }}", if: index < 2, with: { value: "{{ item }}" } }
  inner: { workflow: inner, with: { n: 1 } }
  vote:
    debate: Which?
    members: [writer, { agent: writer, name: second, model: script/other }]
    options: "{{ input.to }}"
    rounds: 3
    quorum: 2
output: { text: "{{ steps.draft.output }}" }
`;

it("records the same definition as its twin in YAML", async () => {
  const inner = defineWorkflow({
    name: "inner",
    input: { n: "number" },
    steps: (flow) => void flow.sleep("nap", "1s"),
  });

  const refund = defineWorkflow({
    name: "refund",
    description: "Refunds",
    input: z.object({ order: z.string(), to: z.array(z.string()) }),
    schedule: { cron: "0 9 * * *", timezone: "Europe/Paris", input: { order: "1", to: [] } },
    concurrency: 8,
    on_failure: "continue",
    steps(flow, input) {
      const order = flow.tool(
        "order",
        find,
        { id: input.order },
        { retry: { times: 2, wait: "5s" }, timeout: "1m", diagnose: true },
      );
      const draft = flow.agent("draft", writer, `About ${order}`, { retry: 3, optional: true });
      const check = flow.approval("check", `Send ${draft}?`, {
        if: `${order.cents} > 500`,
        with: { cents: order.cents },
        role: "finance",
      });
      const pause = flow.sleep("pause", "10m", { needs: check });

      flow.tool("mails", echo, (value) => ({ value }), {
        needs: [pause],
        for_each: input.to,
        if: (_, index) => `${index} < 2`,
      });
      flow.workflow("inner", inner, { n: 1 });
      flow.debate("vote", "Which?", {
        members: ["writer", { agent: writer, name: "second", model: "script/other" }],
        options: input.to,
        rounds: 3,
        quorum: 2,
      });
      return { text: draft };
    },
  });

  async function recorded(files: object, plugins: Parameters<typeof open>[1]["plugins"]) {
    const { troupe } = await open(project({ "troupe.yaml": "roles: { finance: ana }", ...files }), { plugins });
    const run = await troupe.start({ workflow: "refund", input: { order: "9", to: ["a"] } });
    return (await seen(run, "workflow.started")).data.definition;
  }

  const fromFile = await recorded({ "workflows/refund.yaml": TWIN }, [find, echo, writer, inner]);

  expect(fromFile.steps).toHaveLength(7);
  expect(await recorded({}, [refund])).toEqual(fromFile);
});

it("gives each reference its value in a run", async () => {
  const workflow = defineWorkflow({
    name: "w",
    input: z.object({ order: z.string(), extra: z.int().default(5) }),
    steps(flow, input) {
      const order = flow.tool("1.find", find, { id: input.order });

      return {
        number: order.cents,
        text: `${order.cents}`,
        braced: `{${order.id}}`,
        parts: [order["gift note"], order.lines[1].sku, order.lines.first.sku, order.lines.size],
        sum: flow.expr(`${order.cents} | plus: ${input.extra}`),
        each: flow.agent("each", writer, (line, index) => `${index}:${line.sku}`, { for_each: order.lines }),
        skipped: flow.tool("skipped", echo, { value: 1 }, { if: `${order.cents} < 5` }),
        byHand: flow.tool("byHand", "echo", { value: '{{ steps["1.find"].output.id }}' }),
      };
    },
  });
  const { troupe } = await open(folder(), { plugins: [find, workflow, find], model: taskOf });

  expect((await (await troupe.start({ workflow, input: { order: "9" } })).result()).output).toEqual({
    number: 900,
    text: "900",
    braced: "{9}",
    parts: ["Hi", "b", "a", 2],
    sum: 905,
    each: ["0:a", "1:b"],
    skipped: null,
    byHand: "9",
  });
  await expect(troupe.start({ workflow, input: { order: 9 } })).rejects.toThrow(/does not fit/);
  await expect(troupe.start({ workflow: { ...workflow, name: "other" } })).rejects.toThrow(/Pass it to createTroupe/);
});

describe("in a plugin", () => {
  const SHOP = `import { defineTool, z } from "troupe";
export default defineTool({ name: "find", description: "Find", input: z.object({ id: z.string() }), run: () => 7 });`;

  const flowWith = (args: string, from: string) => `import { defineWorkflow } from "troupe";
import find from "./${from}";

export default defineWorkflow({
  name: "w",
  steps(flow) {
    return flow.tool("a", find, ${args});
  },
});`;

  it.each(["shop.ts", "shop.mjs", "a.js", "_shop.ts"])("may pass a tool from %s", async (file) => {
    const dir = project({ "plugins/flow.ts": flowWith('{ id: "1" }', file), [`plugins/${file}`]: SHOP });
    const { troupe } = await open(dir);

    expect(troupe.warnings).toEqual([]);
    expect((await (await troupe.start({ workflow: "w" })).result()).output).toBe(7);
  });

  it("has a flaw told at the line of its step", async () => {
    const { troupe } = await open(project({ "plugins/flow.ts": flowWith("{}", "shop.ts"), "plugins/shop.ts": SHOP }));

    expect(troupe.warnings).toEqual([
      'plugins/flow.ts:7: workflow "w": in what step "a" gives tool "find", "id" is missing.',
    ]);
  });
});

it.each([
  ["tool", tool("find"), (flow: Flow) => flow.tool("a", find, { id: "1" })],
  ["agent", defineAgent({ name: "writer", instructions: "Other." }), (flow: Flow) => flow.agent("a", writer, "Go")],
])("does not run with another %s of the same name as the one that it was passed", async (_, other, steps) => {
  const { troupe } = await open(folder(), { plugins: [defineWorkflow({ name: "w", steps }), other] });
  await expect(troupe.start({ workflow: "w" })).rejects.toThrow(/is already defined by the plugins option/);
});

describe("misuse", () => {
  const leaked = () => {
    let reference: unknown;
    defineWorkflow({ name: "other", steps: (flow) => (reference = flow.sleep("a", "1s")) });
    return reference;
  };

  it.each([
    [(flow, input) => input.big && flow.sleep("a", "1s"), "input.big is read, and given to no step"],
    [(flow, input) => flow.sleep("a", "1s", { if: input.kind === "x" }), "input.kind is read, and given to no step"],
    [(_, input) => input.n + 1, "input.n has no value until a run, so it cannot be added or compared"],
    [(_, input) => input.n > 1, "cannot be added or compared"],
    [
      (_, input) => input.list.map(String),
      'input.list.map has no value until a run, so it cannot be called. Use "for_each"',
    ],
    [(_, input) => [...input.list], "cannot be looped over or spread"],
    [(_, input) => ({ ...input }), "cannot be looped over or spread"],
    [(_, input) => JSON.stringify({ input }), "cannot be turned into JSON"],
    [(_, input) => ({ [input.key]: 1 }), "has a reference as a key"],
    [async (flow) => flow.sleep("b", await flow.sleep("a", "1s")), '"steps" must not be async'],
    [(flow) => [flow.sleep("a", "1s"), flow.sleep("a", "2s")], 'two steps are called "a"'],
    [(flow, input) => flow.tool("a", find, input), "cannot be one reference"],
    [(flow) => flow.tool("a", find, { id: new Date() }), "is not JSON"],
    [(flow) => flow.tool("a", writer, {}), 'is given the agent "writer" as its tool'],
    [(flow) => flow.sleep("a", (item) => item), 'needs "for_each"'],
    [(flow) => flow.sleep("a", () => flow.sleep("b", "1s"), { for_each: [1] }), 'step "b" is inside step "a"'],
    [(flow) => flow.sleep("a", "1s", { need: "b" }), 'unknown key "need" in "steps.a". Did you mean "needs"?'],
    [() => `${leaked()}`, "a reference from another workflow"],
  ])("is refused as the workflow is defined (%#)", (steps, message) => {
    expect(() => defineWorkflow({ name: "w", steps })).toThrow(message);
  });

  it.each([z.string().refine(Boolean), z.string().transform(Number), z.date()])(
    "includes input that a JSON Schema cannot hold (%#)",
    (field) => {
      const options = { name: "w", input: z.object({ field }), steps: (flow: Flow) => flow.sleep("a", "1s") };
      expect(() => defineWorkflow(options)).toThrow('a run keeps its "input" as a JSON Schema');
    },
  );
});
