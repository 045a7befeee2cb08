import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { defineTool, z } from "troupe";

// A file stands in for the bank.
const LEDGER = new URL("../refunds.jsonl", import.meta.url);

interface Entry {
  key: string;
  order: string;
  cents: number;
}

function entries(): Entry[] {
  const lines = existsSync(LEDGER) ? readFileSync(LEDGER, "utf8").trim().split("\n") : [];
  return lines.map((line) => JSON.parse(line));
}

function record(entry: Entry): Entry {
  appendFileSync(LEDGER, `${JSON.stringify(entry)}\n`);
  return entry;
}

// #region tools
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
    run: (input, { key }) => record({ key, ...input }),

    // After a crash in mid-call, this says whether the money went, so that it is never paid twice.
    check: (_input, { key }) => entries().find((entry) => entry.key === key),
    undo: (_input, { order, cents }, { key }) => record({ key, order, cents: -cents }),
  }),
];
// #endregion
