// Streams of events, each held to the limit of one message. The SDK would read any amount.
import { setImmediate as nextTurn } from "node:timers/promises";
import { MOST_MESSAGE } from "./link.ts";

const END_OF_EVENT = /\n\r?\n|\r\r/;

export type Body = AsyncIterable<Uint8Array>;

/**
 * A stream of events, cut off at one that is too large. The SDK reconnects whenever a stream ends, even for a call
 * that is over, so it is shown the end only if `shouldResume`, which is asked once it has read all the rest.
 */
export function eventsOf(body: Body, shouldResume: (isTooLarge: boolean) => boolean): ReadableStream<Uint8Array> {
  const chunks = boundedEvents(body);

  return new ReadableStream({
    async pull(stream) {
      const next = await chunks.next().catch(() => ({ done: true, value: false }) as const);
      if (!next.done) return stream.enqueue(next.value);

      await nextTurn();
      if (shouldResume(next.value)) return stream.close();
      return new Promise(() => {});
    },
  });
}

/** Returns whether it stopped at an event that was too large. */
async function* boundedEvents(body: Body): AsyncGenerator<Uint8Array, boolean> {
  let length = 0;
  let seam = "";

  for await (const chunk of body) {
    const text = seam + Buffer.from(chunk).toString("latin1");
    seam = text.slice(-2);
    length = END_OF_EVENT.test(text) ? 0 : length + chunk.length;

    if (length > MOST_MESSAGE) return true;
    yield chunk;
  }

  return false;
}
