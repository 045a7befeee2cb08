import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { eventually } from "../support/eventually.ts";
import { folder, project, write } from "../support/folder.ts";
import { open } from "../support/troupe.ts";
import { FILES, serve } from "./stage.ts";

const PRICED = { ...FILES, "troupe.yaml": { models: { "openai/test": { price: { input: 1000, output: 0 } } } } };
const NAP = "steps:\n  nap: { sleep: 1s }\n";

it("a moment is what a whole replay finds at that event", async () => {
  const dir = project({
    ...PRICED,
    "workflows/both.yaml": { steps: { a: { agent: "support", task: "A" }, b: { agent: "payroll", task: "B" } } },
  });
  const { admin } = await serve({ dir });
  const run = await admin.start({ id: "r", workflow: "both", maxCost: 1000 });
  await run.result();

  const recording = await (await open(dir, { drives: "none" })).troupe.recording("r");
  const frames = [...recording.frames()];

  for (const { n } of frames) {
    const { requestedAt: _, ...still } = JSON.parse(JSON.stringify(recording.at(n)));
    const moment = await run.at(n);

    expect(moment).toMatchObject(still);
    if (moment.kind !== "budget")
      expect((await admin.chart(moment.kind)).states.map(({ id }) => id)).toContain(moment.state);
  }
  await expect(run.at(frames.length + 1)).rejects.toThrow(`numbered 1 to ${frames.length}`);
});

it("a chart has the ways that need no event", async () => {
  const { transitions } = await (await serve()).admin.chart("agent");
  expect(transitions).toContainEqual({ from: "unfunded", to: "ready", events: [] });
});

it("the inbox has what needs a person, and runs are found by id, name or task", async () => {
  const { admin } = await serve({ dir: project({ ...PRICED, "workflows/nap.yaml": NAP }) });

  for (const start of [
    { id: "asks", workflow: "raise" },
    { id: "poor", agent: "support", task: "Help Ann", maxCost: 0 },
  ])
    await (await admin.start(start)).result();
  await admin.start({ id: "sleeps", workflow: "nap" });

  expect(await admin.inbox()).toMatchObject([{ waiting: [{ kind: "approval" }] }, { waiting: [{ kind: "budget" }] }]);
  for (const text of ["POO", "suppo", "ann"]) expect(await admin.runs({ text })).toMatchObject([{ id: "poor" }]);
});

it("trends put cost and endings in their hours, and vitals name a model that is cooling", async () => {
  const model = ({ messages: [{ text: code }] }) => (code === "Hi" ? "Done." : { error: { code, message: "No." } });
  const { admin, clock } = await serve({ dir: project(PRICED), model });
  const ask = (task: string) => admin.start({ agent: "support", task, maxCost: 1000 });

  await (await ask("Hi")).result();
  await clock.jump(2 * 3_600_000);
  await (await ask("bad_request")).result();
  await ask("quota");

  expect((await admin.trends()).slice(-3)).toMatchObject([
    { cost: 0.01, completed: 1, failed: 0 },
    { cost: 0, completed: 0 },
    { cost: 0, failed: 1 },
  ]);
  await eventually(async () =>
    expect((await admin.vitals()).models).toMatchObject([
      { name: "openai/test", state: "cooling", error: expect.stringContaining("No.") },
    ]),
  );
});

describe("a workflow's file", () => {
  it("is checked by line, saved as it was encoded, and can be started at once", async () => {
    const dir = project({ "workflows/nap.yml": Buffer.from(`\ufeff${NAP.replaceAll("\n", "\r\n")}`, "utf16le") });
    const { admin } = await serve({ dir });
    const { text, revision } = await admin.workflow("nap");

    expect(await admin.checkWorkflow("nap", `${text}  b: { tool: pey }\n`)).toEqual([
      { line: 3, message: expect.stringContaining('Did you mean "pay"') },
    ]);
    await admin.saveWorkflow("nap", "steps:\n  a: { tool: pay } # ü\n", revision);

    expect(readFileSync(join(dir, "workflows/nap.yml"), "utf16le")).toBe("\ufeffsteps:\r\n  a: { tool: pay } # ü\r\n");
    expect(await (await admin.start({ workflow: "nap" })).result()).toMatchObject({ output: { a: "pay" } });
  });

  it("is left as it was if the text is wrong, is stale, or would break another", async () => {
    const dir = project({ "workflows/nap.yaml": NAP, "workflows/outer.yaml": { steps: { a: { workflow: "nap" } } } });
    const { admin } = await serve({ dir });
    const { revision } = await admin.workflow("nap");

    await expect(admin.saveWorkflow("nap", "steps: [", revision)).rejects.toThrow("not valid YAML");
    await expect(admin.saveWorkflow("nap", NAP)).rejects.toThrow("is there already");
    await expect(admin.saveWorkflow("nap", `input: { n: string }\n${NAP}`, revision)).rejects.toThrow(
      /not saved.*outer\.yaml/,
    );
    expect(readFileSync(join(dir, "workflows/nap.yaml"), "utf8")).toBe(NAP);

    write(dir, { "workflows/nap.yaml": `# Theirs.\n${NAP}` });
    await expect(admin.saveWorkflow("nap", NAP, revision)).rejects.toThrow("has changed since it was opened");
  });

  it("is listed, opened and mended even if it came late and broken, and keeps no other from being saved", async () => {
    const { admin, dir } = await serve({ dir: project({}) });
    write(dir, { "workflows/late.yaml": "steps: [" });

    expect(await admin.catalogue()).toMatchObject({ broken: ["late"] });
    expect(await admin.saveWorkflow("nap", NAP)).toMatchObject({ obstacle: expect.stringContaining("late.yaml") });

    const { revision } = await admin.workflow("late");
    expect(await admin.saveWorkflow("late", NAP, revision)).not.toHaveProperty("obstacle");
    expect(await admin.catalogue()).toMatchObject({ broken: [], workflows: [{ name: "late" }, { name: "nap" }] });
  });

  it("lies only in workflows/ of a project", async () => {
    const [{ admin, dir }, plain] = [await serve(), await serve({ dir: folder() })];

    await expect(admin.saveWorkflow("../agents/a", NAP)).rejects.toThrow("letters, digits");
    await expect(admin.workflow("../troupe")).rejects.toMatchObject({ code: "not_found" });
    await expect(plain.admin.saveWorkflow("nap", NAP)).rejects.toThrow("troupe.yaml");
    expect(existsSync(join(dir, "agents/a.yaml"))).toBe(false);
  });
});

it("the page's own files are served, under a policy, and no others", async () => {
  const { call } = await serve();
  const { body, headers } = await call("GET", "/", { token: null });

  expect(headers["content-security-policy"]).toContain("default-src 'none'");
  for (const [path] of body.matchAll(/assets\/[\w.-]+/g))
    expect(await call("GET", `/${path}`, { token: null })).toMatchObject({ status: 200 });
  expect(await call("GET", "/assets/..%2F..%2Fcli.js")).toMatchObject({ status: 404 });
});
