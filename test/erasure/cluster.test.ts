import { connect } from "nats";
import { describe, expect, it, onTestFinished } from "vitest";
import { openSqliteLog } from "../../infra/log/sqlite/log.ts";
import type { InnerOptions } from "../../services/system/base.ts";
import { migrateFolder } from "../../services/system/migration.ts";
import { openTroupe } from "../../services/system/troupe.ts";
import { cluster as hostsInProcess } from "../cluster/in-process.ts";
import { type LogKind, startServers } from "../support/cluster.ts";
import { eventually } from "../support/eventually.ts";
import { project } from "../support/folder.ts";
import { feedOf } from "../support/nats-client.ts";
import { scriptedModel } from "../support/scripted-model.ts";
import { hasNats } from "../support/servers/nats.ts";
import { hasPostgres, sql } from "../support/servers/postgres.ts";
import { filesHolding } from "../support/traces.ts";
import { complete, echo, FILES, KEPT, KEY, PLANTED, respond, stage } from "./stage.ts";

const ANN = `ann-${PLANTED}`;

async function cluster(kind: LogKind) {
  const servers = await startServers(kind, onTestFinished);
  const connection = await connect({ servers: servers.nats.url });
  onTestFinished(() => connection.close());

  async function join(options: InnerOptions = {}) {
    const dir = project({ ...FILES, "troupe.yaml": { cache: "1h" } });
    const env = { ...servers.env, TROUPE_MODEL: "script/test", ANTHROPIC_API_KEY: KEY };
    const adapters = { connect: scriptedModel(respond).connect };

    const troupe = await openTroupe({ dir, env, adapters, plugins: [echo], ...options });
    onTestFinished(() => troupe.close());
    return { troupe, data: `${dir}/.troupe` };
  }

  async function tablesHolding(text: string) {
    const tables = await sql(servers.database, "SELECT tablename FROM pg_tables WHERE schemaname = 'troupe'");
    const rows = await Promise.all(
      tables.map(({ tablename }) =>
        sql(
          servers.database,
          `SELECT '${tablename}' AS name FROM troupe."${tablename}" t WHERE t::text LIKE '%${text}%' LIMIT 1`,
        ),
      ),
    );
    return rows.flat().map(({ name }) => name as string);
  }

  async function streamsHolding(text: string) {
    const { streams } = await connection.jetstreamManager();
    const found = new Set<string>();

    for await (const { config, state } of streams.list()) {
      for (let seq = state.first_seq; seq <= state.last_seq; seq++) {
        const message = await streams.getMessage(config.name, { seq }).catch(() => undefined);
        if (message?.string().includes(text)) found.add(config.name);
      }
    }
    return [...found].sort();
  }

  /** Nobody waits for the answer, so a refusal makes it a dead letter. */
  const tell = (type: string, body: object) => connection.publish(`troupe.cmd.${type}`, JSON.stringify(body));

  const holding = async (text: string) => [...(await tablesHolding(text)), ...(await streamsHolding(text))];
  return { ...servers, join, tell, holding };
}

describe.skipIf(!hasNats || !hasPostgres).each<LogKind>(["PostgreSQL", "the EventStoreDB double"])(
  "on %s (needs nats-server and PostgreSQL)",
  (kind) => {
    it("a forgotten subject is in no row, no bus message, and no host's folder", async () => {
      const { join, tell, holding } = await cluster(kind);
      const host = await join({ actors: ["agent", "orchestrator", "provider", "tools", "knowledge"] });
      const workflows = await join({ actors: ["workflow"] });
      const { troupe } = await join();

      const run = await complete(troupe, { id: "r", agent: "clerk", task: PLANTED, subject: ANN });
      await (await run.fork({ at: 4 })).result();
      await complete(troupe, { id: "g", goal: `Study ${PLANTED}`, subject: ANN });
      await complete(troupe, { id: "other", agent: "clerk", task: KEPT });
      await workflows.troupe.close();
      tell("run.say", { to: "r", data: { text: PLANTED } });
      tell("workflow.start", { to: "queued", data: { workflow: "w", input: PLANTED, subject: ANN } });
      tell("workflow.start", { to: "theirs", data: { workflow: "w", input: KEPT } });

      const places = ["messages", "runs", "search_passages", "TROUPE_DEAD", "TROUPE_EVENTS", "TROUPE_WORK"];
      const inLog = kind === "PostgreSQL" ? ["commits", "blobs"] : [];
      await troupe.memory({ subject: ANN }).list();
      await eventually(async () =>
        expect(await holding(PLANTED)).toEqual(expect.arrayContaining([...places, ...inLog])),
      );
      await eventually(async () => expect(await holding(KEPT)).toEqual(expect.arrayContaining(places.slice(-2))));
      expect(filesHolding(host.data, PLANTED)).not.toEqual([]);
      expect(await holding(KEY)).toEqual([]);
      const kept = await holding(KEPT);

      const { runs, outOfReach } = await troupe.forget({ subject: ANN });

      expect(runs.sort()).toEqual(["g", "r", "r-fork"]);
      expect(await holding(PLANTED)).toEqual([]);
      expect(await holding(KEPT)).toEqual(kept);
      expect(outOfReach.join().includes("scavenged")).toBe(kind !== "PostgreSQL");
      await eventually(() => expect(filesHolding(host.data, PLANTED)).toEqual([]));

      await expect(troupe.start({ id: "r", agent: "plain", task: "Again." })).rejects.toThrow('"r" was forgotten');
      await complete(troupe, { id: "later", agent: "plain", task: "Later than all." });
      await eventually(async () => expect(await holding("Later than all.")).toContain("TROUPE_EVENTS"));
      expect(await holding("actor.erased")).toContain("TROUPE_EVENTS");
    });

    it("a log with tombstones is migrated, as often as is asked, and they refuse their ids there too", async () => {
      const { env, join } = await cluster(kind);
      const embedded = await stage();
      await complete(embedded.troupe, { id: "r", agent: "clerk", task: PLANTED });
      await embedded.troupe.forget("r");
      await complete(embedded.troupe, { id: "other", agent: "plain", task: KEPT });
      await embedded.troupe.close();

      const migrate = () => migrateFolder({ dir: embedded.dir, env }, () => {});
      expect((await migrate()).copied).toBeGreaterThan(2);
      expect((await migrate()).copied).toBe(0);

      const { troupe } = await join({ drives: "all" });
      expect(await troupe.runs()).toMatchObject([{ id: "other" }]);
      await expect(troupe.start({ id: "r", agent: "plain", task: "Again." })).rejects.toThrow('"r" was forgotten');
    });
  },
);

describe.skipIf(!hasNats)("the relay (needs nats-server)", () => {
  it("clears a tree from the feed when it meets the tombstone, and goes on after that", async () => {
    const { join, dir, client } = await hostsInProcess();
    const troupe = await join({ drives: "all" });
    const typesOf = async (root: string) =>
      (await feedOf(client.connection)).filter(({ correlationId }) => correlationId === root).map(({ type }) => type);

    await complete(troupe, { id: "r", agent: "helper", task: PLANTED });
    await eventually(async () => expect(await typesOf("r")).toContain("agent.completed"));

    const log = openSqliteLog(`${dir}/.troupe/log.db`);
    onTestFinished(() => log.close());
    await log.erase([{ id: "t", stream: "r", kind: "agent", at: 1 }]);
    await complete(troupe, { id: "later", agent: "helper", task: KEPT });

    await eventually(async () => expect(await typesOf("later")).toContain("agent.completed"));
    expect(await typesOf("r")).toEqual(["actor.erased"]);
  });
});
