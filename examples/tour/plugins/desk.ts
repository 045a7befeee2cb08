import { appendFileSync } from "node:fs";
import { defineTool, z } from "troupe";

export default defineTool({
  name: "waive_fine",
  description: "Waive a member's fine",
  input: z.object({ member: z.int().positive(), cents: z.int().positive() }),
  approval: true,

  run({ member, cents }) {
    appendFileSync(new URL("../waivers.csv", import.meta.url), `${member},${cents}\n`);
    return `Member ${member} no longer owes $${(cents / 100).toFixed(2)}.`;
  },
});
