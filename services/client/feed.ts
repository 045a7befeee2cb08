import { createParser, type EventSourceMessage } from "eventsource-parser";
import { Problem } from "../../commands/problem.ts";
import type { Envelope } from "../../events/envelope.ts";
import type { Delta } from "../models/deltas.ts";
import { type Connection, isPassing } from "./connection.ts";

/** The gateway speaks every 15 seconds. */
const SILENCE = 45_000;

export interface FeedOptions {
  /** Such as `["approval.requested", "*.failed", "delta"]`. */
  types?: string[];
  /** The `id` of an update, the position of an event, or "now". The default is the beginning. */
  after?: string;
  /** With `now`, it does not wait for more. */
  until?: "end" | "now";
  signal?: AbortSignal;
}

/** Keep an `id` to go on from there later. */
export type Update =
  | { type: "event"; id: string; event: Envelope }
  /** One whose `offset` is 0 starts its text again. */
  | { type: "delta"; id: string; delta: Delta }
  /** It has caught up, or is still connected. */
  | { type: "ready" | "alive"; id: string }
  /** The gateway has gone. The feed goes on when it is back. */
  | { type: "lost"; error: Problem };

/** It reconnects for as long as it takes, with no gap or repeat. */
export async function* feed(
  connection: Connection,
  run: string | undefined,
  options: FeedOptions,
): AsyncGenerator<Update> {
  const { types, until, signal } = options;
  let { after } = options;

  for (let failures = 0; ; ) {
    try {
      for await (const message of messagesOf(connection, { run, types: types?.join(), after, until }, signal)) {
        const { event: type = "event", id = "", data } = message;
        after = id;
        failures = 0;

        if (type === "end") return;
        if (type === "event") yield { type, id, event: JSON.parse(data) };
        if (type === "delta") yield { type, id, delta: JSON.parse(data) };
        if (type === "ready" || type === "alive") yield { type, id };
      }
    } catch (error) {
      if (!isPassing(error)) throw error;
      if (failures++ === 0) yield { type: "lost", error };
      await connection.pause(failures, signal);
    }
  }
}

export async function* eventsIn(updates: AsyncIterable<Update>): AsyncGenerator<Envelope> {
  for await (const update of updates) if (update.type === "event") yield update.event;
}

/** The messages of one connection. However that ends, it is a `Problem`. */
async function* messagesOf(
  connection: Connection,
  query: Record<string, string | undefined>,
  signal: AbortSignal | undefined,
): AsyncGenerator<EventSourceMessage> {
  const hangUp = new AbortController();
  const abort = (): void => hangUp.abort();
  const patiently = <Result>(work: Promise<Result>): Promise<Result> => work.finally(connection.after(SILENCE, abort));

  const messages: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (message) => messages.push(message) });

  signal?.throwIfAborted();
  signal?.addEventListener("abort", abort);

  try {
    const { body } = await patiently(connection.open("api/events", { query, signal: hangUp.signal }));
    const reader = (body as ReadableStream).pipeThrough(new TextDecoderStream()).getReader();

    for (let read = await patiently(reader.read()); !read.done; read = await patiently(reader.read())) {
      parser.feed(read.value);
      yield* messages.splice(0);
    }
  } catch (error) {
    if (error instanceof Problem) throw error;
  } finally {
    signal?.removeEventListener("abort", abort);
    abort();
  }

  signal?.throwIfAborted();
  throw new Problem("unavailable", "The connection to the gateway was lost.");
}
