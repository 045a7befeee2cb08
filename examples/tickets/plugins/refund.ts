import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import { defineTool, z } from "troupe";

export default defineTool({
  name: "refund",
  description: "Pay a refund",
  input: z.object({ order: z.string(), cents: z.int().positive() }),
  approval: { expires: "72h" },

  // A file stands in for the bank. Give a real one `key` as its idempotency key.
  async run(input, { key, dir }) {
    await appendFile(join(dir, "refunds.jsonl"), `${JSON.stringify({ key, ...input })}\n`);
    return "Paid.";
  },
});
