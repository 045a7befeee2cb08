import { describe, expect, it } from "vitest";
import { cli } from "../support/cli.ts";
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

  it.each([[[]], [["r", "--subject", "ann"]]])("needs exactly one target, and not %j", async (args) => {
    const { dir } = await stage();
    expect(await cli(dir, ["forget", "--yes", ...args])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("Name one thing"),
    });
  });
});
