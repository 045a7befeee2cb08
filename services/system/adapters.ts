// Picks the adapters other than the stores. An SDK or a server's client is loaded only when it is needed.
import { join } from "node:path";
import type { Rank } from "../../commands/ranks.ts";
import { localBus } from "../../infra/bus/local.ts";
import type { Bus } from "../../infra/bus/port.ts";
import { type Clock, sleep } from "../../infra/clock/port.ts";
import { systemClock } from "../../infra/clock/system.ts";
import type { Cluster, ClusterOptions } from "../../infra/cluster/port.ts";
import type { Log } from "../../infra/log/port.ts";
import type { Embedder, Endpoint, ModelClient } from "../../infra/models/port.ts";
import { lockPresence } from "../../infra/presence/locks.ts";
import type { Presence } from "../../infra/presence/port.ts";
import type { Views } from "../../infra/views/port.ts";
import { type Scrub, scrubbedJson } from "../kernel/plain.ts";
import type { Logger } from "../logging/logger.ts";
import { dataFolderOf } from "../project/folder/data-folder.ts";
import { readSource } from "../project/folder/source.ts";
import { type Adapter, adapterFor } from "../project/plugins/extensions.ts";
import type { EmbeddingFormat, Format } from "../project/providers.ts";
import type { Settings } from "../project/settings/settings.ts";
import { parseYaml } from "../project/yaml.ts";
import { randomId } from "./random-id.ts";

/** All that a system takes from outside, besides its stores. */
export interface World {
  bus: Bus;
  presence: Presence;
  /** Only with TROUPE_BUS. It gives the bus and the presence. */
  cluster: Cluster | undefined;
  clock: Clock;
  newId(): string;
  connect(format: Format, endpoint: Endpoint, model: string): Promise<ModelClient>;
  connectEmbedder(format: EmbeddingFormat, endpoint: Endpoint): Promise<Embedder>;
}

export interface AdapterOptions {
  /** In place of the usual ones. */
  adapters?: Partial<Omit<World, "cluster"> & { log: Log; views: Views }>;
  /** Where there is no log yet, an empty one is read and none is made. */
  leavesNoTrace?: boolean;
  /** For reading a folder that cannot be written to. */
  keepsViewsInMemory?: boolean;
  /** The settings' servers, webhook, embeddings and cache of replies are not used. */
  isIsolated?: boolean;
}

export async function openWorld(
  dir: string,
  settings: Settings,
  { logger, scrub, rank, plugins = [] }: { logger: Logger; scrub: Scrub; rank?: Rank; plugins?: Adapter[] },
  { adapters: given = {} }: AdapterOptions,
): Promise<World> {
  const url = settings.env.TROUPE_BUS;
  const clock = given.clock ?? systemClock;

  // A key is known only where it is used, so that is where replies must lose it.
  const link = { dir, rank, clock, warn: logger.warn, stringify: (value: unknown) => scrubbedJson(value, scrub) };
  const cluster = url ? await openCluster(url, link, plugins) : undefined;

  return {
    clock,
    cluster,
    bus: given.bus ?? cluster?.bus ?? localBus(),
    presence: given.presence ?? cluster?.presence ?? folderPresence(dir),
    newId: given.newId ?? randomId,
    connect: given.connect ?? ((format, endpoint, model) => connect(format, endpoint, model, dir, clock)),
    connectEmbedder: given.connectEmbedder ?? connectEmbedder,
  };
}

async function openCluster(url: string, options: ClusterOptions, plugins: Adapter[]): Promise<Cluster> {
  const adapter = adapterFor(url, plugins);
  if (adapter?.bus) return adapter.bus(url, options);

  return (await import("../../infra/cluster/nats/cluster.ts")).openNatsCluster(url, options);
}

export function folderPresence(dir: string, host?: string): Presence {
  return lockPresence(join(dataFolderOf(dir), "hosts"), host);
}

async function connect(
  format: Format,
  endpoint: Endpoint,
  model: string,
  dir: string,
  clock: Clock,
): Promise<ModelClient> {
  switch (format) {
    case "anthropic":
      return (await import("../../infra/models/anthropic/client.ts")).anthropicClient(endpoint);
    case "gemini":
      return (await import("../../infra/models/gemini/client.ts")).geminiClient(endpoint);
    case "mistral":
      return (await import("../../infra/models/mistral/client.ts")).mistralClient(endpoint);
    case "openai":
      return (await import("../../infra/models/openai/client.ts")).openaiClient(endpoint);
    case "script": {
      const { Script } = await import("../../infra/models/script/script.ts");
      const { scriptClient } = await import("../../infra/models/script/client.ts");
      return scriptClient(parseYaml(readSource(dir, model), Script), (time, signal) => sleep(clock, time, signal));
    }
  }
}

async function connectEmbedder(format: EmbeddingFormat, endpoint: Endpoint): Promise<Embedder> {
  switch (format) {
    case "gemini":
      return (await import("../../infra/models/gemini/embedder.ts")).geminiEmbedder(endpoint);
    case "mistral":
      return (await import("../../infra/models/mistral/embedder.ts")).mistralEmbedder(endpoint);
    case "openai":
      return (await import("../../infra/models/openai/embedder.ts")).openaiEmbedder(endpoint);
    case "script":
      return (await import("../../infra/models/script/embedder.ts")).scriptEmbedder();
  }
}
