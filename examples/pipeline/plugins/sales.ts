import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { defineTool, z } from "troupe";

const Sale = z.object({ product: z.string(), cents: z.int() });
const ROW = /^\w+,\d+$/;

// data/ stands in for a server, which turns away each process's first request for the west, to show a retry.
const busy = new Set(["west"]);

export default [
  defineTool({
    name: "download",
    description: "Fetch a region's sales as CSV",
    input: z.object({ region: z.string().regex(/^\w+$/) }),
    readOnly: true,
    run({ region }, { dir }) {
      if (busy.delete(region)) throw new Error("The server is busy.");
      return readFile(join(dir, "data", `${region}.csv`), "utf8");
    },
  }),

  defineTool({
    name: "clean",
    description: "Part the sales in a CSV text from the rows that cannot be read",
    input: z.object({ csv: z.string() }),
    readOnly: true,
    run({ csv }) {
      const [_header, ...rows] = csv.trim().split(/\r?\n/);
      const fields = rows.filter((row) => ROW.test(row)).map((row) => row.split(","));

      return {
        sales: fields.map(([product, cents]) => ({ product, cents: Number(cents) })),
        rejected: rows.filter((row) => !ROW.test(row)),
      };
    },
  }),

  defineTool({
    name: "add_up",
    description: "Total the cents for each product",
    input: z.object({ batches: z.array(z.array(Sale)) }),
    readOnly: true,
    run({ batches }) {
      const totals = new Map<string, number>();
      for (const { product, cents } of batches.flat()) totals.set(product, (totals.get(product) ?? 0) + cents);
      return Object.fromEntries(totals);
    },
  }),

  defineTool({
    name: "save",
    description: "Write a value to a JSON file in out/",
    input: z.object({ name: z.string().regex(/^[\w-]+\.json$/), value: z.json() }),
    // Writing the same file twice does no harm, so another host may take the call over.
    repeat: "safe",
    async run({ name, value }, { dir }) {
      await mkdir(join(dir, "out"), { recursive: true });
      await writeFile(join(dir, "out", name), `${JSON.stringify(value, null, 2)}\n`);
      return `out/${name}`;
    },
  }),
];
