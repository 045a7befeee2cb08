import { rmSync } from "node:fs";
import { connect } from "nats";
import { type OnFinished, startHost } from "../../support/cluster.ts";
import { startNats } from "../../support/servers/nats.ts";
import type { PostgresServer } from "../../support/servers/postgres.ts";
import { newFolder, writeProject } from "../folder.mjs";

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
  const dir = newFolder();
  const env = { TROUPE_BUS: nats.url, TROUPE_STORE: await postgres.createDatabase() };
  const client = await connect({ servers: nats.url });

  onFinished(() => rmSync(dir, { recursive: true, force: true }));
  onFinished(nats.close);
  onFinished(() => client.close());

  writeProject(dir, files);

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
