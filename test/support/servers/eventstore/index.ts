// A double of EventStoreDB: appends, reads, catch-up subscriptions and truncation, without TLS, deletion or gossip.
import { Server, ServerCredentials, type UntypedServiceImplementation } from "@grpc/grpc-js";
import { serveAppend } from "./append.ts";
import { Faults } from "./faults.ts";
import { StreamsService } from "./protocol.ts";
import { serveRead, type Traffic } from "./read.ts";
import { Store } from "./store.ts";

export interface EventStore {
  url: string;
  port: number;
  faults: Faults;
  traffic: Traffic;
  scavenge(): void;
  /** Whether any event that it still stores holds the text. */
  holds(text: string): boolean;
  /** Drops every connection, as a crash would, and keeps the data. */
  stop(): Promise<void>;
  /** Listens on the same port again. */
  start(): Promise<void>;
  close(): Promise<void>;
}

const SERVICE = {
  append: StreamsService.append,
  read: { ...StreamsService.read, responseSerialize: (bytes: Buffer) => bytes },
};

export async function startEventStore(): Promise<EventStore> {
  const store = new Store();
  const faults = new Faults();
  const traffic = { reads: 0, eventsRead: 0, open: 0 };
  const methods = { append: serveAppend.bind(null, store, faults), read: serveRead.bind(null, store, faults, traffic) };

  const first = await listen(methods, 0);
  const { port } = first;
  let server: Server | undefined = first.server;

  async function stop(): Promise<void> {
    server?.forceShutdown();
    server = undefined;
    store.restart();
  }

  async function start(): Promise<void> {
    server ??= (await listen(methods, port)).server;
  }

  const scavenge = (): void => store.scavenge();
  const holds = (text: string): boolean =>
    store.all.some(({ data, metadata }) => Buffer.concat([data, metadata]).includes(text));

  return {
    url: `esdb://127.0.0.1:${port}?tls=false`,
    port,
    faults,
    traffic,
    scavenge,
    holds,
    stop,
    start,
    close: stop,
  };
}

function listen(methods: UntypedServiceImplementation, wanted: number): Promise<{ server: Server; port: number }> {
  const server = new Server({ "grpc.max_receive_message_length": 17 * 1024 * 1024 });
  server.addService(SERVICE, methods);

  return new Promise((resolve, reject) => {
    server.bindAsync(`127.0.0.1:${wanted}`, ServerCredentials.createInsecure(), (error, port) =>
      error ? reject(error) : resolve({ server, port }),
    );
  });
}
