import { type Call, failed, type Outcome } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import { type Failure, messageOf } from "../../events/failure.ts";
import type { Json } from "../../events/json.ts";
import type { Bus } from "../../infra/bus/port.ts";

/** Serves an actor's calls. Whatever goes wrong is an outcome, so that a broken index holds up no run. */
export function serveCalls<Input, Value extends object>(
  bus: Bus,
  subject: string,
  answer: (call: Call<Input>, signal: AbortSignal) => Promise<Value | { error: Failure }>,
): void {
  bus.serve<Call<Input>>(subject, async (call, signal): Promise<Outcome> => {
    try {
      const value = await answer(call, signal);
      return "error" in value ? { status: "failed", error: value.error } : { status: "done", value: value as Json };
    } catch (error) {
      return failed(error instanceof Problem ? error.code : "internal", messageOf(error));
    }
  });
}
