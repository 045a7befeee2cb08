import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { cli, eventsOf, launch } from "../support/cli.ts";
import { folder } from "../support/folder.ts";
import { goalModel } from "../support/goal-model.ts";
import { startModelServer } from "../support/model-server/index.ts";

const folderOf = (stderr: string) => /in (\S+troupe-tour-\w+)/.exec(stderr)?.[1] ?? "";

it("says first that its model is scripted, and then does all that it tells of", async () => {
  const elsewhere = { TROUPE_BUS: "nats://127.0.0.1:1", TROUPE_EMBEDDING: "mistral/mistral-embed" };
  const { status, stderr, stdout } = await cli(folder(), ["tour", "--prefer-my-model"], {
    ...elsewhere,
    TMPDIR: folder(),
  });

  expect([status, stderr.split("\n")[0]]).toEqual([0, expect.stringContaining("SCRIPTED")]);
  expect(stdout).toMatch(/^NOTES\.md now describes/);
  expect(stderr).toMatch(
    /Approved by 3 votes.*tour +interrupted.*Run tour completed.*handbook\/fines\.md:5-8.*Run fine is waiting.*Run fine completed.*State: voting.*would go as recorded/s,
  );

  const dir = folderOf(stderr);
  const size = (name: string) => statSync(join(dir, "src", name)).size;
  const largest = readdirSync(join(dir, "src")).sort((a, b) => size(b) - size(a));
  const plans = (await eventsOf(dir, "tour")).filter(
    ({ type, stream }) => type === "agent.replied" && /plan/.test(stream),
  );

  expect(readFileSync(join(dir, "NOTES.md"), "utf8").match(/\w+\.js/g)).toEqual(largest.slice(0, 3));
  expect(readFileSync(join(dir, "waivers.csv"), "utf8")).toBe("41,340\n");
  expect(plans).toHaveLength(1);
});

it("uses the user's model when asked to and there is one", async () => {
  const server = await startModelServer({ respond: goalModel() });
  onTestFinished(() => server.close());

  const { status, stderr } = await cli(folder(), ["tour", "--prefer-my-model"], {
    ...server.env("openai"),
    TMPDIR: folder(),
  });

  expect([status, stderr.split("\n")[0]]).toEqual([0, expect.stringContaining("uses your model, openai/")]);
  expect(readFileSync(join(folderOf(stderr), "NOTES.md"), "utf8")).toContain("src/loans.js");
});

it("stops at Ctrl-C, and stops the command that it was running", async () => {
  const { child, ended } = launch(folder(), ["tour"], { TMPDIR: folder() });
  child.stderr.on("data", (text) => text.includes("▸ plan-1") && child.kill("SIGINT"));

  const { status, stderr } = await ended;
  expect([status, stderr.includes("Run tour is interrupted"), stderr.includes("2. ")]).toEqual([130, true, false]);
});
