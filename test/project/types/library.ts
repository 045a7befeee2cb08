// Checked by `npm run typecheck`, and never run.
import { expectTypeOf } from "vitest";
import type { Run, Troupe } from "../../../services/system/index.ts";

export async function drive(troupe: Troupe, run: Run): Promise<void> {
  for await (const event of run.events()) {
    if (event.type === "agent.replied") expectTypeOf(event.data.usage.input).toEqualTypeOf<number>();

    // @ts-expect-error: there is no such event.
    if (event.type === "agent.replyed") return;
  }

  await troupe.send({ type: "counter.add", to: "c", data: { by: 1 } });
  // @ts-expect-error: a start needs its task.
  await troupe.send({ type: "agent.start", to: "a", data: { agent: "support" } });
}
