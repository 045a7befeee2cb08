// A user's program. It is compiled against the installed package, and then run.
import assert from "node:assert/strict";
import { createTroupe, defineAgent, defineTool, type RunSummary, z } from "troupe";
import { createClient } from "troupe/client";
import { createTestTroupe, inTurn, scriptedModel } from "troupe/testing";

const double = defineTool({
  name: "double",
  description: "Double a number",
  input: z.object({ n: z.number() }),
  run: ({ n }) => n * 2,
});

const troupe = await createTroupe({ plugins: [double] });
const { output }: RunSummary = await (await troupe.start({ tool: "double", input: { n: 21 } })).result();
assert.equal(output, 42);
await troupe.close();

const greeter = defineAgent({ name: "greeter", instructions: "Greet." });
const rehearsal = await createTestTroupe({ plugins: [greeter], model: scriptedModel(inTurn("Hello.")) });
const costs: (number | null)[] = [];

for await (const event of (await rehearsal.start({ agent: "greeter", task: "Hi" })).events()) {
  if (event.type === "agent.replied") costs.push(event.data.cost);
}
assert.equal(costs.length, 1);
await rehearsal.close();

export function mistakes(): void {
  // @ts-expect-error: the input's type comes from its schema.
  defineTool({ name: "t", description: "", input: z.object({ n: z.number() }), run: ({ n }) => n.length });
  // @ts-expect-error: an agent needs a task.
  void troupe.start({ agent: "greeter" });
  // @ts-expect-error: the same.
  void createClient({ url: "", token: "" }).start({ agent: "greeter" });
}
