import { describe, expect, it } from "vitest";
import { z } from "zod";
import { Script } from "../../infra/models/script/script.ts";
import { unquoted } from "../../services/project/syntax/quoted.ts";
import { parseYaml } from "../../services/project/yaml.ts";
import { loadProject } from "../../services/system/project.ts";
import { type Files, project } from "../support/folder.ts";
import { tool } from "../support/troupe.ts";

const pay = tool("pay", { input: z.object({ order: z.string(), cents: z.int(), rush: z.boolean().optional() }) });
const load = (files: Files) => loadProject({ dir: project(files), env: {}, plugins: [pay] });

describe("a slip in YAML", () => {
  it.each([
    ["limits:\n\tturns: 3", "3: not valid YAML: it is indented with a tab"],
    ["tools: []\ntools: []", '3: not valid YAML: the key "tools" is given twice'],
    ["description: Answer so: briefly", "2: not valid YAML: put quotes round text that holds a colon"],
    ['description: "Hi\n\ntools: []', "2: not valid YAML: a quote is opened here"],
    ["tools: [shell\nmemory: true", "2: not valid YAML: a bracket is opened here"],
    ["description: 'It's me'", "2: not valid YAML: text with an apostrophe needs double quotes"],
    ['description: "C:\\Users"', "2: not valid YAML: between double quotes, a backslash must be doubled"],
    ["// Mine\ntools: []", "2: not valid YAML: a comment begins with #"],
    ["memory:true\ntools: []", "2: not valid YAML: put a space after the colon"],
    ["memory = true\ntools: []", '2: not valid YAML: write "key: value"'],
    ["```", "2: the lines of ``` are Markdown's"],
    ["until: “npm test”", "2: these are curly quotes"],
    ["tools: [‘shell’]", "2: these are curly quotes"],
    ["tools:\n  – shell", '3: an item of a list begins with a plain "-"'],
    ["limits:\n\u00a0\u00a0turns: 3", "3: this line has U+00A0"],
    ["description: Fix issue #12 first", "2: a # begins a comment"],
    ["variables: { id: 12345678901234567891 }", "2: this number has too many digits"],
    ["temperature: 0,5", '2: "temperature": expected number, received string. Write only digits and a point'],
    ["description: 2024", '2: "description": expected string, received number. Put quotes round it.'],
    ["tools: read_file, shell", '2: There is no tool "read_file, shell". Put a list in brackets: [read_file, shell].'],
    [
      "output:\n  type: object\n  propertis: {}",
      '4: JSON Schema has no keyword "propertis". Did you mean "properties"?',
    ],
    ["output: { title: string, answer: string }", '2: "output" is a JSON Schema, and this would check nothing.'],
  ])("such as %j is told by line and cause", async (text, flaw) => {
    const { warnings } = await load({ "agents/a.yaml": `instructions: Hi\n${text}\n` });
    expect(warnings).toEqual([expect.stringContaining(`agents/a.yaml:${flaw}`)]);
  });

  it.each([
    ["Say “yes” or “no”", "Say “yes” or “no”"],
    ["“Yes” or “no”", "“Yes” or “no”"],
    ['"“Yes”"', "“Yes”"],
    ["|\n  “Yes”\n  – see #12", "“Yes”\n– see #12"],
    ["Attention\u00a0! # 12 times", "Attention\u00a0!"],
  ])("is not seen in the text %j", async (written, instructions) => {
    const { agents } = await load({ "agents/a.yaml": `instructions: ${written}` });
    expect(agents.get("a").instructions.trimEnd()).toBe(instructions);
  });

  it("is not looked for in somebody else's document", () => {
    expect(parseYaml({ name: "api.yaml", text: "summary: “Pets”" }, z.unknown())).toEqual({ summary: "“Pets”" });
  });

  it("is told of curly quotes inside a template", async () => {
    const { warnings } = await load({ "workflows/w.yaml": "steps:\n  a:\n    sleep: 1s\n    if: input.n == “x”" });
    expect(warnings).toEqual([expect.stringMatching(/^workflows\/w\.yaml:4: .*curly quotes/)]);
  });
});

describe("a quoted number", () => {
  it("is a number where a tool, a workflow, a schedule or a schema wants one, and otherwise stays text", async () => {
    const { workflows, agents, warnings } = await load({
      "agents/a.yaml": 'instructions: Hi\noutput: { type: array, maxItems: "3", items: { default: "3" } }',
      "workflows/inner.yaml": 'input: { n: { type: integer, default: "2" } }\nsteps: { a: { sleep: 1s } }',
      "workflows/w.yaml": `
        input: { n: "number?" }
        schedule: { cron: 0 9 * * *, input: { n: "-1.5" } }
        steps:
          a: { tool: pay, with: { order: "9", cents: "900", rush: "true" } }
          b: { workflow: inner, with: { n: "4" } }`,
    });

    expect(warnings).toEqual([]);
    expect(workflows.get("w")).toMatchObject({
      schedule: { input: { n: -1.5 } },
      steps: [{ with: { order: "9", cents: 900, rush: true } }, { with: { n: 4 } }],
    });
    expect(workflows.get("inner").input).toMatchObject({ properties: { n: { default: 2 } } });
    expect(agents.get("a").output).toEqual({ type: "array", maxItems: 3, items: { default: "3" } });
  });

  it("is read in the scripted model's file too", () => {
    const text = 'usage: { input: "100", output: "20" }\nreplies: [{ turns: ["42"] }]';

    expect(parseYaml({ name: "script.yaml", text }, Script)).toEqual({
      usage: { input: 100, output: 20 },
      replies: [{ turns: [{ text: "42" }] }],
    });
  });

  it.each<[string, z.ZodType, unknown, unknown]>([
    ["a list that may be null", z.union([z.array(z.number()), z.null()]), ["1", 2], [1, 2]],
    ["a choice of numbers", z.literal([1, 2]), "2", 2],
    ["a union that takes text too", z.union([z.number(), z.string()]), "2", "2"],
    ["a number with a comma", z.number(), "1,000", "1,000"],
    ["a number that would lose digits", z.number(), "9007199254740993", "9007199254740993"],
  ])("is read rightly for %s", (_, schema, given, read) => {
    expect(unquoted(given, schema)).toEqual(read);
  });
});
