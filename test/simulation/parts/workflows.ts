import assert from "node:assert/strict";
import { call, type Part, workflow } from "./part.ts";

const ITEMS = ["x", "y"];

/** Safe and unsafe calls side by side in one actor. */
export const order: Part = {
  name: "order",
  weight: 10,
  files: {
    "workflows/order.yaml": {
      steps: {
        a: call("look", "order a"),
        b: call("pay", "order b", "a"),
        c: call("ship", "order c", "a"),
        d: call("refund", "order d"),
        e: { ...call("flaky", "order e", "b"), retry: { times: 1, wait: "200ms" } },
        f: call("look", "order f", "c", "d", "e"),
      },
    },
  },
  play: (client) => client.run(workflow("order")),
};

export const batch: Part = {
  name: "batch",
  weight: 4,
  files: {
    "workflows/item.yaml": { steps: { pay: call("pay", "batch {{ input.item }}") }, output: "{{ steps.pay.output }}" },
    "workflows/batch.yaml": {
      steps: {
        nap: { sleep: "1500ms" },
        poll: { ...call("flaky", "batch poll"), retry: 2 },
        ask: { approval: "Go on?" },
        each: { workflow: "item", needs: ["nap", "poll", "ask"], for_each: ITEMS, with: { item: "{{ item }}" } },
      },
      output: "{{ steps.each.output }}",
    },
  },
  play: (client) => client.run(workflow("batch")),

  /** No item is paid before its approval, and the outputs of a fan keep the order of its items. */
  check({ world: { journal, executions } }) {
    const labels = ITEMS.map((item) => `batch ${item}`);
    const [approval] = journal.events("approval.granted", "batch");

    for (const { after } of executions.filter(({ label }) => labels.includes(label))) {
      assert(approval && approval.index < after, "an item was paid before its approval");
    }
    for (const { data } of journal.events("workflow.completed", "batch")) assert.deepEqual(data.output, labels);
  },
};
