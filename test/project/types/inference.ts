// Compiled by `npm run typecheck`, and never run. A line under @ts-expect-error fails the check if it compiles.
import { expectTypeOf } from "vitest";
import {
  defineAgent,
  defineTool,
  defineWorkflow,
  type Later,
  type Ref,
  type Troupe,
  z,
} from "../../../services/system/index.ts";

declare const troupe: Troupe;
declare function inRun<Value>(reference: Later<Value>): Value;

const find = defineTool({
  name: "find",
  description: "Find",
  input: z.object({ id: z.string(), speed: z.enum(["slow", "fast"]).optional() }),
  run: async ({ id }) => ({ id, cents: 900, at: new Date(), lines: [{ sku: "a" }], note: "" as string | undefined }),
});

const pay = defineTool({ name: "pay", description: "Pay", input: z.object({ cents: z.int() }), run() {} });
const writer = defineAgent({ name: "writer", instructions: "Write." });
const judge = defineAgent({ name: "judge", instructions: "Judge.", output: z.object({ score: z.number() }) });

const inner = defineWorkflow({
  name: "inner",
  input: z.object({ order: z.string(), tries: z.int().default(1), note: z.string().optional() }),
  steps(flow, input) {
    expectTypeOf(inRun(input)).toEqualTypeOf<{ order: string; tries: number; note: string | null }>();

    const order = flow.tool("order", find, { id: input.order, speed: "fast" });
    return { cents: order.cents, fixed: true };
  },
});

const outer = defineWorkflow({
  name: "outer",
  steps(flow, input) {
    const order = flow.tool("order", find, { id: input.anything });

    expectTypeOf(order.cents).toEqualTypeOf<Ref<number>>();
    expectTypeOf(inRun(order.at)).toEqualTypeOf<string>();
    expectTypeOf(inRun(order.lines.first.sku)).toEqualTypeOf<string>();
    expectTypeOf(inRun(flow.tool("a", pay, { cents: order.lines.size }))).toEqualTypeOf<null>();
    expectTypeOf(inRun(flow.agent("b", writer, `About ${order.id}`))).toEqualTypeOf<string>();
    expectTypeOf(inRun(flow.agent("c", judge, order.id).score)).toEqualTypeOf<number>();
    expectTypeOf(inRun(flow.workflow("d", inner, { order: order.id }).cents)).toEqualTypeOf<number>();
    expectTypeOf(inRun(flow.approval("e", "Pay?", { with: { cents: order.cents } }).cents)).toEqualTypeOf<number>();
    expectTypeOf(inRun(flow.debate("f", "Why?", { members: [writer, "x"] }).approved)).toEqualTypeOf<boolean>();
    expectTypeOf(flow.tool("g", "shell", { command: order.id })).toBeAny();

    const each = flow.tool("each", find, (line) => ({ id: line.sku, speed: "slow" }), { for_each: order.lines });
    expectTypeOf(inRun(each.first.cents)).toEqualTypeOf<number>();

    const some = flow.agent("some", writer, (item, index) => `${expectTypeOf(inRun(item)).toBeNumber()} ${index}`, {
      for_each: [1, order.cents],
      if: (item) => `${expectTypeOf(inRun(item)).toBeNumber()} > 1`,
    });
    expectTypeOf(inRun(some)).toEqualTypeOf<(string | null)[] | null>();

    const maybe = flow.tool("maybe", find, { id: "1" }, { optional: true, retry: 3, needs: [order, "a"] });
    expectTypeOf(inRun(maybe.cents)).toEqualTypeOf<number | null>();

    flow.tool("h", pay, { cents: flow.expr<number>(`${maybe.cents} | default: 0`) });

    // @ts-expect-error it may be null
    flow.tool("x", pay, { cents: maybe.cents });
    // @ts-expect-error it may be absent
    flow.tool("x", find, { id: order.note });
    // @ts-expect-error a reference of the wrong type
    flow.tool("x", pay, { cents: order.id });
    // @ts-expect-error a literal of the wrong type
    flow.tool("x", pay, { cents: "9" });
    // @ts-expect-error a missing argument
    flow.tool("x", pay, {});
    // @ts-expect-error an unknown argument
    flow.tool("x", pay, { cents: 1, cent: 1 });
    // @ts-expect-error arguments are written out
    flow.tool("x", pay, order);
    // @ts-expect-error an item of the wrong type
    flow.tool("x", pay, (line) => ({ cents: line.sku }), { for_each: order.lines });
    // @ts-expect-error not a list
    flow.sleep("x", "1s", { for_each: order.cents });
    // @ts-expect-error a misspelt option
    flow.tool("x", pay, { cents: 1 }, { optional: true, retries: 3 });
    // @ts-expect-error an option of another kind of step
    flow.sleep("x", "1s", { retry: 3 });
    // @ts-expect-error a nested workflow's input
    flow.workflow("x", inner, { order: order.cents });
    // @ts-expect-error a tool is not an agent
    flow.agent("x", pay, "Go");
    // @ts-expect-error an unknown field
    order.cent;
    // @ts-expect-error arithmetic
    order.cents * 2;
    // @ts-expect-error a list's methods
    order.lines.map(String);
  },
});

troupe.start({ workflow: inner, input: { order: "9" }, id: "r1" });
troupe.start({ workflow: outer });
troupe.start({ workflow: "any", input: 1 });

// @ts-expect-error the wrong type
troupe.start({ workflow: inner, input: { order: 9 } });
// @ts-expect-error an unknown field
troupe.start({ workflow: inner, input: { order: "9", trys: 2 } });
// @ts-expect-error no input
troupe.start({ workflow: inner });

defineTool({
  name: "bank",
  description: "Ask the bank",
  input: z.object({}),
  secrets: ["BANK_KEY"],
  run(_input, { secrets }) {
    expectTypeOf(secrets.BANK_KEY).toEqualTypeOf<string>();
    // @ts-expect-error It was not declared.
    return secrets.OTHER_KEY;
  },
});
