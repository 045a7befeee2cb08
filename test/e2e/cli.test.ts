import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { CLI, cli, eventsOf, launch } from "../support/cli.ts";
import { folder, project, write } from "../support/folder.ts";

const STACK = /\n\s+at .*:\d+/;
const GATE = `
import { appendFileSync, existsSync, watch } from "node:fs";
import { defineTool, z } from "troupe";

const run = (): Promise<string> => new Promise((resolve) => {
  watch(".", () => existsSync("open") && resolve("through"));
  appendFileSync("entered", "x");
  if (existsSync("open")) resolve("through");
});

export default [
  defineTool({ name: "safe_gate", description: "Waits for a file", input: z.object({}), repeat: "safe", run }),
  defineTool({ name: "gate", description: "Waits for a file", input: z.object({}), run }),
];`;

const FILES = {
  "troupe.yaml": { sandbox: "off" },
  "workflows/say.yaml": {
    steps: { say: { tool: "shell", with: { command: "echo {{ input.word }}" } } },
    output: "{{ steps.say.output }}",
  },
  "workflows/gate.yaml": {
    steps: { first: { tool: "gate" }, second: { tool: "list_files", needs: "first" } },
    output: "{{ steps.first.output }}",
  },
  "workflows/safe.yaml": { steps: { first: { tool: "safe_gate" } }, output: "{{ steps.first.output }}" },
  "plugins/gate.ts": GATE,
};
const say = (word: string, ...flags: string[]) => [
  "run",
  "--workflow",
  "say",
  "--input",
  JSON.stringify({ word }),
  ...flags,
];
const entered = (dir: string) => vi.waitFor(() => readFileSync(join(dir, "entered")), 30_000);

describe("a run that needs approval", () => {
  it("exits 3 with no terminal, says how to answer, and goes on from another process", async () => {
    const dir = project(FILES);

    const waiting = await cli(dir, say("hello", "--id", "r", "--json"));
    const [request] = waiting.json().waiting;
    expect(waiting).toMatchObject({ status: 3, stderr: expect.stringContaining(`troupe approve r ${request.id}`) });
    expect(waiting.json()).toMatchObject({
      id: "r",
      status: "waiting",
      output: null,
      error: null,
      waiting: [{ kind: "approval", tool: "shell", input: { command: "echo hello" } }],
      usage: { input: 0, output: 0, cost: 0 },
    });

    expect(await cli(dir, ["approve", "r"])).toMatchObject({ status: 0, stdout: "hello\n" });
    expect(await cli(dir, ["approve", "r", request.id])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("already been decided"),
    });
  });

  it("exits 1 when it is denied, 0 when it is cancelled as asked, and needs none when it is allowed", async () => {
    const dir = project(FILES);
    await Promise.all(["a", "b"].map((id) => cli(dir, say("hello", "--id", id))));

    expect(await cli(dir, ["deny", "a", "--reason", "Not today"])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("Not today"),
    });
    expect(await cli(dir, ["cancel", "b"])).toMatchObject({
      status: 0,
      stderr: expect.stringContaining("Run b cancelled"),
    });
    expect(await cli(dir, say("hello", "--allow", "echo *"))).toMatchObject({ status: 0, stdout: "hello\n" });
  });
});

describe("several processes in one folder", () => {
  it("start at the same moment, and each finishes its own run", async () => {
    const dir = project(FILES);
    const words = ["one", "two", "three", "four", "five", "six"];

    const runs = await Promise.all(words.map((word) => cli(dir, say(word, "--allow", "echo *"))));

    expect(runs.map(({ stdout }) => stdout.trim())).toEqual(words);
    expect((await cli(dir, ["runs", "--json"])).json().map(({ status }) => status)).toEqual(
      words.map(() => "completed"),
    );
  });

  it("attach to one run, which runs once", async () => {
    const dir = project(FILES);
    const both = [1, 2].map(() => cli(dir, ["run", "--workflow", "gate", "--id", "r"]));
    await entered(dir);
    const following = cli(dir, ["events", "r", "--follow"]);
    expect((await cli(dir, ["show", "r", "--json"])).json().status).toBe("running");

    write(dir, { open: "" });

    for (const run of await Promise.all(both)) expect(run).toMatchObject({ status: 0, stdout: "through\n" });
    expect((await following).stdout).toMatch(/^ +1 .* workflow\.started.*\n +6 .* workflow\.completed .*\n$/s);
    expect(readFileSync(join(dir, "entered"), "utf8")).toBe("x");
  });

  it("leave a detached run to a background process", async () => {
    const dir = project(FILES);

    const detached = await cli(dir, ["run", "--workflow", "gate", "--id", "r", "--detach", "--json"]);
    write(dir, { open: "" });

    expect([detached.status, detached.json().status]).toEqual([0, "running"]);
    expect((await cli(dir, ["events", "r", "--follow"])).stdout).toContain("workflow.completed");
    await vi.waitFor(() => expect(readdirSync(join(dir, ".troupe/hosts"))).toEqual([]), 30_000);
  });
});

describe("Ctrl-C", () => {
  it("exits 130, and a bare resume takes the run up", async () => {
    const dir = project(FILES);
    const { child, ended } = launch(dir, ["run", "--workflow", "safe", "--id", "r", "--json"]);
    await entered(dir);

    child.kill("SIGINT");
    const stopped = await ended;
    expect([stopped.status, stopped.json().status]).toEqual([130, "interrupted"]);
    expect(stopped.stderr).toContain("troupe resume r");

    write(dir, { open: "" });
    expect(await cli(dir, ["resume"])).toMatchObject({ status: 0, stdout: "through\n" });
  });

  it("lets an unsafe call finish first", async () => {
    const dir = project(FILES);
    const { child, ended } = launch(dir, ["run", "--workflow", "gate", "--id", "r"]);
    await entered(dir);

    child.stderr.on("data", (text) => text.includes("cannot be repeated") && write(dir, { open: "" }));
    child.kill("SIGINT");

    expect((await ended).status).toBe(130);
    expect(await cli(dir, ["resume", "r"])).toMatchObject({ status: 0, stdout: "through\n" });
    expect(readFileSync(join(dir, "entered"), "utf8")).toBe("x");
  });
});

describe("a plugin", () => {
  it("that is broken is reported by file and line, and the others still load", async () => {
    const dir = project({
      ...FILES,
      open: "",
      "plugins/a-syntax.ts": 'import { defineTool } from "troupe";\n\nconst x: number = ;\n',
      "plugins/b-throws.js": '\n\n\nthrow new Error("no credentials");\n',
      "plugins/c-misspelt.mjs":
        'import { defineTool, z } from "troupe";\nexport default defineTool({ name: "c", description: "C", input: z.object({}), aproval: true, run() {} });',
      "plugins/d-empty.ts": "export const helper = 1;",
      "plugins/e-import.ts": '// Pays.\nimport bank from "not-installed";\nexport default bank;',
      "plugins/f-helped.ts": 'import "./lib/helper.ts";',
      "plugins/lib/helper.ts": "\nconst = 1;",
      "plugins/_shared.ts": "throw new Error('not a plugin');",
    });

    const { status, stdout, stderr } = await cli(dir, ["run", "--workflow", "gate"]);

    expect([status, stdout]).toEqual([0, "through\n"]);
    expect(stderr.split("\n").filter((line) => line.startsWith("warning"))).toEqual([
      expect.stringMatching(/^warning: plugins\/a-syntax\.ts:3: .*Unexpected token/),
      "warning: plugins/b-throws.js:4: no credentials",
      'warning: plugins/c-misspelt.mjs:2: tool "c": unknown key "aproval". Did you mean "approval"?',
      expect.stringMatching(/^warning: plugins\/d-empty\.ts:1: its default export is not a definition/),
      expect.stringMatching(/^warning: plugins\/e-import\.ts:2: Cannot find module 'not-installed'/),
      expect.stringMatching(/^warning: plugins\/lib\/helper\.ts:2: /),
    ]);
  });

  it.each([
    ["(input as never as { a: { b: 1 } }).a.b", /Step "a" failed: .*reading 'b'\) \(plugins\/bug\.ts:2\)/],
    ['new Promise(() => Promise.reject("floating"))', /Stopped by an uncaught error: .*floating.*troupe resume/s],
  ])("with a bug fails, and is named by its line if it has one (%#)", async (body, message) => {
    const plugin = `import { defineTool, z } from "troupe";\nexport default defineTool({ name: "bug", description: "B", input: z.object({}), run: (input) => ${body} });`;
    const dir = project({ "plugins/bug.ts": plugin, "workflows/w.yaml": { steps: { a: { tool: "bug" } } } });

    expect(await cli(dir, ["run", "--workflow", "w"])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(message),
    });
  });

  it("that leaves errors uncaught is warned about by line, and its run goes on, but its test fails", async () => {
    const dir = project({
      "plugins/bug.ts": `import { defineTool, z } from "troupe";
        export default defineTool({ name: "bug", description: "B", input: z.object({}), run: () => new Promise((resolve) => {
          Promise.reject(new Error("floating"));
          setTimeout(() => { resolve("through"); throw new Error("late"); });
        }) });`,
      "plugins/bug.test.ts": 'export default { sound() {}, floats() { Promise.reject(new Error("floating")); } };',
    });

    expect(await cli(dir, ["tools", "call", "bug"])).toMatchObject({
      status: 0,
      stdout: "through\n",
      stderr: expect.stringMatching(/warning: plugins\/bug\.ts:3: .*floating.*warning: plugins\/bug\.ts:4: .*late/s),
    });
    expect(await cli(dir, ["tools", "test", "bug"])).toMatchObject({
      status: 1,
      stdout: "pass  sound\nFAIL  floats\n      plugins/bug.test.ts:1: floating\n1 of 2 passed.\n",
    });
  });

  it("sees .env, which the shell does not, and cannot print into the result", async () => {
    const dir = project({
      "troupe.yaml": { sandbox: "off" },
      ".env": "REGION=north\nANTHROPIC_API_KEY=sk-ant-0123456789",
      "plugins/region.js":
        'import { defineTool, z } from "troupe";\nconsole.log("noise");\nexport default defineTool({ name: "region", description: "R", input: z.object({}), run: () => process.env.REGION });',
      "workflows/w.yaml": { steps: { plugin: { tool: "region" }, shell: { tool: "shell", with: { command: "env" } } } },
    });

    const { output } = (await cli(dir, ["run", "--workflow", "w", "--allow", "env", "--json"])).json();

    expect(output).toEqual({ plugin: "north", shell: expect.stringContaining("PATH=") });
    expect(output.shell).not.toMatch(/REGION|ANTHROPIC/);
  });
});

it("lets no escape code from a model reach the terminal", async () => {
  const evil = "safe \x1b]0;title\x07\x1b[2J\x9b31m text";
  const dir = project({
    "troupe.yaml": { sandbox: "off" },
    "agents/a.yaml": { instructions: "Hi", tools: ["shell"] },
    "script.yaml": JSON.stringify({
      replies: [{ turns: [{ calls: [{ tool: "shell", input: { command: evil } }] }, evil] }],
    }).replaceAll("\x9b", "\\u009b"),
  });

  const asked = await cli(dir, ["run", "--agent", "a", evil, "--id", "r", "--model", "script/script.yaml"]);
  expect(asked.stderr).toContain("\\u001b[2J\\u009b31m");

  for (const args of [["deny", "r"], ["show", "r"], ["show", "r", "--json"], ["events", "r"], ["runs"]]) {
    const { stdout, stderr } = await cli(dir, args);
    expect(stdout).toContain("safe");
    expect([...(asked.stderr + stdout + stderr)].filter((character) => "\x1b\x07\x9b".includes(character))).toEqual([]);
  }
});

describe("a mistake", () => {
  it.each([
    ["no key", {}, ["run", "Do it"], /No model is set up.*ANTHROPIC_API_KEY.*ollama.*troupe tour/s],
    ["a bad troupe.yaml", { "troupe.yaml": "model: a\n  b: [" }, ["run", "Do it"], /^troupe\.yaml:2: not valid YAML/],
    [
      "a bad agent",
      { "agents/a.yaml": "instructions: Hi\ntols: []" },
      ["run", "--agent", "a", "Go"],
      /^agents\/a\.yaml:2: unknown key "tols"\. Did you mean "tools"\?\n$/,
    ],
    [
      "a cyclic workflow",
      { "workflows/w.yaml": "steps:\n  a: { tool: shell, needs: a }" },
      ["run", "--workflow", "w"],
      /^workflows\/w\.yaml:2: .*cycle: a → a/,
    ],
    ["a misspelt command of tools", {}, ["tools", "cal", "x"], /has no command "cal"\. Did you mean "call"\?/],
    ["a misspelt command of tokens", {}, ["tokens", "creat", "x"], /has no command "creat"\. Did you mean "create"\?/],
    ["a misspelt status", {}, ["runs", "--status", "wating"], /Did you mean "waiting"\?/],
    ["help for a misspelt command", {}, ["help", "frok"], /no command "frok"\. Did you mean "fork"\?/],
    ["a goal with no command", {}, ["fix the tests"], /To run it as a goal: troupe run 'fix the tests'/],
    ["a missing script", {}, ["run", "Do it", "--model", "script/absent.yaml"], /^absent\.yaml: there is no such file/],
    ["bad input", {}, ["run", "--workflow", "w", "--input", "{order: 9}"], /^--input is not JSON/],
    ["no goal", {}, ["run"], /^Say what to do/],
    ["an empty goal", {}, ["run", " "], /^Say what to do/],
    ["a goal without quotes", {}, ["run", "do", "it"], /troupe run "do it"/],
    [
      "an address without a key",
      { ".env": "ANTHROPIC_BASE_URL=http://127.0.0.1:1" },
      ["run", "Go", "--model", "anthropic/x"],
      /Set ANTHROPIC_API_KEY/,
    ],
    [
      "a bad address",
      { ".env": "OPENAI_BASE_URL=localhost" },
      ["run", "Go", "--model", "openai/x"],
      /^OPENAI_BASE_URL is not an http/,
    ],
    ["an unknown flag", {}, ["run", "Do it", "--agnet", "a"], /Did you mean --agent/],
    ["an unknown run", {}, ["resume", "nope"], /^There is no run "nope"\. "troupe runs" lists/],
  ])("such as %s exits 2, with its cause and no run", async (_name, files, args, message) => {
    const dir = project(files);
    const { status, stdout, stderr } = await cli(dir, args);

    expect({ status, stdout, stderr }).toEqual({ status: 2, stdout: "", stderr: expect.stringMatching(message) });
    expect(stderr).not.toMatch(STACK);
    expect((await cli(dir, ["runs", "--json"])).stdout).not.toContain('"id"');
  });

  it("such as a model's cyclic plan exits 1, and names the cycle", async () => {
    const steps = [
      { id: "a", task: "A", needs: ["b"] },
      { id: "b", task: "B", needs: ["a"] },
    ];
    const dir = folder({
      "script.yaml": { replies: [{ turns: Array(3).fill({ json: { summary: "Round.", steps } }) }] },
    });

    const { status, stderr } = await cli(dir, ["run", "Do it", "--model", "script/script.yaml"]);

    expect([status, stderr]).toEqual([1, expect.stringMatching(/a → b → a.*Reword the task, or try another model/)]);
  });

  it("in a reading command leaves the folder as it was", async () => {
    const dir = folder();
    await Promise.all([["runs"], ["show", "r"], ["events"], ["cancel", "r"]].map((args) => cli(dir, args)));

    expect(existsSync(join(dir, ".troupe"))).toBe(false);
  });
});

it("says so when the disk will take no more, and loses nothing", async () => {
  const steps = Object.fromEntries(
    Array.from({ length: 40 }, (_, index) => [
      `s${index}`,
      { tool: "read_file", with: { path: `${index}.txt` }, needs: index ? `s${index - 1}` : [] },
    ]),
  );
  const pages = Object.fromEntries(
    Array.from({ length: 40 }, (_, index) => [`${index}.txt`, `${index} `.repeat(10_000)]),
  );
  const dir = project({ ...pages, "workflows/w.yaml": { steps, output: "done" } });

  // A limit on the size of files stands in for the disk, since mounting one needs root.
  const script = 'ulimit -f 1500; exec "$0" "$1" run --workflow w --id r';
  const full = spawnSync("/bin/sh", ["-c", script, process.execPath, CLI], { cwd: dir, encoding: "utf8" });
  expect([full.status, full.stderr]).toEqual([
    1,
    expect.stringMatching(/the disk is full.*Free some space.*troupe resume r\n$/s),
  ]);
  expect(full.stderr).not.toMatch(STACK);

  const before = await eventsOf(dir, "r");
  expect(await cli(dir, ["resume", "r"])).toMatchObject({ status: 0, stdout: "done\n" });

  const after = await eventsOf(dir, "r");
  expect(before.length).toBeGreaterThan(4);
  expect(after.slice(0, before.length)).toEqual(before);
  expect(after.filter(({ type }) => type === "workflow.step.completed")).toHaveLength(40);
});
