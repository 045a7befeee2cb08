import type { Clock } from "../../clock/port.ts";
import { systemClock } from "../../clock/system.ts";
import type { Log } from "../port.ts";
import { BlobStore } from "./blobs.ts";
import { Connection } from "./connection.ts";
import { ErasedRoots } from "./erased-roots.ts";
import { Eraser } from "./eraser.ts";
import { identify } from "./identity.ts";
import { Names } from "./names.ts";
import { checkPosition } from "./positions.ts";
import { Reader } from "./reader.ts";
import { Trees } from "./trees.ts";
import { parseUrl } from "./url.ts";
import { Watcher } from "./watcher.ts";
import { Writer } from "./writer.ts";

/** Opens the log that the URL's `prefix` names, and makes it if it is not there. */
export async function openEventStoreLog(url: string, clock: Clock = systemClock): Promise<Log> {
  const settings = parseUrl(url);
  const connection = new Connection(settings, clock);

  try {
    return await logOn(connection, new Names(settings.prefix), clock);
  } catch (error) {
    await connection.close();
    throw error;
  }
}

async function logOn(connection: Connection, names: Names, clock: Clock): Promise<Log> {
  const { id, origin } = await identify(connection, names.identity);
  const store = new BlobStore(connection, names);
  const erased = new ErasedRoots(connection, names);
  const eraser = new Eraser(connection, names, erased, origin);
  const writer = new Writer(connection, names, store, erased, eraser);
  const reader = new Reader(connection, names, store, erased, origin);
  const trees = new Trees(connection, names, reader);
  const watcher = new Watcher(connection, names, clock, await connection.head());
  await erased.refresh();

  return {
    id,

    async append(commit, blobs) {
      const appended = await writer.append(commit, blobs);
      if (appended.ok) watcher.skipTo(appended.position);
      return appended;
    },

    async readAll(after, { root, isInclusive = false } = {}) {
      checkPosition(after);
      return root === undefined ? reader.all(after, isInclusive) : trees.read(root, after, isInclusive);
    },

    erase: (tombstones) => eraser.erase(tombstones),
    read: (stream, afterVersion) => reader.stream(stream, afterVersion),
    head: () => connection.head(),
    blob: (root, hash) => store.get(root, hash),
    watch: (listener) => watcher.watch(listener),

    close() {
      watcher.close();
      return connection.close();
    },
  };
}
