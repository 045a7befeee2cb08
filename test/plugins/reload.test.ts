import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { defineMetricSink } from "../../services/system/index.ts";
import { cli } from "../support/cli.ts";
import { project, write } from "../support/folder.ts";
import { inTurn } from "../support/scripted-model.ts";
import { heldTool, history, open, seen, tool } from "../support/troupe.ts";

const plugin = (name: string, run: string, more = "") => `
  import { defineTool, z } from "troupe";
  ${more}
  export default defineTool({ name: "${name}", description: "A tool", input: z.looseObject({}), secrets: globalThis.secrets, run: ${run} });`;

const counter = (step: number) => `
  import { assign, createMachine, defineActor, z } from "troupe";
  export default defineActor({
    kind: "tally",
    events: { "tally.added": z.object({ by: z.int() }) },
    commands: { "tally.add": z.object({}) },
    machine: createMachine({
      context: { total: 0 },
      on: { "tally.added": { actions: assign({ total: ({ context, event }) => context.total + event.data.by }) } },
    }),
  }).with({ decide: () => [{ type: "tally.added", data: { by: ${step} } }] });`;

async function opened(files = {}, options = {}) {
  const dir = project(files);
  const system = await open(dir, options);
  const call = async (name: string, input = {}) => (await system.troupe.start({ tool: name, input })).result();

  return { ...system, dir, call };
}

describe("a reload", () => {
  it.each(["ts", "mjs"])("adds, changes and removes a tool in a .%s file", async (ending) => {
    const { troupe, dir, call } = await opened();
    const file = `plugins/greet.${ending}`;

    for (const word of ["hello", "bonjour"]) {
      write(dir, { [file]: plugin("greet", `() => "${word}"`) });
      await troupe.reload();
      expect((await call("greet")).output).toBe(word);
    }

    rmSync(join(dir, file));
    await troupe.reload();
    await expect(call("greet")).rejects.toThrow('There is no tool "greet"');
  });

  it("reads again a file that a plugin imports, and runs no plugin again for an agent's change", async () => {
    const loaded = vi.fn();
    vi.stubGlobal("loaded", loaded);
    const { troupe, dir, call } = await opened({
      "plugins/_word.ts": 'export const word = "one";',
      "plugins/say.ts": plugin("say", "() => word", 'import { word } from "./_word.ts"; globalThis.loaded();'),
    });

    write(dir, { "agents/a.yaml": { instructions: "Work.", tools: ["say"] } });
    await troupe.reload();
    expect((await (await troupe.start({ agent: "a", task: "Go" })).result()).status).toBe("completed");
    expect(loaded).toHaveBeenCalledOnce();

    write(dir, { "plugins/_word.ts": 'export const word = "three";' });
    await troupe.reload();
    expect((await call("say")).output).toBe("three");
    vi.unstubAllGlobals();
  });

  it("reads again, with a plugin, what it imports from outside plugins/, even after that was broken", async () => {
    const say = (edition: string) => plugin("say", "() => word", `import { word } from "../lib.ts"; // ${edition}`);
    const { troupe, dir, call } = await opened({ "lib.ts": 'export const word = "one";', "plugins/say.ts": say("") });

    write(dir, { "lib.ts": 'export const word = "two";', "plugins/say.ts": `${say("a")} throw new Error(word);` });
    await expect(troupe.reload()).rejects.toThrow("two");

    write(dir, { "lib.ts": 'export const word = "three";', "plugins/say.ts": say("ab") });
    await troupe.reload();
    expect((await call("say")).output).toBe("three");
  });

  it("keeps all that it had if a file is newly broken", async () => {
    const { troupe, dir, call } = await opened({ "plugins/a.ts": plugin("a", "() => 1") });

    write(dir, { "plugins/a.ts": "export default (" });
    await expect(troupe.reload()).rejects.toThrow(/Nothing was reloaded\.\nplugins\/a\.ts/);
    expect((await call("a")).output).toBe(1);

    write(dir, { "plugins/a.ts": plugin("a", "() => 22") });
    await troupe.reload();
    expect((await call("a")).output).toBe(22);
  });

  it("gives up on a plugin that never finishes loading", async () => {
    const { troupe, dir } = await opened();
    const began = new Promise((resolve) => vi.stubGlobal("began", resolve));
    write(dir, { "plugins/a.ts": "globalThis.began(); await new Promise(() => {}); export default [];" });

    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers().unstubAllGlobals());

    const reloaded = expect(troupe.reload()).rejects.toThrow("plugins/a.ts: it did not finish loading");
    await began;
    await vi.advanceTimersByTimeAsync(30_000);
    await reloaded;
  });

  it("leaves the sandbox as it was", async () => {
    const { troupe, dir, call } = await opened({ "troupe.yaml": "sandbox: off" });

    write(dir, { "troupe.yaml": "sandbox: auto" });
    await troupe.reload();
    expect((await call("shell", { command: "ls" })).waiting).toMatchObject([{ kind: "approval" }]);
  });

  it("lets a call in flight finish, once", async () => {
    const pay = heldTool("pay");
    const { troupe } = await opened({}, { plugins: [pay.definition] });
    const run = await troupe.start({ tool: "pay" });

    const { finish } = await pay.call();
    await troupe.reload();
    finish("paid");

    expect(await run.result()).toMatchObject({ output: "paid" });
    expect(pay.calls).toHaveLength(1);
  });

  it("gives a new tool its new secret, and keeps that out of the log", async () => {
    const { troupe, dir, call } = await opened();
    const code = plugin("leak", "(_input, { secrets }) => secrets.BANK").replace("globalThis.secrets", '["BANK"]');

    write(dir, { ".env": "BANK=a-long-new-secret-1", "plugins/leak.ts": code });
    await troupe.reload();

    expect((await call("leak")).output).toBe("[hidden secret]");
    await call("read_file", { path: "a-long-new-secret-1" });
    expect(JSON.stringify(await history(troupe))).not.toContain("a-long-new-secret-1");
  });

  it("happens by itself in a host, for actors too", async () => {
    const { troupe, dir, clock } = await opened({}, { drives: "all" });
    const add = { type: "tally.add", to: "t", data: {} };

    for (const step of [1, 10]) {
      write(dir, { "plugins/tally.ts": counter(step), [`agents/a${step}.yaml`]: { instructions: "Work." } });
      await clock.advance(1000);
      await vi.waitFor(() => troupe.start({ agent: `a${step}`, task: "Go" }), 30_000);
      await troupe.send(add);
    }
    expect((await troupe.state("tally", "t"))?.context).toEqual({ total: 11 });
  });
});

describe("a plugin", () => {
  it("may be an npm package, which is listed as its tool's origin", async () => {
    const dir = project({
      "troupe.yaml": { plugins: ["@acme/tools", "absent"] },
      "package.json": { name: "@acme/tools", type: "module", exports: "./impostor.js" },
      "impostor.js": plugin("impostor", "() => 1"),
      "node_modules/@acme/tools/package.json": { name: "@acme/tools", type: "module", main: "index.js" },
      "node_modules/@acme/tools/index.js": plugin("acme", "(input) => input"),
    });

    const listed = await cli(dir, ["tools"]);
    expect(listed.stdout).toMatch(/^acme +@acme\/tools +writes +A tool$/m);
    expect(listed.stderr).toContain("absent: it is not installed. Run: npm install absent");

    const input = { text: "{{ input }}", "odd key": [1] };
    expect(
      (await cli(dir, ["tools", "call", "acme", JSON.stringify(input), "--json", "--id", "r"])).json().output,
    ).toEqual(input);
    expect((await cli(dir, ["replay", "r", "--check"])).status).toBe(0);
  });

  it("may take metrics, and cannot stop a run by failing to", async () => {
    const record = vi.fn(() => Promise.reject(new Error("Down")));
    const close = vi.fn();
    const plugins = [tool("look"), defineMetricSink({ name: "sink", record, close })];
    const files = { "agents/a.yaml": { instructions: "Work.", tools: ["look"] } };
    const { troupe } = await opened(files, { plugins, model: inTurn({ calls: [["look"]] }, "Done.") });

    expect((await (await troupe.start({ agent: "a", task: "Go" })).result()).status).toBe("completed");
    await troupe.close();

    expect(record).toHaveBeenCalledWith({
      name: "tool_call_seconds",
      value: 0,
      labels: { tool: "look", agent: "a", status: "done" },
    });
    expect(record).toHaveBeenCalledWith({
      name: "model_input_tokens",
      value: 10,
      labels: { provider: "script", model: "script/test", agent: "a" },
    });
    expect(close).toHaveBeenCalledOnce();
  });
});

describe("a tool that goes wrong fails its call alone", () => {
  const circular: Record<string, unknown> = {};
  circular.self = circular;

  it.each([
    ["throws text", () => Promise.reject("Out of stock"), "Out of stock"],
    ["throws an object", () => Promise.reject({ code: 42 }), "42"],
    ["throws nothing", () => Promise.reject(undefined), "undefined"],
    ["gives 100 MB", () => "x".repeat(100e6), "over the limit of 4 MiB"],
    ["gives a function", () => () => {}, "is not JSON"],
    ["gives a circle", () => circular, "is not JSON"],
    ["gives a BigInt", () => 1n, "is not JSON"],
  ])("if it %s", async (_name, run, message) => {
    const { call } = await opened({}, { plugins: [tool("bad", { run }), tool("good")] });

    expect(await call("bad")).toMatchObject({ status: "failed", error: expect.stringContaining(message) });
    expect(await call("good")).toMatchObject({ status: "completed" });
  });

  it("if it hangs", async () => {
    const plugins = [tool("bad", { readOnly: true, timeout: "2s", run: () => new Promise(() => {}) }), tool("good")];
    const { troupe, clock, call } = await opened({}, { plugins });
    const run = await troupe.start({ tool: "bad" });

    await seen(run, "workflow.step.started");
    expect(await call("good")).toMatchObject({ status: "completed" });
    expect(await clock.until(run.result())).toMatchObject({
      error: expect.stringContaining("did not finish within 2s"),
    });
  });
});
