import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { connect } from "nats";
import { type OnFinished, startHost } from "../../support/cluster.ts";
import { startNats } from "../../support/servers/nats.ts";
import type { PostgresServer } from "../../support/servers/postgres.ts";

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

export async function scoped<Result>(work: (onFinished: OnFinished) => Promise<Result>) {
  const cleanUps: Parameters<OnFinished>[0][] = [];

  try {
    return await work((cleanUp) => cleanUps.unshift(cleanUp));
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}

/** A fresh bus, database and folder, and a client that has only NATS. */
export async function stage(postgres: PostgresServer, files: Record<string, string | object>, onFinished: OnFinished) {
  const nats = await startNats();
  const dir = mkdtempSync(join(tmpdir(), "troupe-bench-"));
  const env = { TROUPE_BUS: nats.url, TROUPE_STORE: await postgres.createDatabase() };
  const client = await connect({ servers: nats.url });

  onFinished(() => rmSync(dir, { recursive: true, force: true }));
  onFinished(nats.close);
  onFinished(() => client.close());

  for (const [name, content] of Object.entries({ "troupe.yaml": "", ...files })) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), typeof content === "string" ? content : JSON.stringify(content));
  }

  /** The next event of a type. Call it before whatever leads to the event. */
  function next(id: string, type: string) {
    return new Promise<{ data: Record<string, unknown> }>((resolve) => {
      client.subscribe(`troupe.evt.${id}.${type}`, { max: 1, callback: (_error, message) => resolve(message.json()) });
    });
  }

  return {
    next,
    host: (...args: string[]) => startHost(dir, args, env, onFinished),
    send: (type: string, to: string, data: object) =>
      client.publish(`troupe.cmd.${type}`, JSON.stringify({ to, data })),
  };
}

export async function seconds(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}
