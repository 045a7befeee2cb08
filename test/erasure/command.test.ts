import { describe, expect, it } from "vitest";
import { STEPS } from "../../infra/log/sqlite/schema.ts";
import { openDatabase } from "../../infra/sqlite/database.ts";
import { upgrade } from "../../infra/sqlite/format.ts";
import { cli } from "../support/cli.ts";
import { project } from "../support/folder.ts";
import { filesHolding } from "../support/traces.ts";
import { complete, PLANTED, stage } from "./stage.ts";

describe("troupe forget", () => {
  it("only shows what would go until it has --yes, and then erases under a process that has the files open", async () => {
    const { troupe, dir, data } = await stage();
    await complete(troupe, { id: "r", agent: "clerk", task: PLANTED });
    await troupe.memory().list();

    const [unasked, dry] = [await cli(dir, ["forget", "r"]), await cli(dir, ["forget", "r", "--dry-run", "--json"])];
    expect(unasked).toMatchObject({ status: 2, stderr: expect.stringMatching(/1 run and 1 memory.*Add --yes/s) });
    expect(dry.json()).toMatchObject({ runs: ["r"], memories: 1 });
    expect(filesHolding(data, PLANTED)).not.toEqual([]);

    expect(await cli(dir, ["forget", "r", "--yes"])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^Forgot 1 run.*Out of reach.*write_file/s),
    });
    expect(filesHolding(data, PLANTED)).toEqual([]);
    expect(await troupe.runs()).toEqual([]);
  });

  it("works in several processes at once, which race to upgrade a log of format 1", async () => {
    const dir = project({ ".troupe/.gitignore": "*" });
    const file = `${dir}/.troupe/log.db`;
    const ids = ["a", "b", "c", "d"];

    const old = openDatabase(file, "FULL");
    upgrade(old, file, STEPS.slice(0, 1));
    const events = [{ type: "note.taken", data: { text: PLANTED } }];
    const body = JSON.stringify({ id: "c1", at: 1, causes: [], events, changes: [], state: "on" });
    const insert = old.prepare("INSERT INTO commits VALUES (NULL, @stream, @stream, 1, 'note', NULL, 1, @body)");
    for (const id of ids) insert.run({ stream: `note:${id}`, body });
    old.close();
    expect(filesHolding(dir, PLANTED)).not.toEqual([]);

    const results = await Promise.all(ids.map((id) => cli(dir, ["forget", `note:${id}`, "--yes", "--json"])));

    expect(results.map((result) => result.json())).toMatchObject(ids.map((id) => ({ actors: [`note:${id}`] })));
    expect(filesHolding(dir, PLANTED)).toEqual([]);
  });

  it.each([[[]], [["r", "--subject", "ann"]]])("needs exactly one target, and not %j", async (args) => {
    const { dir } = await stage();
    expect(await cli(dir, ["forget", "--yes", ...args])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("Name one thing"),
    });
  });
});
