// Checked by `npm run typecheck`, and never run.
import { createClient } from "../../../services/client/index.ts";

export async function drive(): Promise<number | null> {
  const troupe = createClient({ url: "http://127.0.0.1:4747", token: "t" });
  const run = await troupe.start({ workflow: "refund", input: { order: "9" }, maxCost: 2 });

  await troupe.send({ type: "run.cancel", to: run.id });
  await troupe.send({ type: "counter.add", to: "c", data: { by: 1 } });
  await run.resolve(undefined, { as: "done", output: 1 });

  // @ts-expect-error: a start needs its task.
  await troupe.send({ type: "agent.start", to: "a", data: { agent: "support" } });
  // @ts-expect-error: the same.
  await troupe.start({ agent: "support" });
  // @ts-expect-error: there is no such resolution.
  await run.resolve(undefined, { as: "maybe" });

  return (await run.result()).usage.cost;
}
