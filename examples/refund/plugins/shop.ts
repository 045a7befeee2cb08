import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { defineTool, z } from "troupe";

// A file stands in for the bank.
const LEDGER = new URL("../refunds.jsonl", import.meta.url);

function refunds(): { key: string; order: string; cents: number }[] {
  const lines = existsSync(LEDGER) ? readFileSync(LEDGER, "utf8").trim().split("\n") : [];
  return lines.map((line) => JSON.parse(line));
}

export default [
  defineTool({
    name: "find_order",
    description: "Look up an order",
    input: z.object({ id: z.string() }),
    readOnly: true,
    run: ({ id }) => ({ id, customer: "the customer", cents: 900 }),
  }),

  defineTool({
    name: "refund",
    description: "Pay a refund",
    input: z.object({ order: z.string(), cents: z.int().positive() }),
    approval: true,
    run(input, { key }) {
      const refund = { key, ...input };
      appendFileSync(LEDGER, `${JSON.stringify(refund)}\n`);
      return refund;
    },
    check: (_input, { key }) => refunds().find((refund) => refund.key === key),
  }),
];
