import { readdirSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { expect, it } from "vitest";
import { csv } from "../../services/cli/terminal/csv.ts";
import { table } from "../../services/cli/terminal/table.ts";
import { cli, launch } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { folder, write } from "../support/folder.ts";
import { stage } from "./stage.ts";

const PLUGIN = `
  import { defineProjection } from "troupe";

  export default defineProjection({
    name: "tasks",
    tables: { tasks: { text: "text" } },
    events: ["agent.message.received"],
    async fold({ stream, data }, { tasks }) {
      if (process.env.HOLD) await new Promise(() => {});
      tasks.put({ id: stream, text: data.text });
    },
  });`;

async function withRuns() {
  const { dir, open } = stage();
  const host = await open();
  await host.run("a", '=HYPERLINK("x"), é\n日本');
  await host.run("b", "\x1b[2Jplain");

  write(dir, { "plugins/tasks.ts": PLUGIN });
  return { dir, host };
}

it("neutralises formulas in CSV, and leaves numbers as they are", () => {
  const texts = ["=1", "+1", "-1", "@a", "\t1", " =1", "＝1"];

  expect(
    parse(
      csv(
        ["=h"],
        texts.map((text) => [text]),
      ),
    ),
  ).toEqual([["'=h"], ...texts.map((text) => [`'${text}`])]);
  expect(csv(["a", "b", "c", "d"], [[-1.5, null, 'x"y', "p;q"]])).toBe('a,b,c,d\r\n-1.5,,"x""y","p;q"\r\n');
});

it("keeps a table's cells on their lines and in their columns", () => {
  expect(
    table([
      ["\x1b[31ma\nb", "c"],
      ["d", "e"],
    ]),
  ).toBe("a b  c\nd    e");
});

it("prints runs, stats and queries as CSV, JSON and tables", async () => {
  const { dir } = await withRuns();
  const records = async (...args: string[]) => {
    const { stdout } = await cli(dir, [...args, "--csv"]);
    expect(stdout[0]).toBe("\ufeff");
    return parse(stdout, { bom: true, columns: true });
  };

  expect(await records("runs", "--after", "b")).toMatchObject([{ task: `'=HYPERLINK("x"), é\n日本`, input: "10" }]);
  expect(await records("stats", "--by", "model")).toMatchObject([{ name: "script/test", count: "2" }]);
  expect((await cli(dir, ["sql", "SELECT 2, 1 FROM runs WHERE id = $1", "z", "--csv"])).stdout).toBe("\ufeff2,1\r\n");

  expect((await cli(dir, ["runs", "--limit", "1"])).stderr).toContain("--after b");
  expect((await cli(dir, ["runs", "--text", "PLAIN", "--json"])).json()).toMatchObject([{ id: "b" }]);
  expect((await cli(dir, ["sql", "SELECT text, id FROM tasks WHERE id = 'b'"])).stdout).toBe("text   id\nplain  b\n");
  expect((await cli(dir, ["sql"])).stdout).toContain("tasks\n  id text, text text");
  expect((await cli(dir, ["check"])).stdout).toContain("1 projection: no problems");
  expect(await cli(dir, ["sql", "DELETE FROM runs"])).toMatchObject({ status: 2 });
});

it("leaves a view as it was when its rebuild is killed", async () => {
  const { dir, host } = await withRuns();
  expect(await cli(dir, ["rebuild"])).toMatchObject({ status: 0 });

  const { child, ended } = launch(dir, ["rebuild", "tasks"], { HOLD: "1" });
  await eventually(async () => expect(await host.views.stored()).toHaveLength(3)).finally(() => child.kill("SIGKILL"));
  await ended;

  expect(await host.troupe.sql("SELECT id FROM tasks")).toHaveLength(2);
  await host.run("c");
  expect((await cli(dir, ["sql", "SELECT id FROM tasks", "--json"])).json()).toHaveLength(3);
});

it("answers in a folder that has no runs, and leaves nothing in it", async () => {
  const dir = folder();

  expect((await cli(dir, ["sql", "SELECT count(*) AS n FROM runs", "--json"])).json()).toEqual([{ n: 0 }]);
  expect((await cli(dir, ["stats", "--json"])).json()).toEqual([]);
  expect(await cli(dir, ["rebuild"])).toMatchObject({ status: 0 });
  expect(readdirSync(dir)).toEqual([]);
});
