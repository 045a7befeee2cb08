import type { Call } from "../../commands/letter.ts";
import type { ModelRequest } from "../../commands/model.ts";
import { formatDuration } from "../../events/duration.ts";
import type { Bus } from "../../infra/bus/port.ts";
import type { Cancel, Clock } from "../../infra/clock/port.ts";
import type { Generation, ModelClient } from "../../infra/models/port.ts";
import { type Delta, deltasOf } from "./deltas.ts";

/** A local model can take minutes to load, and a reasoning one to say anything. */
const LONGEST_SILENCE = 10 * 60_000;

/** Makes one request, publishes its text as it comes, and hangs up if it goes silent. */
export async function streamReply(
  client: ModelClient,
  { input, stream, effect, attempt }: Call<ModelRequest>,
  signal: AbortSignal,
  { bus, clock }: { bus: Bus; clock: Clock },
): Promise<Generation> {
  const offsets = { text: 0, thinking: 0 };
  const stall = new AbortController();

  const awaitProgress = (): Cancel => clock.after(LONGEST_SILENCE, () => stall.abort());
  let stopWaiting = awaitProgress();

  const generation = await client.generate(input, {
    signal: AbortSignal.any([signal, stall.signal]),
    onProgress() {
      stopWaiting();
      stopWaiting = awaitProgress();
    },
    onDelta({ type, text }) {
      const delta: Delta = { stream, effect, attempt, type, offset: offsets[type], text };
      offsets[type] += text.length;
      bus.publish(deltasOf(stream), delta);
    },
  });
  stopWaiting();

  if (generation.ok || !stall.signal.aborted) return generation;
  return { ok: false, error: { code: "connection", message: `Nothing came for ${formatDuration(LONGEST_SILENCE)}.` } };
}
