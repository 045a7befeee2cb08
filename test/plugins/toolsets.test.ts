import { describe, expect, it } from "vitest";
import { loadProject } from "../../services/system/project.ts";
import { secretsIn } from "../../services/system/secrets.ts";
import { offersOf } from "../../services/toolsets/members.ts";
import { project } from "../support/folder.ts";
import { open } from "../support/troupe.ts";

const reference = (name: string) => `\${${name}}`;
const members = [{ name: "delete_file", description: "", input: {}, readOnly: false, run: async () => null }];

describe("a toolset's terms", () => {
  it("make a tool with a role of its own ask, even where the others do not", () => {
    const offers = offersOf("mcp:a", members, { approval: false, tools: { delete_file: { role: "ops" } } });
    expect(offers.get("mcp:a.delete_file")?.tool.approval).toMatchObject({ role: "ops" });
  });

  it("are refused if they guard a tool that is not there, and not if they only trust one", () => {
    expect(() => offersOf("mcp:a", members, { tools: { delete_fil: { approval: true } } })).toThrow('"delete_file"?');
    expect(offersOf("mcp:a", members, { tools: { gone: { approval: false } } }).size).toBe(1);
  });

  it("are warned about, once its tools are known, if they pick one that is not there", async () => {
    const { troupe } = await open(project({ "troupe.yaml": { apis: { a: { web: true, only: "fech" } } } }));

    await troupe.tools();
    expect(troupe.warnings).toEqual(['api:a: "only" names "fech", which is none of its tools. Did you mean "fetch"?']);
  });
});

it("of a toolset's variables, keys are secret wherever they stand, and words and folders are not", async () => {
  const mcpServers = {
    a: {
      command: "a",
      args: [reference("PASS"), reference("FOLDER")],
      env: { MODE: reference("MODE"), ID: reference("ID") },
    },
    b: { url: reference("HOOK") },
  };
  const env = {
    PASS: "abcdefghij0123456789",
    FOLDER: "/srv/abcdefghij9876543210",
    MODE: "production",
    ID: "user-41:7",
    HOOK: "https://mcp.example/s/ZYXWVUTSRQ0123456789/mcp",
  };

  const loaded = await loadProject({ dir: project({ "troupe.yaml": { mcpServers } }), env });
  expect(secretsIn(loaded)).toEqual(["abcdefghij0123456789", "user-41:7", "ZYXWVUTSRQ0123456789"]);
});
