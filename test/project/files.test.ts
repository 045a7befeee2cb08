import { describe, expect, it } from "vitest";
import { loadSettings } from "../../services/project/settings/settings.ts";
import { defineAgent } from "../../services/system/index.ts";
import { folder, project } from "../support/folder.ts";
import { open, seen } from "../support/troupe.ts";

const warningsFor = async (files: Parameters<typeof project>[0], options = {}) =>
  (await open(project(files), options)).troupe.warnings;

describe("settings", () => {
  it("come in layers: troupe.yaml, its overlay, .env, the environment", () => {
    const dir = folder({
      "troupe.yaml": "model: a/1\nallow: npm test\nlimits: { turns: 5, time: 1h30m }",
      "troupe.ci.yml": "model: [b/2, b/3]\nlimits: { turns: 7 }",
    });
    const withDotenv = project({ "troupe.yaml": "model: a/1", ".env": 'export TROUPE_MODEL="c/4, c/5" # mine' });

    expect(loadSettings(dir, {})).toMatchObject({ models: ["a/1"], allow: ["npm test"] });
    expect(loadSettings(dir, { TROUPE_ENV: "ci" })).toMatchObject({
      models: ["b/2", "b/3"],
      limits: { turns: 7, time: 5_400_000 },
    });
    expect(loadSettings(withDotenv, {}).models).toEqual(["c/4", "c/5"]);
    expect(loadSettings(withDotenv, { TROUPE_MODEL: "d/6" }).models).toEqual(["d/6"]);
  });

  it.each([
    ["# mine\nmodle: a/b", 'troupe.yaml:2: unknown key "modle". Did you mean "model"?'],
    ["limits:\n  turns: 3\n  time: 90", /^troupe\.yaml:3: "limits.time" must be a time with its unit/],
    ["model: [a/b\nallow: x", /^troupe\.yaml:1: not valid YAML: a bracket is opened here/],
  ])("name the file, line and cause for %j", (text, message) => {
    expect(() => loadSettings(folder({ "troupe.yaml": text }), {})).toThrow(message);
  });

  it("choose the command's model over the agent's, and the agent's over their own", async () => {
    const { troupe, requests } = await open(
      project({ "agents/own.yaml": "instructions: Hi\nmodel: script/agent", "agents/plain.yaml": "instructions: Hi" }),
    );

    for (const start of [{ agent: "plain" }, { agent: "own" }, { agent: "own", model: "script/flag" }]) {
      await (await troupe.start({ ...start, task: "Go" })).result();
    }

    expect(requests.map(({ model }) => model)).toEqual(["script/test", "script/agent", "script/flag"]);
  });

  it("choose a model for each provider that has a key", async () => {
    const { troupe } = await open(project({ "agents/a.yaml": "instructions: Hi" }), {
      env: { MISTRAL_API_KEY: "k1", GEMINI_API_KEY: "k2" },
    });
    const { data } = await seen(await troupe.start({ agent: "a", task: "Go" }), "agent.started");

    expect(data.definition).toMatchObject({ models: ["gemini/gemini-3.8-flash", "mistral/mistral-large-latest"] });
  });

  it.each([
    ["claude", /"claude" is not a model\. Write PROVIDER\/MODEL/],
    ["antropic/x", /no provider "antropic"\. Did you mean "anthropic"/],
    ["anthropic/x", /anthropic, which has no key\. Set ANTHROPIC_API_KEY/],
  ])("refuse to start on the model %s", async (model, message) => {
    const { troupe } = await open(folder());

    await expect(troupe.start({ goal: "Go", model })).rejects.toThrow(message);
    expect(await troupe.runs()).toEqual([]);
  });
});

it("reads nothing without a troupe.yaml, and says so", async () => {
  const dir = folder({
    "agents/a.yaml": "instructions: Hi",
    "plugins/boom.js": "throw new Error('loaded')",
    ".env": "ANTHROPIC_API_KEY=sk-12345678",
  });
  const { troupe } = await open(dir, { env: {} });

  expect(troupe.warnings).toEqual([]);
  await expect(troupe.start({ agent: "a", task: "Go" })).rejects.toThrow(
    /agents\/ is loaded only beside a troupe\.yaml/,
  );
  await expect(troupe.start({ goal: "Go" })).rejects.toThrow(/\.env here is loaded only beside a troupe\.yaml/);
});

describe("an agent's file", () => {
  const CLEAN = "# Café\ninstructions: |\n  Parle français.\n  Merci.\ntools: [read_file]\nlimits:\n  turns: 3\n";

  it.each([
    ["a.yml", CLEAN],
    ["a.YAML", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
    ["a.yaml", Buffer.from(`\ufeff${CLEAN}`, "utf16le")],
    ["a.yaml", Buffer.from(CLEAN, "latin1")],
    ["a.yaml", `---\n${CLEAN.replace("3", '"3"').replace("[read_file]", "read_file")}---\n`],
    ["a.yaml", CLEAN.replace(/instructions:.*Merci\./s, "prompt: french")],
  ])("gives the same agent however it was saved (%#)", async (name, content) => {
    const { troupe } = await open(
      project({ [`agents/${name}`]: content, "prompts/french.md": "Parle français.\r\nMerci.\r\n" }),
    );
    const { data } = await seen(await troupe.start({ agent: "a", task: "Go" }), "agent.started");

    expect(data.definition).toMatchObject({
      instructions: "Parle français.\nMerci.\n",
      tools: [{ name: "read_file" }],
      limits: { turns: 3 },
    });
  });

  it.each([
    [
      "instructions: Hi\ntools:\n  - read_file\n  - shel",
      'agents/a.yaml:4: There is no tool "shel". Did you mean "shell"?',
    ],
    ["instruction: Hi", 'agents/a.yaml:1: unknown key "instruction". Did you mean "instructions"?'],
    ["", 'agents/a.yaml:1: an agent needs either "instructions" or "prompt".'],
    ["prompt: absent", 'agents/a.yaml:1: There is no prompt "absent". Write it in prompts/absent.md.'],
    ["prompt: ../.env", 'agents/a.yaml:1: "prompt" must be the name of a file in prompts/, without .md.'],
    [
      "instructions: Hi\noutput: { type: wibble }",
      expect.stringMatching(/^agents\/a\.yaml:2: "output" is not a JSON Schema/),
    ],
    [
      "instructions: Hi\ninstructions: Ho",
      expect.stringMatching(/^agents\/a\.yaml:2: not valid YAML: the key "instructions" is given twice/),
    ],
  ])("%j is reported by line", async (text, warning) => {
    expect(await warningsFor({ "agents/a.yaml": text })).toEqual([warning]);
  });

  it("shares one registry with agents made in code", async () => {
    expect(
      await warningsFor(
        { "agents/a.yaml": "instructions: Hi" },
        { plugins: [defineAgent({ name: "a", instructions: "Ho" })] },
      ),
    ).toEqual(['agents/a.yaml: the agent "a" is already defined by the plugins option. Rename it.']);
  });
});

describe("a workflow's file", () => {
  const FIRST = "steps:\n  check: { tool: list_files }\n";
  const bomb = Array.from({ length: 30 }, (_, level) => `k${level + 1}: &a${level + 1} [*a${level}, *a${level}]`).join(
    "\n",
  );

  it.each([
    [
      `${FIRST}  pay:\n    tool: list_files\n    needs: [chek]`,
      ':5: step "pay" needs "chek", which does not exist. Did you mean "check"?',
    ],
    [
      "steps:\n  ok: { sleep: 1s }\n  a: { sleep: 1s, needs: [ok, b] }\n  b: { sleep: 1s, needs: a }",
      ":3: steps wait for each other in a cycle: a → b → a.",
    ],
    [`${FIRST}  pay: { tool: shell, need: [check] }`, ':3: unknown key "need" in "steps.pay". Did you mean "needs"?'],
    [`${FIRST}  pay: { agent: nobody, task: Hi }`, ':3: There is no agent "nobody".'],
    [`${FIRST}  pay: { needs: [check] }`, ':3: step "pay" needs exactly one of: tool, agent, workflow'],
    [
      `${FIRST}  pay:\n    tool: shell\n    with:\n      command: "{{ steps.check.output }}"`,
      ':6: step "pay" reads "check", so add "check" to its needs.',
    ],
    [`${FIRST}output: "{{ steps[input.name].output }}"`, ":3: name the step that the template reads"],
    [`${FIRST}output: "{{ inputs.x }}"`, ':3: a template cannot read "inputs". Did you mean "input"?'],
    [`${FIRST}output: "{{ steps.check }}"`, ":3: a step's result is steps.check.output."],
    [`${FIRST}output: "{% include '.env' %}"`, ':3: the template is not valid: tag "include" not found.'],
    [`${FIRST}output: "{{ 'now' | date: '%s' }}"`, ":3: the template is not valid: undefined filter: date."],
    [`${FIRST}output: {{ input.x }}`, ":3: put quotes round a value that starts with {{."],
    ["steps: {}", ":1: a workflow has from 1 to 100000 steps"],
    [`k0: &a0 x\n${bomb}`, ": with its aliases written out, it is over the limit of 2 million values"],
  ])("is refused with its flaw (%#), and the others still run", async (text, flaw) => {
    const { troupe } = await open(project({ "workflows/bad.yaml": text, "workflows/good.yaml": FIRST }));

    expect(troupe.warnings).toEqual([expect.stringContaining(flaw)]);
    await expect(troupe.start({ workflow: "bad" })).rejects.toThrow(/^workflows\/bad\.yaml/);
    expect((await (await troupe.start({ workflow: "good" })).result()).status).toBe("completed");
  });
});
