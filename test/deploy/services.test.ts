import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createClient } from "../../services/client/index.ts";
import { hasNats } from "../support/servers/nats.ts";
import { hasPostgres } from "../support/servers/postgres.ts";
import { configOf, hasCompose, ownServicesOf, SECRETS, type Service, VARIANTS } from "./compose.ts";
import { containerFor, startServers } from "./stand-in.ts";

const canRun = hasCompose && hasNats && hasPostgres;

describe.skipIf(!canRun)("the compose services (needs docker-compose, nats-server and PostgreSQL)", () => {
  test.for(VARIANTS)("turn healthy, pay a refund and drain, on $log", { timeout: 120_000 }, async ({ files }) => {
    const config = configOf(files);
    const servers = await startServers(config);

    async function up(service: Service) {
      const container = await containerFor(service, servers);
      expect(await container.checkHealth()).toBe(1);

      const main = container.start();
      await main.logged("hosting");
      expect(await container.checkHealth()).toBe(0);
      return { ...container, main };
    }

    const hosts = Object.fromEntries(
      await Promise.all(ownServicesOf(config).map(async ([name, service]) => [name, await up(service)] as const)),
    );
    const { orchestration, tools, gateway } = hosts;

    const asked = await orchestration?.exec("run", "--workflow", "refund", "--input", '{"order":"9"}', "--id", "r9");
    expect(asked).toMatchObject({ status: 3 });

    const run = createClient({ url: gateway.url, token: SECRETS.TROUPE_TOKEN }).run("r9");
    await run.approve();
    expect(await run.result()).toMatchObject({ status: "completed", output: "Your refund of $9.00 is on its way." });

    const ledger = readFileSync(join(tools?.dir ?? "", "refunds.jsonl"), "utf8");
    expect(JSON.parse(ledger)).toMatchObject({ order: "9", cents: 900 });

    for (const { main } of Object.values(hosts)) main.child.kill("SIGTERM");

    for (const [name, { main, dir }] of Object.entries(hosts)) {
      const { status, stderr } = await main.ended;

      expect(status).toBe(0);
      expect(stderr).not.toMatch(/permissions.violation/i);
      for (const secret of Object.values(SECRETS)) expect(stderr).not.toContain(secret);
      if (name !== "tools") expect(readdirSync(dir)).not.toContain(".troupe");
    }
  });
});
