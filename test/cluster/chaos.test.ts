import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import type { Envelope } from "../../events/envelope.ts";
import { needsPerson } from "../../services/runs/waits.ts";
import { openTroupe } from "../../services/system/troupe.ts";
import { connect } from "../contracts/cluster/network.ts";
import { type HostProcess, type LogKind, startHost, startServers } from "../support/cluster.ts";
import { eventually } from "../support/eventually.ts";
import { folder, project } from "../support/folder.ts";
import { natsClient } from "../support/nats-client.ts";
import { hasNats } from "../support/servers/nats.ts";
import { hasPostgres, sql } from "../support/servers/postgres.ts";
import { history } from "../support/troupe.ts";

const WAVE = 20;
const SHARES = ["agent", "agent", "agent", "provider", "tools"];
const [PROVIDER, TOOLS] = [3, 4];

const call = (tool: string, n: number) => ({ delay: "150ms", calls: [{ tool, input: { n } }] });

const FILES = {
  "troupe.yaml": "model: script/script.yaml",
  "script.yaml": { replies: [{ turns: [call("pay", 1), call("look", 2), call("pay", 3), "Paid."] }] },
  "agents/payer.yaml": { instructions: "Pay.", tools: ["pay", "look"] },
  "plugins/bank.js": `
    import { appendFileSync } from "node:fs";
    import { setTimeout as sleep } from "node:timers/promises";
    import { defineTool, z } from "troupe";

    const input = z.object({ n: z.int() });
    const pay = async ({ n }, { run }) => (appendFileSync("ledger", run + "#" + n + "\\n"), sleep(300, "paid"));

    export default [
      defineTool({ name: "pay", description: "Pays", input, run: pay }),
      defineTool({ name: "look", description: "Looks", input, readOnly: true, run: () => sleep(100, "seen") }),
    ];`,
};

async function stage(log: LogKind) {
  const servers = await startServers(log, onTestFinished);
  const { env, nats } = servers;
  const dirs = SHARES.map(() => project({ ...FILES, ledger: "" }));

  const start = (index: number) =>
    startHost(
      dirs[index],
      ["--actors", SHARES[index]],
      index === TOOLS ? { TROUPE_BUS: nats.url } : env,
      onTestFinished,
    );
  const hosts = await Promise.all(SHARES.map((_share, index) => start(index)));

  const client = await natsClient(nats.url);
  const heard = client.subscriber();
  const troupe = await openTroupe({ dir: folder(), env });
  onTestFinished(() => troupe.close());

  const ledger = () => readFileSync(join(dirs[TOOLS], "ledger"), "utf8").split("\n").filter(Boolean);
  const ids: string[] = [];

  return {
    ...servers,
    hosts,
    troupe,
    heard,
    ledger,
    ids,

    async replace(index: number, how: "kill" | "drain") {
      const { status } = await hosts[index][how]();
      hosts[index] = await start(index);
      return status;
    },

    /** Starts some runs with NATS alone, and resolves while their first payments are in flight. */
    async wave(size = WAVE) {
      const own = Array.from({ length: size }, (_, n) => `run-${ids.length + n}`);
      ids.push(...own);

      const data = { agent: "payer", task: "Pay twice." };
      const receipts = await Promise.all(own.map((to) => client.send("agent.start", { id: `start ${to}`, to, data })));
      expect(receipts.map(({ status }) => status)).toEqual(own.map(() => "committed"));

      await eventually(() => expect(own.filter((id) => ledger().includes(`${id}#1`)).length).toBeGreaterThan(size / 4));
    },

    /** Resolves once the others have stopped counting a host. */
    async missed({ id }: HostProcess) {
      await eventually(async () => {
        const onlooker = await connect(nats.url);
        const members = onlooker.members().map(({ host }) => host);
        await onlooker.close();
        expect([members.length > 0, members.includes(id)]).toEqual([true, false]);
      });
    },

    async atRest() {
      const isAtRest = ({ status, waiting }) =>
        status === "completed" || (status === "waiting" && waiting.every(needsPerson));
      await vi.waitFor(async () => expect((await troupe.runs()).filter((run) => !isAtRest(run))).toEqual([]), {
        timeout: 60_000,
        interval: 500,
      });
      return troupe.runs();
    },
  };
}

const keysOf = (events: Envelope[]) => events.map(({ id, position, type }) => `${position} ${id} ${type}`);

describe.skipIf(!hasNats || !hasPostgres)("five hosts in five folders (needs nats-server and PostgreSQL)", () => {
  const logs: LogKind[] = ["PostgreSQL", "the EventStoreDB double"];

  it.each(logs)("keep every promise through kills, freezes and outages, on %s", { timeout: 300_000 }, async (log) => {
    const { hosts, nats, database, troupe, heard, ledger, ids, ...play } = await stage(log);

    async function freeze(index: number) {
      hosts[index].freeze();
      await play.missed(hosts[index]);
      if (SHARES[index] === "agent") await play.wave(WAVE / 2);
      hosts[index].thaw();
    }

    const faults = [
      () => play.replace(1, "kill"),
      () => freeze(0),
      () => nats.stop().then(nats.start),
      () => play.replace(PROVIDER, "kill"),
      () => play.databaseOutage(),
      () => play.replace(TOOLS, "kill"),
      () => freeze(2),
      () => Promise.all([hosts[0].kill(), nats.wipe().then(nats.start)]).then(() => play.replace(0, "kill")),
      () => freeze(TOOLS),
    ];
    for (const fault of faults) {
      await play.wave();
      await fault();
    }

    const runs = await play.atRest();
    expect(runs.map(({ id }) => id).sort()).toEqual(ids.toSorted());
    expect(runs).toHaveLength(200);

    const payments = ledger();
    expect(payments).toEqual([...new Set(payments)]);

    for (const { id, status, waiting } of runs) {
      if (status === "completed") expect(payments).toEqual(expect.arrayContaining([`${id}#1`, `${id}#3`]));
      else expect(waiting).toMatchObject([{ kind: "unknown", tool: "pay" }]);
    }

    // The tools' host was killed with payments in flight. The other faults must not leave their waves in doubt.
    const doubtful = runs.filter(({ status }) => status !== "completed");
    expect(doubtful.length).toBeGreaterThan(0);
    expect(doubtful.length).toBeLessThan(3 * WAVE);

    await eventually(async () => expect(keysOf(heard)).toEqual(keysOf(await history(troupe))));
    expect(await sql(database, "SELECT count(*)::int AS runs FROM agent_runs")).toEqual([{ runs: 200 }]);
  });

  it.each(logs)("make no unknown outcome in a rolling restart, on %s", { timeout: 200_000 }, async (log) => {
    const { troupe, ledger, ids, ...play } = await stage(log);

    for (const index of SHARES.keys()) {
      await play.wave();
      expect(await play.replace(index, "drain")).toBe(0);
    }

    expect(new Set((await play.atRest()).map(({ status }) => status))).toEqual(new Set(["completed"]));
    expect((await history(troupe)).filter(({ type }) => type.startsWith("outcome."))).toEqual([]);
    expect(ledger().sort()).toEqual(ids.flatMap((id) => [`${id}#1`, `${id}#3`]).sort());
  });
});
