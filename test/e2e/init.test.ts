import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { cli } from "../support/cli.ts";
import { folder } from "../support/folder.ts";
import { startModelServer } from "../support/model-server/index.ts";

it("writes a project whose workflow runs with no key, and whose agent runs with one", async () => {
  const parent = folder();
  const dir = join(parent, "my desk");

  expect(await cli(parent, ["init", "my desk"])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("cd 'my desk'"),
  });
  expect((await cli(dir, ["check"])).status).toBe(0);
  expect((await cli(dir, ["run", "--workflow", "hello", "--id", "h"])).status).toBe(3);
  expect((await cli(dir, ["approve", "h"])).stdout).toContain("It counted 9 words");

  const server = await startModelServer({ respond: () => ({ text: "It counts words." }) });
  onTestFinished(() => server.close());
  expect((await cli(dir, ["run", "--agent", "editor", "Go"], server.env("openai"))).stdout).toBe("It counts words.\n");
});

it.each([
  ["no .gitignore", {}, ".env\n"],
  ["one with no last newline", { ".gitignore": "dist" }, "dist\n.env\n"],
  ["one that covers it", { ".gitignore": ".env*\r\n" }, ".env*\r\n"],
])("keeps the new .env private and out of git, given %s", async (_, files, rules) => {
  const dir = folder(files);
  await cli(dir, ["init"]);

  expect([readFileSync(join(dir, ".gitignore"), "utf8"), statSync(join(dir, ".env")).mode & 0o777]).toEqual([
    rules,
    0o600,
  ]);
});

it("leaves a .env that is there", async () => {
  const dir = folder({ ".env": "MINE=1" });
  const { files } = (await cli(dir, ["init", "--json"])).json();

  expect(files.sort()).toEqual(["agents/editor.yaml", "plugins/words.ts", "troupe.yaml", "workflows/hello.yaml"]);
  expect([readFileSync(join(dir, ".env"), "utf8"), existsSync(join(dir, ".gitignore"))]).toEqual(["MINE=1", false]);
});

it.each([
  ["a project", { "troupe.yml": "" }, ".", 1, /a project already/],
  ["a folder whose plugins/ are not Troupe's", { "plugins/deploy.js": "" }, ".", 1, /plugins\/ has files already/],
  ["a file", { notes: "" }, "notes", 2, /^notes cannot be set up/],
])("refuses %s, and writes nothing", async (_, files, target, status, message) => {
  const dir = folder(files);
  const before = readdirSync(dir, { recursive: true });

  expect(await cli(dir, ["init", target])).toMatchObject({ status, stderr: expect.stringMatching(message) });
  expect(readdirSync(dir, { recursive: true })).toEqual(before);
});
