import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, it } from "vitest";
import { cli } from "../support/cli.ts";
import { folder } from "../support/folder.ts";

it("the refund example waits for approval, and pays once", async () => {
  const dir = folder();
  cpSync("examples/refund", dir, { recursive: true, filter: (path) => !/\.troupe|refunds\.jsonl/.test(path) });
  const start = ["run", "--workflow", "refund", "--input", '{"order": "9"}', "--id", "refund-9"];

  expect((await cli(dir, start)).status).toBe(3);
  expect(await cli(dir, ["approve", "refund-9"])).toMatchObject({
    status: 0,
    stdout: "Your refund of $9.00 is on its way.\n",
  });
  expect((await cli(dir, start)).status).toBe(0);
  expect(JSON.parse(readFileSync(join(dir, "refunds.jsonl"), "utf8"))).toMatchObject({ order: "9", cents: 900 });
});

it("the reminder example rings, through the built library, and lets its process end", () => {
  const output = execFileSync(
    process.execPath,
    [resolve("node_modules/.bin/jiti"), resolve("examples/reminder/reminder.ts")],
    {
      cwd: folder(),
      encoding: "utf8",
    },
  );
  expect(output).toBe("Tea\n");
});
