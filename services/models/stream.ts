import type { Call } from "../../commands/letter.ts";
import type { ModelCall } from "../../commands/model.ts";
import { formatDuration } from "../../events/duration.ts";
import type { Bus } from "../../infra/bus/port.ts";
import type { Cancel, Clock } from "../../infra/clock/port.ts";
import type { Generation, ModelClient } from "../../infra/models/port.ts";
import { type Delta, deltasOf } from "./deltas.ts";

/** A local model can take minutes to load, and a reasoning one to say anything. */
export const DEADLINES = { first_token: 5 * 60_000, stall: 3 * 60_000 };

export interface StreamParts {
  bus: Bus;
  clock: Clock;
  deadlines: Partial<typeof DEADLINES>;
}

/** Makes one request, publishes its text as it comes, and hangs up if it goes silent. */
export async function streamReply(
  client: ModelClient,
  { input, stream, effect, attempt }: Call<Pick<ModelCall, "request" | "tokens">>,
  signal: AbortSignal,
  { bus, clock, deadlines }: StreamParts,
): Promise<Generation> {
  const offsets = { text: 0, thinking: 0 };
  const stall = new AbortController();

  const awaitProgress = (deadline: keyof typeof DEADLINES): Cancel => {
    const time = deadlines[deadline] ?? DEADLINES[deadline];
    const silence = deadline === "stall" ? "Its reply stalled" : "No reply began";
    return clock.after(time, () => stall.abort(`${silence} for ${formatDuration(time)}.`));
  };
  let stopWaiting = awaitProgress("first_token");
  // A plugin may write on after it has been given up.
  let isOver = false;

  const generation = await client.generate(input.request, {
    likelyTokens: input.tokens.likely,
    signal: AbortSignal.any([signal, stall.signal]),
    onProgress() {
      if (isOver) return;

      stopWaiting();
      stopWaiting = awaitProgress("stall");
    },
    onDelta({ type, text }) {
      if (isOver) return;

      const delta: Delta = { stream, effect, attempt, type, offset: offsets[type], text };
      offsets[type] += text.length;
      bus.publish(deltasOf(stream), delta);
    },
  });
  isOver = true;
  stopWaiting();

  if (generation.ok || !stall.signal.aborted) return generation;
  return { ok: false, error: { code: "timeout", message: stall.signal.reason } };
}
