import { afterAll, beforeAll, describe, onTestFinished } from "vitest";
import type { InnerOptions } from "../../services/system/base.ts";
import { createServices } from "../../services/system/services.ts";
import { Troupe } from "../../services/system/troupe.ts";
import { type Files, project } from "../support/folder.ts";
import { type Respond, scriptedModel } from "../support/scripted-model.ts";
import { hasPostgres, type PostgresServer, startPostgres } from "../support/servers/postgres.ts";
import { VirtualClock } from "../support/virtual-clock.ts";

type Options = Omit<InnerOptions, "model"> & { model?: Respond };

/** One folder with its stores. Each `open` is one more host on them. */
export function stage(files: Files = {}, env: Record<string, string> = {}) {
  const dir = project({ "agents/helper.yaml": { instructions: "Help." }, ...files });
  const clock = new VirtualClock();

  async function open({ model = () => "Done.", ...options }: Options = {}) {
    const services = await createServices({
      dir,
      env: { TROUPE_MODEL: "script/test", ...env },
      ...options,
      adapters: { clock, connect: scriptedModel(model).connect },
    });
    const troupe = new Troupe(services, "test");
    onTestFinished(() => troupe.close());

    const run = async (id: string, task = "Go", more: object = {}) =>
      (await troupe.start({ id, agent: "helper", task, ...more })).result();
    return { troupe, run, ...services };
  }

  return { dir, env, clock, open };
}

type Stage = (files?: Files) => Promise<ReturnType<typeof stage>>;

/** Declares the same tests for both databases. */
export function onBoth(title: string, declare: (stage: Stage, engine: "sqlite" | "postgres") => void) {
  describe(`${title}, on SQLite`, () => declare(async (files) => stage(files), "sqlite"));

  describe.skipIf(!hasPostgres)(`${title}, on PostgreSQL (needs PostgreSQL)`, () => {
    let server: PostgresServer;

    beforeAll(async () => {
      server = await startPostgres();
    });
    afterAll(() => server?.close());

    declare(async (files) => stage(files, { TROUPE_STORE: await server.createDatabase() }), "postgres");
  });
}
