// Real servers, and hosts as processes of the built command. Benchmarks use this file too, so it has no vitest.
import { once } from "node:events";
import { launch } from "./cli.ts";
import { startEventStore } from "./servers/eventstore/index.ts";
import { startNats } from "./servers/nats.ts";
import { startPostgres } from "./servers/postgres.ts";

export type LogKind = "PostgreSQL" | "the EventStoreDB double";
export type OnFinished = (cleanUp: () => Promise<void> | void) => void;

export async function startServers(log: LogKind, onFinished: OnFinished) {
  const [nats, postgres] = await Promise.all([startNats(), startPostgres()]);
  const eventStore = log === "PostgreSQL" ? undefined : await startEventStore();
  onFinished(async () => void (await Promise.all([nats.close(), postgres.close(), eventStore?.close()])));

  const database = await postgres.createDatabase();
  const stores = eventStore ? { TROUPE_STORE: eventStore.url, TROUPE_VIEWS: database } : { TROUPE_STORE: database };

  return {
    nats,
    postgres,
    database,
    env: { TROUPE_BUS: nats.url, ...stores } as Record<string, string>,

    /** Crashes the databases, does something meanwhile, and starts them again. */
    async databaseOutage(meanwhile: () => unknown = () => {}) {
      await Promise.all([postgres.stop("immediate"), eventStore?.stop()]);
      await meanwhile();
      await Promise.all([postgres.start(), eventStore?.start()]);
    },
  };
}

/** Resolves once the host is taking work. */
export async function startHost(dir: string, args: string[], env: Record<string, string>, onFinished: OnFinished) {
  const { child, ended } = launch(dir, ["host", "--json", ...args], env);
  onFinished(async () => void (child.kill("SIGKILL") && (await ended)));

  const first = await Promise.race([once(child.stdout, "data"), ended]);
  if (!Array.isArray(first)) throw new Error(`the host did not start:\n${first.stderr}`);

  const { host, error } = JSON.parse(first[0]);
  if (error) throw new Error(error);

  const end = (signal: NodeJS.Signals) => {
    child.kill(signal);
    return ended;
  };

  return {
    id: host as string,
    dir,
    ended,
    kill: () => end("SIGKILL"),
    drain: () => end("SIGTERM"),
    freeze: () => child.kill("SIGSTOP"),
    thaw: () => child.kill("SIGCONT"),
  };
}

export type HostProcess = Awaited<ReturnType<typeof startHost>>;

/** Resolves once `troupe serve` has printed its link. */
export async function startGateway(dir: string, args: string[], env: Record<string, string>, onFinished: OnFinished) {
  const { child, ended } = launch(dir, ["serve", "--port", "0", ...args], env);
  onFinished(async () => void (child.kill("SIGKILL") && (await ended)));

  const first = await Promise.race([once(child.stdout, "data"), ended]);
  if (!Array.isArray(first)) throw new Error(first.stderr);

  const link = new URL(/http\S+/.exec(first[0])?.[0] ?? "");
  return { url: link.origin, token: link.hash.replace("#token=", ""), stop: () => child.kill("SIGTERM") && ended };
}
