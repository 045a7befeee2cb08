import pg from "pg";
import { settingsOf } from "./settings.ts";

/** The pause before a lost connection is made again, in milliseconds. */
const RETRY = 1000;

/**
 * Listens on a connection of its own until the returned function is called. Notifications are lost while that is
 * down, so `hear` is also called, with no payload, each time it begins. It never keeps the process alive for long.
 */
export function listen(url: string, channel: string, hear: (payload?: string) => void): () => void {
  let client: pg.Client | undefined;
  let retry: NodeJS.Timeout | undefined;

  function lose(lost: pg.Client): void {
    if (client !== lost) return;

    hangUp();
    retry = setTimeout(connect, RETRY).unref();
  }

  function hangUp(): void {
    const last = client;
    client = undefined;
    clearTimeout(retry);

    last?.end(() => {});
    last?.connection.stream.destroy();
  }

  function connect(): void {
    const next = new pg.Client(settingsOf(url));
    client = next;
    next.on("error", () => lose(next)).on("notification", ({ payload }) => hear(payload));

    subscribe(next, channel).then(
      () => hear(),
      () => lose(next),
    );
  }

  connect();
  return hangUp;
}

async function subscribe(client: pg.Client, channel: string): Promise<void> {
  await client.connect();
  await client.query(`LISTEN ${channel}`);
  // The driver's types leave this method out.
  (client as pg.Client & { unref(): void }).unref();
}
