import { mkdirSync, readdirSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import type { Log } from "../../infra/log/port.ts";
import { openSqliteLog } from "../../infra/log/sqlite/log.ts";
import { backUp } from "../../services/migration/backup.ts";
import { cli } from "../support/cli.ts";
import { project } from "../support/folder.ts";
import { history, seen } from "../support/troupe.ts";
import { settle } from "../support/virtual-clock.ts";
import { FILES, recorded, STARTS, stage } from "./stage.ts";

it("a backup taken in mid-run opens as a folder's log, and the run goes on without paying again", async () => {
  const live = await stage({}, { clerk: () => new Promise(() => {}) });
  const run = await live.troupe.start({ id: "r", ...STARTS.workflow });
  await seen(run, "agent.turn.started");
  await settle();

  expect(await cli(live.dir, ["backup", "copy.db"])).toMatchObject({ status: 0 });
  expect(await cli(live.dir, ["backup", "copy.db"])).toMatchObject({ status: 2 });
  expect(readdirSync(live.dir).filter((name) => name.startsWith("copy"))).toEqual(["copy.db"]);
  expect(statSync(join(live.dir, "copy.db")).mode & 0o777).toBe(0o600);

  const dir = project(FILES);
  mkdirSync(join(dir, ".troupe"));
  renameSync(join(live.dir, "copy.db"), join(dir, ".troupe/log.db"));

  const restored = await stage({}, { clerk: () => "Told." }, dir);
  expect(await history(await restored.troupe.find("r"))).toEqual(await history(run));
  expect(await restored.clock.until((await restored.troupe.resume("r")).result())).toMatchObject({
    status: "completed",
  });
  expect(restored.pay).not.toHaveBeenCalled();
});

it("a run that is erased while a backup is being taken is not left in it", async () => {
  const { log } = await recorded("goal");
  const target = openSqliteLog(":memory:");
  onTestFinished(() => target.close());

  const source: Log = {
    ...log,
    async readAll(after) {
      if (after !== "") await log.erase([{ id: "t", stream: "r", kind: "orchestrator", at: 0 }]);
      return (await log.readAll(after)).slice(0, after === "" ? 10 : undefined);
    },
  };
  await backUp(source, target);

  expect(await target.readAll("", { root: "r" })).toMatchObject([{ events: [{ type: "actor.erased" }] }]);
});
