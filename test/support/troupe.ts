import { join } from "node:path";
import { onTestFinished } from "vitest";
import { z } from "zod";
import type { Envelope } from "../../events/envelope.ts";
import type { Log } from "../../infra/log/port.ts";
import { openSqliteLog } from "../../infra/log/sqlite/log.ts";
import { lockPresence } from "../../infra/presence/locks.ts";
import type { InnerOptions } from "../../services/system/base.ts";
import { openTroupe } from "../../services/system/troupe.ts";
import { defineTool, type ToolOptions } from "../../services/tools/define.ts";
import { type Embed, type Respond, scriptedModel } from "./scripted-model.ts";
import { VirtualClock } from "./virtual-clock.ts";

const never = () => new Promise<never>(() => {});

/**
 * A troupe on a real log, with a clock that stands still and a scripted model. `crash` ends it as a kill
 * would: nothing more reaches the log, and its presence goes.
 */
export async function open(
  dir: string,
  { model = () => "Done.", embed, ...options }: Omit<InnerOptions, "model"> & { model?: Respond; embed?: Embed } = {},
) {
  const clock = (options.adapters?.clock as VirtualClock | undefined) ?? new VirtualClock();
  const { requests, connect, embeddings, connectEmbedder } = scriptedModel(model, embed);
  const presence = lockPresence(join(dir, ".troupe/hosts"));
  let isDead = false;

  presence.announce();
  const real = openSqliteLog(join(dir, ".troupe/log.db"));
  const log: Log = {
    id: real.id,
    append: (...given) => (isDead ? never() : real.append(...given)),
    erase: (...given) => (isDead ? never() : real.erase(...given)),
    read: (...given) => (isDead ? never() : real.read(...given)),
    readAll: (...given) => (isDead ? never() : real.readAll(...given)),
    head: () => (isDead ? never() : real.head()),
    blob: (...given) => real.blob(...given),
    watch: (listener) => real.watch(listener),
    close: () => real.close(),
  };

  const adapters = { log, clock, connect, connectEmbedder, presence, ...options.adapters };
  const troupe = await openTroupe({
    dir,
    env: { TROUPE_MODEL: "script/test", PATH: process.env.PATH },
    ...options,
    adapters,
  });

  async function crash() {
    isDead = true;
    await real.close();
    presence.close();
  }

  onTestFinished(crash);
  return { troupe, clock, requests, embeddings, log, crash };
}

export function tool(name: string, options: Partial<ToolOptions<z.ZodType<Record<string, unknown>>>> = {}) {
  return defineTool({ name, description: `The ${name} tool`, input: z.looseObject({}), run: () => name, ...options });
}

/** A tool whose calls end only when the test ends them. */
export function heldTool(name: string, options: Parameters<typeof tool>[1] = {}) {
  const calls: {
    input: unknown;
    key: string;
    signal: AbortSignal;
    finish(output: unknown): void;
    fail(error: unknown): void;
  }[] = [];
  let notify = () => {};

  const definition = tool(name, {
    ...options,
    run: (input, { key, signal }) =>
      new Promise((finish, fail) => {
        calls.push({ input, key, signal, finish, fail });
        notify();
      }),
  });

  async function call(index = 0) {
    while (!calls[index]) {
      await new Promise<void>((resolve) => {
        notify = resolve;
      });
    }
    return calls[index];
  }

  return { definition, calls, call };
}

export async function collect<Item>(items: AsyncIterable<Item>) {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}

type Source = { events(options: { until: "now" | "end" }): AsyncIterable<Envelope> };

export const history = (source: Source) => collect(source.events({ until: "now" }));
export const typesIn = async (source: Source) => (await history(source)).map(({ type }) => type);

/** Waits for the first event of a type. */
export async function seen(source: Source, type: string) {
  for await (const event of source.events({ until: "end" })) if (event.type === type) return event;
  throw new Error(`it ended without "${type}"`);
}
