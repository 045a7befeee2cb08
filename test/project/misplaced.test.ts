import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { loadProject } from "../../services/system/project.ts";
import { cli } from "../support/cli.ts";
import { folder, project, write } from "../support/folder.ts";

const AGENT = "instructions: Hi";

it.each(["troupe.yaml.txt", "troupe.YAML", "Troupe.yaml", "troupe.yaml.yaml", "troup.yml", "troupe.json"])(
  "a run is told that %s makes no project",
  async (name) => {
    const { warnings } = await loadProject({ dir: folder({ [name]: "" }), env: {} });
    expect(warnings).toEqual([`${name} is not read, so this folder is no project. Rename it to troupe.yaml.`]);
  },
);

it("other programs' files are not taken for misnamed settings", async () => {
  const dir = folder({ "route.yaml": "", "group.yml": "", "troupe.yaml.bak": "", "troupe.js": "" });
  expect((await loadProject({ dir, env: {} })).warnings).toEqual([]);
});

it.each([
  [".env.txt", ".env"],
  ["troupe.prod.yaml.txt", "troupe.prod.yaml"],
])("%s is said not to be read, until there is a %s", async (name, meant) => {
  const dir = project({ [name]: "" });
  expect((await loadProject({ dir, env: {} })).warnings).toEqual([`${name}: it is not read. Rename it to ${meant}.`]);

  write(dir, { [meant]: "" });
  expect((await loadProject({ dir, env: {} })).warnings).toEqual([]);
});

it.each([
  ["agent/a.yaml", "agent/: this folder is not read. Did you mean agents/?"],
  ["agnets/a.yaml", "agnets/: this folder is not read. Did you mean agents/?"],
  ["agents/a.yaml.txt", "agents/a.yaml.txt: it is not read: agents/ takes only NAME.yaml."],
])("the message about a missing agent points to %s", async (path, hint) => {
  const { agents } = await loadProject({ dir: project({ [path]: AGENT }), env: {} });
  expect(() => agents.get("a")).toThrow(`Perhaps it is in ${hint}`);
});

it.each([[["tools", "call", "list_files"]], [["approve", "r"]], [["resume"]], [["check"]]])(
  "troupe %j in a subfolder says where the project is",
  async (args) => {
    const dir = project({ "src/lib/a.txt": "" });
    const { stdout, stderr } = await cli(join(dir, "src/lib"), args);

    expect(stdout + stderr).toContain(`The project is in ${dir}, not in this folder.`);
    expect(stdout + stderr).toContain("cd ../..");
  },
);

describe("troupe check, of an agent's knowledge bases,", () => {
  it("only warns of one that is yet to be made, and makes no log", async () => {
    const dir = project({ "agents/a.yaml": `${AGENT}\nknowledge: [handbook]` });
    const { status, stdout } = await cli(dir, ["check"]);

    expect(status).toBe(0);
    expect(stdout).toContain('a.yaml:2: warning: there is no knowledge base "handbook". Make it with: troupe kb add');
    expect(readdirSync(dir)).not.toContain(".troupe");
  });

  it("fails on one that is misspelt", async () => {
    const bases = "knowledge:\n  - handbook\n  - handbok\n  - handbook2";
    const dir = project({ "agents/a.yaml": `${AGENT}\n${bases}`, "a.md": "Refunds take a week." });
    await cli(dir, ["kb", "add", "handbook", "a.md"]);

    const { status, json } = await cli(dir, ["check", "--json"]);

    expect(status).toBe(2);
    expect(json()).toMatchObject({
      problems: [{ line: 4, message: 'there is no knowledge base "handbok". Did you mean "handbook"?' }],
      warnings: [{ line: 5 }],
    });
  });
});
