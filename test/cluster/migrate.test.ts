import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { systemClock } from "../../infra/clock/system.ts";
import { openSqliteLog } from "../../infra/log/sqlite/log.ts";
import { lockPresence } from "../../infra/presence/locks.ts";
import { checkNotMigrating } from "../../services/migration/marks.ts";
import { migrate } from "../../services/migration/migrate.ts";
import { everything } from "../contracts/log/contract.ts";
import { cli, eventsOf } from "../support/cli.ts";
import { type LogKind, startHost, startServers } from "../support/cluster.ts";
import { folder, project } from "../support/folder.ts";
import { hasNats } from "../support/servers/nats.ts";
import { hasPostgres } from "../support/servers/postgres.ts";
import { open } from "../support/troupe.ts";

const AGENT = { "agents/a.yaml": { instructions: "Help." } };

async function folderWith(...ids: string[]) {
  const dir = project(AGENT);
  const { troupe } = await open(dir);

  for (const id of ids) await (await troupe.start({ id, agent: "a", task: id.repeat(3000) })).result();
  return { dir, troupe };
}

function partsFor(dir: string, target = openSqliteLog(":memory:")) {
  const source = openSqliteLog(join(dir, ".troupe/log.db"));
  onTestFinished(() => source.close());

  const presence = lockPresence(join(dir, ".troupe/hosts"));
  return { source, target, presence, clock: systemClock, newId: () => crypto.randomUUID(), onProgress() {} };
}

const withoutPositions = (items) =>
  items.filter(({ kind }) => kind !== "mark").map((item) => ({ ...item, position: "" }));

describe("a migration", () => {
  it("goes on from wherever it was cut off, and nothing may drive the target until then", async () => {
    const { dir, troupe } = await folderWith("a", "b");
    await troupe.close();
    const commits = await everything(partsFor(dir).source);

    for (let cut = 1; cut <= commits.length + 1; cut++) {
      const parts = partsFor(dir);
      let appends = 0;
      const failing = new Proxy(parts.target, {
        get: (log, name) =>
          name === "append" && appends++ === cut ? () => Promise.reject(new Error("cut")) : log[name].bind(log),
      });

      await expect(migrate({ ...parts, target: failing })).rejects.toThrow("cut");
      await expect(checkNotMigrating(parts.target)).rejects.toThrow("only partly copied");

      expect(await migrate(parts)).toEqual({ commits: commits.length, copied: commits.length - cut + 1 });
      expect(withoutPositions(await everything(parts.target))).toEqual(withoutPositions(commits));
      await checkNotMigrating(parts.target);
    }
  });

  it("joins several folders in one log, but copies nothing if an id has two histories", async () => {
    const folders = [await folderWith("a"), await folderWith("b"), await folderWith("c", "a")];
    for (const { troupe } of folders) await troupe.close();
    const { target } = partsFor(folders[0].dir);

    await migrate(partsFor(folders[0].dir, target));
    await migrate(partsFor(folders[1].dir, target));
    const before = await everything(target);

    await expect(migrate(partsFor(folders[2].dir, target))).rejects.toThrow("under these ids: a. Nothing was copied.");
    expect(await everything(target)).toEqual(before);
    expect(before.map(({ stream }) => stream)).toEqual(expect.arrayContaining(["a", "b"]));
  });

  it("is refused while a process drives the folder", async () => {
    const { dir } = await folderWith("a");
    await expect(migrate(partsFor(dir))).rejects.toThrow("A process is driving runs in this folder");
  });
});

describe.skipIf(!hasNats || !hasPostgres)("troupe migrate (needs nats-server and PostgreSQL)", () => {
  it.each<LogKind>(["PostgreSQL", "the EventStoreDB double"])("lets a waiting run finish on %s", async (log) => {
    const files = {
      "workflows/w.yaml": {
        steps: { a: { tool: "shell", with: { command: "echo done", needs: ["network"] } } },
        output: "{{ input.text | size }}",
      },
    };
    const dir = project(files);
    await cli(dir, ["run", "--workflow", "w", "--id", "r", "--input", JSON.stringify({ text: "x".repeat(9000) })]);
    const { env } = await startServers(log, onTestFinished);

    const { commits, copied } = (await cli(dir, ["migrate", "--json"], env)).json();
    expect([copied, (await cli(dir, ["migrate", "--json"], env)).json()]).toEqual([commits, { commits, copied: 0 }]);
    expect(withoutPositions(await eventsOf(folder(), "r", env))).toEqual(withoutPositions(await eventsOf(dir, "r")));

    await startHost(project(files), [], env, onTestFinished);
    expect(await cli(dir, ["migrate"], env)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("Hosts are running"),
    });
    expect((await cli(dir, ["approve", "r"])).stderr).toContain("have been migrated");
    expect((await cli(dir, ["approve", "r"], { ...env, TROUPE_BUS: "" })).stderr).toContain("belongs to a cluster");
    expect(await cli(folder(), ["approve", "r"], env)).toMatchObject({ status: 0, stdout: "9000\n" });
  });
});
