// Each input within its limit and past it. The figures are those of docs/limits.md.
import { describe, expect, it } from "vitest";
import { defineAgent, defineProvider, defineWorkflow } from "../../services/system/index.ts";
import type { Troupe } from "../../services/system/troupe.ts";
import { recorded } from "../history/stage.ts";
import { launch } from "../support/cli.ts";
import { type Files, project } from "../support/folder.ts";
import { inTurn } from "../support/scripted-model.ts";
import { open, tool } from "../support/troupe.ts";
import { brackets, MEBIBYTE, nested } from "./sizes.ts";

const echo = tool("echo", { run: ({ levels }) => (typeof levels === "number" ? nested(levels) : "done") });
const oneStep = (value: unknown) => ({ "workflows/w.yaml": { steps: { a: { tool: "echo", with: value } } } });
const times = (count: number, make: (index: number) => string) =>
  Array.from({ length: count }, (_, at) => make(at)).join("");

/** How a run ended, or why there was none. Whichever it was, the log must still be fit to read and to export. */
async function outcome(files: Files, act: (troupe: Troupe) => unknown, options: Parameters<typeof open>[1] = {}) {
  let troupe: Troupe;
  try {
    ({ troupe } = await open(project(files), { plugins: [echo], ...options }));
    await act(troupe);
  } catch (error) {
    expect(error).toMatchObject({ name: "Problem" });
    return (error as Error).message;
  }

  const [run] = await troupe.runs();
  if (!run) return "completed";

  const { status, error } = await (await troupe.resume(run.id)).result();
  await troupe.readRecording((await troupe.recording(run.id)).export());
  return error ?? status;
}

const workflow = (files: Files, input: unknown = {}) =>
  outcome(files, (troupe) => troupe.start({ workflow: "w", input }));
const template = (text: string, input?: unknown) => workflow(oneStep({ text }), input);
const yaml = (output: string) => workflow({ "workflows/w.yaml": `steps: { a: { tool: echo } }\noutput: ${output}` });

const prompt = (text: string) =>
  outcome({ "prompts/p.md": `---\ndescription: Hi\n---\n${text}`, "agents/a.yaml": { prompt: "p" } }, (troupe) =>
    troupe.start({ agent: "a", task: "Go" }),
  );

const ifs = (levels: number) => `${"{% if true %}".repeat(levels)}Hi${"{% endif %}".repeat(levels)}`;

function answer(levels: number) {
  const files = { "agents/a.yaml": { instructions: "Hi", output: { type: "array" } } };
  return outcome(files, (troupe) => troupe.start({ agent: "a", task: "Go" }), { model: () => brackets(levels) });
}

function providerCall(levels: number) {
  const call = { parts: [{ type: "call" as const, tool: "none", input: { value: nested(levels) } }] };
  const mine = defineProvider({ name: "mine", generate: ({ replies }) => (replies ? "Done." : call) });

  const start = (troupe: Troupe) => troupe.start({ agent: "a", task: "Go", model: "mine/m" });
  return outcome({ "agents/a.yaml": { instructions: "Hi" } }, start, { plugins: [mine] });
}

function wrappedAgain(count: number) {
  const steps = times(
    count,
    (at) => `  s${at + 1}: { workflow: inner, needs: s${at}, with: { v: "{{ steps.s${at}.output }}" } }\n`,
  );

  return workflow({
    "workflows/w.yaml": `steps:\n  s0: { tool: echo }\n${steps}`,
    "workflows/inner.yaml": `steps: { a: { tool: echo } }\noutput: ${brackets(90, '"{{ input.v }}"')}`,
  });
}

function heirs(count: number) {
  const prompts = Array.from({ length: count }, (_, at) => [`prompts/p${at}.md`, `---\nextends: p${at + 1}\n---\nHi`]);
  const files = { ...Object.fromEntries(prompts), [`prompts/p${count}.md`]: "Hi", "agents/a.yaml": { prompt: "p0" } };
  return outcome(files, (troupe) => troupe.start({ agent: "a", task: "Go" }));
}

function failover(count: number) {
  const model = times(count, (at) => `script/m${at},`);
  return outcome({ "agents/a.yaml": { instructions: "Hi" } }, (troupe) =>
    troupe.start({ agent: "a", task: "Go", model }),
  );
}

const aliases = (count: number, text: string) => yaml(`[&a ${text}${", *a".repeat(count)}]`);
const dotenv = (text: string) => workflow({ ...oneStep({}), ".env": text });

type Row = [input: string, attempt: (size: number) => Promise<string>, within: number, past: number, limit: string];

const DEPTHS: Row[] = [
  ["a command", (levels) => workflow(oneStep({ v: "{{ input }}" }), nested(levels)), 198, 199, "200 levels"],
  ["a tool's result", (levels) => workflow(oneStep({ levels })), 200, 201, "200 levels"],
  ["a model's answer", answer, 200, 201, "200 levels"],
  ["a call from a plugin's provider", providerCall, 196, 197, "200 levels"],
  [
    "a note's metadata",
    (levels) =>
      outcome({}, (troupe) => troupe.memory({ subject: "ann" }).add("Hi", { metadata: { v: nested(levels) } })),
    199,
    200,
    "200 levels",
  ],
  [
    "an agent in code",
    (levels) => outcome({}, () => defineAgent({ name: "a", variables: { v: nested(levels) } })),
    198,
    199,
    "200 levels",
  ],
  [
    "a workflow in code",
    (levels) => outcome({}, () => defineWorkflow({ name: "w", steps: () => nested(levels) })),
    199,
    200,
    "200 levels",
  ],
  ["YAML", (levels) => yaml(brackets(levels)), 98, 100, "100 levels"],
  [
    "the brackets in a template",
    (levels) => template(`{{ ${"input[".repeat(levels)}0${"]".repeat(levels)} }}`, [0]),
    100,
    101,
    "100 levels",
  ],
];

const SIZES: Row[] = [
  ["a command", (size) => workflow(oneStep({}), "x".repeat(size)), MEBIBYTE, 16 * MEBIBYTE, "16 MiB"],
  ["a value that workflows wrap again and again", wrappedAgain, 3, 40, "200 levels"],
  ["the text that aliases stand for", (count) => aliases(count, "x".repeat(10_000)), 100, 100_000, "32 MiB"],
  [
    "the values that aliases stand for",
    (count) => aliases(count, `[${"0,".repeat(1000)}]`),
    20,
    100_000,
    "2 million values",
  ],
  ["the lines of .env", (count) => dotenv(times(count, (at) => `NAME_${at}=value\n`)), 5000, 5001, "5,000 lines"],
  [".env", (size) => dotenv(`CERTIFICATE=${"x".repeat(size)}`), 100_000, MEBIBYTE, "1 MiB"],
  ["a template", (size) => template(`{{ input }}${"x".repeat(size)}`), 200_000, 1_000_000, "a million characters"],
  ["the words in a template", (count) => template("{{ input.v }} ".repeat(count), { v: 1 }), 2000, 2001, "2,000 words"],
  ["the tags in a template", (levels) => template(ifs(levels)), 100, 101, "100 levels"],
  ["the tags in a prompt", (levels) => prompt(ifs(levels)), 100, 101, "100 levels"],
  [
    "what a template gives",
    (count) => template(`{% for n in (1..${count}) %}{{ input }}{% endfor %}`, "x".repeat(100_000)),
    10,
    3000,
    "16 MiB",
  ],
  ["a line of prompts", heirs, 20, 21, "20"],
  ["a list of models", failover, 100, 101, "100"],
  ["a range", (size) => template(`{{ (1..${size}) | last }}`), 100_000, 50_000_001, "50 million"],
];

describe.each(DEPTHS)("the nesting of %s", (_input, attempt, within, past, limit) => {
  it(`is taken at ${within} levels, and refused at ${past} and at 100,000`, async () => {
    expect(await attempt(within)).toBe("completed");
    for (const levels of [past, 100_000]) expect(await attempt(levels)).toContain(`limit of ${limit}`);
  });
});

describe.each(SIZES)("%s", (_input, attempt, within, past, limit) => {
  it(`is taken at ${within}, and refused at ${past}`, async () => {
    expect(await attempt(within)).toBe("completed");
    expect(await attempt(past)).toMatch(new RegExp(`limit of .*${limit}`));
  });
});

it("takes a file whose steps merge more keys than the YAML parser would by default", async () => {
  const shared = times(100, (at) => `k${at}: 0, `);
  expect(await yaml(`[&a { ${shared} }${", { <<: *a }".repeat(150)}]`)).toBe("completed");
});

it("tells a model that its arguments were too deep, and lets it go on", async () => {
  const malformed = `{"v":${brackets(100_000)}}`;
  const model = inTurn({ parts: [{ type: "call", tool: "echo", input: {}, malformed }] }, "Done.");
  const files = { "agents/a.yaml": { instructions: "Hi", tools: ["echo"] } };
  const { troupe, requests } = await open(project(files), { plugins: [echo], model });

  expect(await (await troupe.start({ agent: "a", task: "Go" })).result()).toMatchObject({ status: "completed" });
  expect(JSON.stringify(requests[1]?.messages.at(-1))).toContain("limit of 200 levels");
});

it.each([
  [{ $ref: "#" }, '"#" stands for itself'],
  [{ items: { $ref: "#/$defs/a" }, $defs: { a: { anyOf: [{ $ref: "#/$defs/a" }] } } }, '"#/$defs/a" stands for itself'],
  [{ type: "object", required: 1 }, "a value of the wrong type"],
  [{ type: "array", items: { $ref: "#" } }, "completed"],
])("takes the JSON Schema %j only if checking by it would end", async (output, result) => {
  const start = (troupe: Troupe) => troupe.start({ agent: "a", task: "Go" });
  const files = { "agents/a.yaml": { instructions: "Hi", output } };

  expect(await outcome(files, start, { model: () => "[[]]" })).toContain(result);
});

it("leaves an enormous name out of its refusal", async () => {
  const refusal = await outcome(oneStep({}), (troupe) => troupe.start({ workflow: "x".repeat(MEBIBYTE) }));
  expect(refusal).toMatch(/^There is no workflow "\[1048576 characters are left out]"\. Choose from: w\./);
});

describe("an export", () => {
  const changed = (line: string, commit: object) =>
    JSON.stringify({ commit: { ...JSON.parse(line).commit, ...commit } });

  it.each([
    ["is too deep", () => `{"blob":"a","value":${brackets(100_000)}}`, "limit of 1500 levels"],
    ["has an endless path", (line: string) => changed(line, { path: "/a".repeat(MEBIBYTE) }), "100000 characters"],
    [
      "has an origin that would stop the views",
      (line: string) => changed(line, { origin: { fork: "r" } }),
      "origin.fork",
    ],
  ])("is refused at a line that %s", async (_flaw, spoil, reason) => {
    const { troupe } = await recorded("agent");
    const lines = [...(await troupe.recording("r")).export()];
    const first = lines.findIndex((line) => line.startsWith('{"commit":'));

    await expect(troupe.readRecording(lines.with(first, spoil(lines[first])))).rejects.toThrow(reason);
  });

  it("of a redacted run is imported, unless an event has lost its shape", async () => {
    const { troupe } = await recorded("workflow");
    const lines = [...(await troupe.recording("r")).export({ redact: true })];
    const spoiled = lines.map((line) => line.replaceAll('"parts":', '"parted":'));

    await expect(troupe.import(await troupe.readRecording(spoiled), { id: "bad" })).rejects.toThrow(
      '"parts" is missing',
    );
    await troupe.import(await troupe.readRecording(lines), { id: "good" });
    expect((await troupe.runs()).map(({ id }) => id).sort()).toEqual(["good", "r"]);
  });
});

it.each([
  [["send", "agent.start", "r", "-"], "Standard input"],
  [["chat"], "A line of standard input"],
])("troupe %j refuses a pipe that never ends", async (args, subject) => {
  const { child, ended } = launch(project(), args, {}, "pipe");
  child.stdin.on("error", () => {}).write(Buffer.alloc(17 * MEBIBYTE, "x"));

  expect(await ended).toMatchObject({ status: 2, stderr: `${subject} is larger than the limit of 16 MiB.\n` });
});
