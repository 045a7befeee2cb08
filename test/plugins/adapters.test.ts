import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { openNatsCluster } from "../../infra/cluster/nats/cluster.ts";
import { openSqliteLog } from "../../infra/log/sqlite/log.ts";
import { createTroupe, defineAdapter } from "../../services/system/index.ts";
import { project } from "../support/folder.ts";
import { hasNats, startNats } from "../support/servers/nats.ts";
import { tool } from "../support/troupe.ts";

it("a plugin's adapter keeps the log", async () => {
  const dir = project();
  const adapter = defineAdapter({ name: "vault", log: async (url) => openSqliteLog(join(dir, new URL(url).host)) });

  const troupe = await createTroupe({ dir, plugins: [adapter, tool("look")], env: { TROUPE_STORE: "vault://own.db" } });
  onTestFinished(() => troupe.close());

  expect((await (await troupe.start({ tool: "look" })).result()).output).toBe("look");
  expect(["own.db", ".troupe/log.db"].map((file) => existsSync(join(dir, file)))).toEqual([true, false]);
});

it("an adapter cannot take the name of one of Troupe's", () => {
  expect(() => defineAdapter({ name: "postgres", log: async () => openSqliteLog(":memory:") })).toThrow("Troupe's own");
});

describe.skipIf(!hasNats)("a plugin's bus, over a real NATS", () => {
  it("carries a run", async () => {
    const nats = await startNats();
    onTestFinished(() => nats.stop());

    const adapter = defineAdapter({ name: "relay", bus: (_url, options) => openNatsCluster(nats.url, options) });
    const env = { TROUPE_BUS: "relay://anywhere" };
    const troupe = await createTroupe({ dir: project(), plugins: [adapter, tool("look")], env, drives: "all" });

    try {
      expect(troupe.isInCluster).toBe(true);
      expect((await (await troupe.start({ tool: "look" })).result()).output).toBe("look");
    } finally {
      await troupe.close();
    }
  });
});
