// The one place that picks adapters. Each SDK is loaded only when a run first needs it.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Problem } from "../../commands/problem.ts";
import { localBus } from "../../infra/bus/local.ts";
import type { Bus } from "../../infra/bus/port.ts";
import { type Clock, sleep } from "../../infra/clock/port.ts";
import { systemClock } from "../../infra/clock/system.ts";
import type { Log } from "../../infra/log/port.ts";
import { openSqliteLog } from "../../infra/log/sqlite.ts";
import type { Endpoint, ModelClient } from "../../infra/models/port.ts";
import { lockPresence } from "../../infra/presence/locks.ts";
import type { Presence } from "../../infra/presence/port.ts";
import { guarded } from "../../infra/sqlite/database.ts";
import type { Views } from "../../infra/views/port.ts";
import { openSqliteViews } from "../../infra/views/sqlite.ts";
import type { Format } from "../models/providers.ts";
import type { Settings } from "../project/settings.ts";
import { readSource } from "../project/source.ts";
import { parseYaml } from "../project/yaml.ts";

/** All that a system takes from the world outside. */
export interface Adapters {
  log: Log;
  views: Views;
  bus: Bus;
  presence: Presence;
  clock: Clock;
  newId(): string;
  connect(format: Format, endpoint: Endpoint, model: string): Promise<ModelClient>;
}

const SERVER_VARIABLES = ["TROUPE_STORE", "TROUPE_VIEWS", "TROUPE_BUS"];

export interface AdapterOptions {
  /** In place of the usual ones. */
  adapters?: Partial<Adapters>;
  /** Where there is no log yet, an empty one is read and none is made. */
  leavesNoTrace?: boolean;
  /** For reading a folder that cannot be written to. */
  keepsViewsInMemory?: boolean;
}

export function openAdapters(dir: string, settings: Settings, options: AdapterOptions): Adapters {
  const { adapters: given = {}, leavesNoTrace, keepsViewsInMemory } = options;

  const server = SERVER_VARIABLES.find((variable) => settings.env[variable]);
  if (server) {
    throw new Problem("invalid", `${server} is set, but this version of Troupe runs on SQLite alone. Unset it.`);
  }

  const folder = join(dir, ".troupe");
  const isAbsent = leavesNoTrace && !existsSync(join(folder, "log.db"));
  const file = (name: string): string => (isAbsent ? ":memory:" : join(dataFolder(folder), name));

  const clock = given.clock ?? systemClock;
  return {
    clock,
    log: given.log ?? openSqliteLog(file("log.db")),
    views: given.views ?? openSqliteViews(keepsViewsInMemory ? ":memory:" : file("views.db")),
    bus: given.bus ?? localBus(),
    presence: given.presence ?? lockPresence(join(folder, "hosts")),
    newId: given.newId ?? randomId,
    connect: given.connect ?? ((format, endpoint, model) => connect(format, endpoint, model, dir, clock)),
  };
}

/** It holds whatever the runs have read, so it is private to its owner and keeps itself out of git. */
function dataFolder(folder: string): string {
  const ignore = join(folder, ".gitignore");

  guarded(folder, () => {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    if (!statSync(ignore, { throwIfNoEntry: false })?.size) writeFileSync(ignore, "*\n");
  });
  return folder;
}

/** A UUID in 22 characters, since every commit holds one. */
function randomId(): string {
  return Buffer.from(randomUUID().replaceAll("-", ""), "hex").toString("base64url");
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
