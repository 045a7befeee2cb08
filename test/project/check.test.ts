// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the settings name variables in this way
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { textOf } from "../../services/check/remark.ts";
import { checkFolder } from "../../services/system/check.ts";
import { z } from "../../services/system/index.ts";
import { loadProject } from "../../services/system/project.ts";
import { cli } from "../support/cli.ts";
import { type Files, folder, project } from "../support/folder.ts";
import { tool } from "../support/troupe.ts";

const NAP = "steps: { a: { sleep: 1s } }";
const PAY = `import { defineTool, z } from "troupe";

export default defineTool({
  name: "pay",
  description: "Pay", input: z.object({}), approval: { role: "finance" }, run() {},
});`;

const problemsIn = async (dir: string) => (await checkFolder(dir)).problems.map(textOf);
const starting = (...lines: string[]) =>
  lines.map((line) => expect.toSatisfy((text) => text.startsWith(line), `starts with ${line}`));

describe("troupe check", () => {
  it("counts what it checked, tells of schedules and warnings, and leaves nothing behind", async () => {
    const dir = project({
      "troupe.yaml": "roles: { finance: ana }",
      "plugins/pay.ts": PAY,
      "agents/a.yaml": "instructions: Hi\noptional: [serch]",
      "workflows/w.yaml": `schedule: { cron: 0 9 * * *, timezone: Asia/Tokyo }\n${NAP}`,
    });
    const { status, stdout } = await cli(dir, ["check"]);

    expect([status, ...stdout.trim().split("\n")]).toEqual([
      0,
      expect.stringMatching(/^agents\/a\.yaml:2: warning: There is no tool "serch"/),
      expect.stringMatching(/^Workflow "w" next starts at [\d-]+ 09:00:00 Asia\/Tokyo, if `troupe host` is running/),
      "Checked the settings, 1 agent, 1 workflow, 0 prompts, 1 tool: no problems.",
    ]);
    expect(readdirSync(dir)).not.toContain(".troupe");
  });

  const X = 'url: "${UNSET}", requests: { echo: { description: D } }';

  it.each([
    [`apis: { a: { ${X}, role: admn } }`, 'there is no role "admn"'],
    ["mcpServers: { a: { command: a, tools: { x: { role: admn } } } }", 'there is no role "admn"'],
    [`apis: { a: { ${X}, auth: { bearer: $TOKEN } } }`, '"auth.bearer" is used just as it is written'],
    ["mcpServers: { a: { command: a, env: { KEY: $KEY } } }", '"env.KEY" is used just as it is written'],
    [
      `apis: { a: { ${X}, only: [ecko] } }`,
      'api:a: "only" names "ecko", which is none of its tools. Did you mean "echo"?',
    ],
    [`apis: { a: { ${X}, tools: { xx: { timeout: 1s } } } }`, 'api:a: "tools" names "xx"'],
    ["apis: { a: { url: http://a.test, openapi: nope.yaml } }", "api:a: nope.yaml: there is no such file"],
    ["apis: { a: { url: a.test, grpc: nope.proto } }", "api:a: nope.proto: there is no such file"],
    ["databases: { a: nope.db }", "db:a: There is no file at"],
  ])("finds, with no server, the flaw in %s", async (entry, message) => {
    const dir = project({ "troupe.yaml": `roles: { admin: ada }\n${entry}` });
    expect(await problemsIn(dir)).toEqual(starting(`troupe.yaml:2: ${message}`));
  });

  it("passes toolsets whose variables and servers are elsewhere", async () => {
    const apis = `apis: { web: true, a: { ${X}, only: "e*", auth: { bearer: "\${TOKEN}" } }, b: { openapi: "https://a.invalid/a" } }`;
    const databases = 'databases: { a: "${DB}", b: "postgres://a.invalid/a" }';
    expect(await problemsIn(project({ "troupe.yaml": `${apis}\n${databases}` }))).toEqual([]);
  });

  it("exits 2 with its problems as JSON, and still writes the schemas", async () => {
    const dir = project({ "troupe.yaml": "\nmodle: a/b" });
    const { status, json } = await cli(dir, ["check", "--json", "--schemas"]);

    expect([status, json().problems]).toEqual([
      2,
      [{ file: "troupe.yaml", line: 2, message: 'unknown key "modle". Did you mean "model"?' }],
    ]);
    expect(readdirSync(join(dir, ".troupe/schemas"))).toEqual(["agent.json", "troupe.json", "workflow.json"]);
  });

  it.each<[string, Files, string[]]>([
    [
      "several flaws of one file",
      {
        "agents/a.yaml": "instructions: Hi\ntools:\n  - shel\n  - reed_file",
        "workflows/keys.yaml": "concurency: 2\nsteps:\n  a: { sleep: 1s, need: b }",
        "workflows/w.yaml": 'steps:\n  a: { tool: shel }\n  b: { sleep: soon }\n  c: { sleep: "{{ item }}", needs: d }',
      },
      [
        "agents/a.yaml:3:",
        "agents/a.yaml:4:",
        "workflows/keys.yaml:1:",
        "workflows/keys.yaml:3:",
        "workflows/w.yaml:2:",
        "workflows/w.yaml:3:",
        'workflows/w.yaml:4: step "c" needs "d"',
        'workflows/w.yaml:4: "item" is known only',
      ],
    ],
    [
      "a question that is not there",
      { "workflows/w.yaml": 'steps:\n  a: { tool: ask_user }\n  b: { tool: ask_user, with: { question: " " } }' },
      ['workflows/w.yaml:2: step "a": ask_user needs a "question"', "workflows/w.yaml:3:"],
    ],
    [
      "unknown providers",
      {
        ".env": "A=1\nTROUPE_MODEL=gpt",
        "troupe.yaml": "model:\n  - openai/x\n  - antropic/x\nproviders:\n  opnai: {}",
        "agents/a.yaml": "instructions: Hi\nmodel: gemni/x",
        "workflows/w.yaml":
          "steps:\n  a:\n    debate: Why?\n    members:\n      - a\n      - { agent: a, name: b, model: x/y }",
      },
      [
        '.env:2: "gpt" is not a model',
        'agents/a.yaml:2: There is no provider "gemni"',
        "troupe.yaml:3:",
        "troupe.yaml:5:",
        "workflows/w.yaml:6:",
      ],
    ],
    [
      "whatever stands on a broken definition",
      {
        "agents/a.yaml": "instructions: Hi\nagents: [b]",
        "agents/b.yaml": "instructions: Hi\nagents: [a, c]",
        "agents/c.yaml": "instruction: Hi",
        "workflows/u.yaml": "steps:\n  s: { workflow: v }",
        "workflows/v.yaml": "steps:\n  s: { agent: a, task: Go }",
      },
      [
        'agents/a.yaml:2: the agent "b" is broken',
        'agents/b.yaml:2: the agent "c" is broken: agents/c.yaml:1: unknown key',
        "agents/c.yaml:1:",
        'workflows/u.yaml:2: the workflow "v" is broken',
        'workflows/v.yaml:2: the agent "a" is broken',
      ],
    ],
    [
      "the input of a nested workflow",
      {
        "workflows/inner.yaml": `input: { n: integer, note: string? }\n${NAP}`,
        "workflows/w.yaml":
          "steps:\n  a: { workflow: inner, with: { n: 1, note: null } }\n  b: { workflow: inner, with: { n: x, m: 1 } }",
      },
      [
        'workflows/w.yaml:3: in what step "b" gives workflow "inner", unknown key "m"',
        'workflows/w.yaml:3: in what step "b" gives workflow "inner", "n": expected number',
      ],
    ],
    ["a role that nobody has", { "plugins/pay.ts": PAY }, ['plugins/pay.ts:4: tool "pay": there is no role "finance"']],
    ["another environment's settings", { "troupe.prod.yaml": "\ncache: 5" }, ["troupe.prod.yaml:2:"]],
    [
      "files that are not read, unless they were set aside",
      {
        "workflows/x.yaml.txt": NAP,
        "workflows/old/x.yaml": NAP,
        "workflows/_drafts/x.yaml": NAP,
        "workflows/x.yaml.bak": NAP,
        "workflows/README.md": "",
        "plugins/a.cjs": "",
        "plugins/a.test.ts": "",
        "plugins/lib/b.ts": "",
      },
      ["plugins/a.cjs:1: it is not read", "workflows/old:1: folders in", "workflows/x.yaml.txt:1: it is not read"],
    ],
  ])("finds %s", async (_, files, lines) => {
    expect(await problemsIn(project(files))).toEqual(starting(...lines));
  });

  it("fails in a folder that has no troupe.yaml", async () => {
    expect(await problemsIn(folder({ "agents/a.yaml": "instructions: Hi", "troupe.yaml.txt": "" }))).toEqual([
      "troupe.yaml:1: there is no such file, so nothing in agents/ is read. Rename troupe.yaml.txt.",
    ]);
  });
});

describe("a tool's arguments", () => {
  const never = () => expect.unreachable("the tool's own code ran");
  const input = z.object({
    cents: z.int().positive(),
    to: z.email().optional(),
    speed: z.enum(["slow", "fast"]).default("slow"),
    lines: z.array(z.object({ sku: z.string() })).optional(),
    either: z.union([z.number(), z.boolean()]).nullish(),
    coerced: z.coerce.number().optional(),
    refined: z.string().refine(never).transform(never).optional(),
    prepared: z.preprocess(never, z.number()).optional(),
  });

  async function flawsOf(given: object) {
    const dir = project({ "workflows/w.yaml": { steps: { a: { tool: "pay", with: given } } } });
    const { warnings } = await loadProject({ dir, plugins: [tool("pay", { input })] });
    return warnings.map((warning) => warning.replace(/^workflows\/w\.yaml:(\d+): in what .*?, /, "$1 "));
  }

  it.each([
    { cents: "{{ input.n }}", to: "{{ input.who }}@example.com", speed: "{{ input.a }}{{ input.b }}" },
    { cents: "9" },
    { cents: 1, lines: ["{{ input.line }}", { sku: "a" }], either: null, coerced: "5", refined: "x", prepared: "x" },
  ])("pass when a run could take them (%#)", async (given) => {
    expect(await flawsOf(given)).toEqual([]);
  });

  it.each([
    [{}, '5 "cents" is missing.'],
    [{ cent: 1 }, '6 unknown key "cent". Did you mean "cents"?'],
    [{ cents: "nine" }, '6 "cents": expected number, received string.'],
    [{ cents: "{{ input.n }}00" }, '6 "cents": expected number, received string.'],
    [{ cents: -1 }, '6 "cents": expected number to be >0.'],
    [{ cents: 1, speed: "quick" }, '7 "speed": expected one of'],
    [{ cents: 1, lines: [{ sku: "a", size: 1 }] }, '10 unknown key "lines.0.size".'],
    [{ cents: 1, either: "x" }, '7 "either": expected number'],
    [{ cents: 1, refined: 1 }, '7 "refined": expected string'],
  ])("are a flaw at load: %j", async (given, flaw) => {
    expect(await flawsOf(given)).toEqual(starting(flaw));
  });
});

describe("a step's keys", () => {
  const load = (keys: string) =>
    loadProject({ dir: project({ "workflows/w.yaml": `input:\nconcurrency:\nsteps:\n  a:\n    ${keys}` }) });

  it.each([
    ["retry: 3", { retry: { times: 3, wait: 1000 } }],
    ['retry: { times: "3", wait: }', { retry: { times: 3, wait: 1000 } }],
    ['optional: "yes"\n    diagnose: "False"', { isOptional: true, diagnose: false }],
    ["if: input.n > 3", { if: "{{ input.n > 3 }}" }],
    ["if: false", { if: "{{ false }}" }],
    ["retry:\n    timeout:\n    needs:\n    with:\n    task:", { retry: undefined, timeout: undefined, needs: [] }],
  ])("read %j", async (keys, step) => {
    const { workflows } = await load(`tool: list_files\n    ${keys}`);
    expect(workflows.get("w").steps).toMatchObject([step]);
  });

  it.each([
    ["retry: often", '"steps.a.retry": expected number'],
    ["retry: 500", '"steps.a.retry": expected number to be <=100'],
    ["retry: { time: 3, times: 1 }", 'unknown key "time"'],
    ["retyr:", 'unknown key "retyr"'],
    ["needs: { a: 1 }", '"steps.a.needs": expected string'],
    ["timeout: 30", "must be a time with its unit"],
    ["if:", "must be a condition"],
    ["role:", "must be the name of a role"],
    ["for_each:", "must be a list"],
    ["if: input.n > #3", "must be one expression"],
    ["if: input.a && input.b", "Liquid has and, or, not"],
    ["if: !input.a", "put quotes round"],
    ["if: {{ input.a }}", "put quotes round"],
  ])("refuse %j at its line", async (keys, message) => {
    const { warnings } = await load(`tool: list_files\n    ${keys}`);

    expect(warnings).toEqual([expect.stringContaining(message)]);
    expect(warnings).toEqual(starting("workflows/w.yaml:6: "));
  });
});
