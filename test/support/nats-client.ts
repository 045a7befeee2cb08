// What a program does that has a NATS client and nothing of Troupe's.
import { connect, type NatsConnection } from "nats";
import { onTestFinished } from "vitest";
import type { Envelope } from "../../events/envelope.ts";

const STREAM = "TROUPE_EVENTS";

export async function natsClient(url: string) {
  const connection = await connect({ servers: url, maxReconnectAttempts: -1, reconnectTimeWait: 100 });
  onTestFinished(() => connection.close());

  async function ask(type: string, body: unknown) {
    const bytes = typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body);
    return (await connection.request(`troupe.cmd.${type}`, bytes, { timeout: 3000 })).json<Record<string, string>>();
  }

  /** Sends the same command until there is a receipt or a refusal. */
  async function send(type: string, body: object): Promise<Record<string, string>> {
    for (;;) {
      const reply = await ask(type, body).catch(() => connection.flush().catch(() => {}));
      if (reply && reply.status !== "queued" && reply.errorCode !== "unavailable") return reply;
    }
  }

  /** A list that grows with what is published from now on. */
  async function heard<Message = Envelope>(subject: string) {
    const messages: Message[] = [];
    connection.subscribe(subject, { callback: (_error, message) => void messages.push(message.json()) });
    await connection.flush();
    return messages;
  }

  /** A list that grows with the stored events, through outages and wipes. */
  function subscriber() {
    const events: Envelope[] = [];

    void (async () => {
      for (let [seq, created] = [1, ""]; !connection.isClosed(); ) {
        try {
          const stream = await (await connection.jetstreamManager({ timeout: 1000 })).streams.info(STREAM);
          if (stream.created !== created) [seq, created] = [1, stream.created];

          const consumer = await connection.jetstream().consumers.get(STREAM, { opt_start_seq: seq });
          for await (const message of await consumer.fetch({ max_messages: 5000, expires: 1000 })) {
            const event = message.json<Envelope>();
            if (event.position > (events.at(-1)?.position ?? "")) events.push(event);
            seq = message.seq + 1;
          }
        } catch {
          // The server is away, or the stream has not been made again yet.
        }
      }
    })();
    return events;
  }

  return { connection, ask, send, heard, subscriber };
}

/** All that the stream holds. */
export async function feedOf(connection: NatsConnection) {
  const { state } = await (await connection.jetstreamManager()).streams.info(STREAM);
  const consumer = await connection.jetstream().consumers.get(STREAM);
  const events: Envelope[] = [];

  for await (const message of await consumer.fetch({ max_messages: state.messages })) events.push(message.json());
  return events;
}
