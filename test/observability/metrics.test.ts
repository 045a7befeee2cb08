import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { register } from "prom-client";
import { describe, expect, it, onTestFinished } from "vitest";
import { openSqliteLog } from "../../infra/log/sqlite/log.ts";
import { Series } from "../../services/metrics/series.ts";
import { openHost } from "../../services/system/host.ts";
import { Troupe } from "../../services/system/troupe.ts";
import { startHost } from "../support/cluster.ts";
import { eventually } from "../support/eventually.ts";
import { project } from "../support/folder.ts";
import { inTurn, scriptedModel } from "../support/scripted-model.ts";
import { freePort } from "../support/servers/port.ts";
import { heldTool, tool } from "../support/troupe.ts";
import { VirtualClock } from "../support/virtual-clock.ts";

const promtool = [
  "promtool",
  fileURLToPath(new URL("../../.ci/tools/promtool/usr/bin/promtool", import.meta.url)),
].find((program) => spawnSync(program, ["--version"]).status === 0);

const price = { input: 1000, output: 2000 };
const FILES = {
  "troupe.yaml": { embedding: "script/one", models: { "script/test": { price }, "script/one": { price } } },
  "agents/a.yaml": { instructions: "Work.", tools: ["look", "fall"] },
};
const TOOLS = [tool("look"), tool("fall", { run: () => Promise.reject(new Error("Down")) })];

async function hosting({ model = inTurn("Done."), plugins = [], log = undefined } = {}) {
  const clock = new VirtualClock();
  const { connect, connectEmbedder } = scriptedModel(model);
  const host = await openHost({
    dir: project(FILES),
    env: { TROUPE_MODEL: "script/test" },
    plugins: [...TOOLS, ...plugins],
    adapters: { clock, connect, connectEmbedder, log },
  });
  onTestFinished(() => host.drain(0));

  const troupe = new Troupe(host.services, "test");
  const run = async (start) => (await troupe.start(start)).result();
  return { host, troupe, clock, run, scrape: async () => samplesIn((await host.metrics()).text) };
}

function samplesIn(text: string) {
  const samples = [...text.matchAll(/^([^#\s].*) (\S+)$/gm)];
  return Object.fromEntries(samples.map(([, series, value]) => [series, Number(value)]));
}

/** A log in memory, some of whose methods the test stands before. */
function logWith(changes) {
  const real = openSqliteLog(":memory:");
  const changed = changes(real);
  return new Proxy(real, {
    get: (_, name) => changed[name] ?? (typeof real[name] === "function" ? real[name].bind(real) : real[name]),
  });
}

const busy = () => inTurn({ calls: [["look"], ["look"], ["fall"], ["invented"]] }, "Done.");

describe("a host's metrics", () => {
  it("count calls, failures, tokens, cost and endings, by agent, model and tool", async () => {
    const { run, scrape } = await hosting({ model: busy() });
    const { usage } = await run({ agent: "a", task: "Go" });
    const samples = await scrape();
    const model = 'provider="script",model="script/test",agent="a"';

    expect(samples).toMatchObject({
      'troupe_tool_call_seconds_count{tool="look",agent="a",status="done"}': 2,
      'troupe_tool_call_seconds_count{tool="fall",agent="a",status="failed"}': 1,
      'troupe_tool_failures_total{tool="fall",agent="a",code="tool"}': 1,
      [`troupe_model_call_seconds_count{${model},status="done"}`]: 2,
      [`troupe_model_input_tokens_total{${model}}`]: usage.input,
      [`troupe_model_output_tokens_total{${model}}`]: usage.output,
      [`troupe_model_cost_dollars_total{${model}}`]: expect.closeTo(usage.cost, 9),
      'troupe_run_seconds_count{kind="agent",name="a",status="completed"}': 1,
    });
    expect(usage.cost).toBeGreaterThan(0);
    expect(samples['troupe_commit_decide_seconds_sum{kind="agent"}']).toBeGreaterThan(0);
    expect(samples.process_resident_memory_bytes).toBeGreaterThan(0);
    expect(Object.keys(samples).join()).not.toContain("invented");
    expect(register.getMetricsAsArray()).toEqual([]);
  });

  it("count a model's failure by its cause", async () => {
    const { run, scrape } = await hosting({ model: () => ({ error: { code: "bad_request", message: "No." } }) });
    await run({ agent: "a", task: "Go" });

    expect(await scrape()).toMatchObject({
      'troupe_model_failures_total{provider="script",model="script/test",agent="a",code="bad_request"}': 1,
      'troupe_run_seconds_count{kind="agent",name="a",status="failed"}': 1,
    });
  });

  it("show what is in flight, how long it took, and how far the views trail", async () => {
    const held = heldTool("hold");
    const { host, troupe, clock, scrape } = await hosting({ plugins: [held.definition] });
    const run = await troupe.start({ tool: "hold", input: {} });
    const call = await held.call();

    await clock.advance(250);
    expect(await scrape()).toMatchObject({
      troupe_effects_in_flight: 1,
      troupe_slots_free: 999,
      troupe_projection_lag_seconds: 0.25,
    });
    expect((await scrape()).troupe_actors_in_memory).toBeGreaterThan(0);

    call.finish("done");
    await run.result();
    await host.services.projector.catchUp();

    expect(await scrape()).toMatchObject({
      troupe_effects_in_flight: 0,
      troupe_projection_lag_seconds: 0,
      'troupe_tool_call_seconds_sum{tool="hold",agent="",status="done"}': 0.25,
    });
  });

  it("count a lost race, and outlast a reload", async () => {
    let losses = 1;
    const log = logWith((real) => ({
      append: async (commit, blobs) =>
        commit.kind === "agent" && losses-- > 0 ? { ok: false } : real.append(commit, blobs),
    }));
    const { troupe, run, scrape } = await hosting({ log });

    await troupe.reload();
    await run({ agent: "a", task: "Go" });
    expect(await scrape()).toMatchObject({ 'troupe_commit_conflicts_total{kind="agent"}': 1 });
  });

  it("are given while the log does not answer", async () => {
    let outage: Promise<void> | undefined;
    let comeBack = () => {};
    const log = logWith((real) => ({
      readAll: (...given) => Promise.resolve(outage).then(() => real.readAll(...given)),
    }));
    const { clock, scrape } = await hosting({ log });

    outage = new Promise((resolve) => {
      comeBack = resolve;
    });
    const scraped = scrape();
    await clock.advance(1000);
    comeBack();

    expect(await scraped).toMatchObject({ troupe_projection_lag_seconds: Number.NaN, troupe_effects_in_flight: 0 });
  });

  it("are served beside the health endpoints", async () => {
    const port = await freePort();
    await startHost(project(), ["--port", String(port)], {}, onTestFinished);
    const response = await fetch(`http://127.0.0.1:${port}/metrics`);

    expect(response.headers.get("content-type")).toContain("text/plain; version=0.0.4");
    expect(samplesIn(await response.text())).toMatchObject({ troupe_slots_free: 1000 });
  });

  it("keep to 500 series each, and count the rest together", () => {
    const series = new Series((text) => text);
    const labelsOf = (tool: string) => series.bounded({ name: "m", value: 1, labels: { tool, status: "done" } }).labels;
    const shown = new Set(Array.from({ length: 5000 }, (_, index) => labelsOf(`t${index}`).tool));

    expect(shown.size).toBe(501);
    expect([labelsOf("t7"), labelsOf("late")]).toEqual([
      { tool: "t7", status: "done" },
      { tool: "(other)", status: "done" },
    ]);
  });
});

describe.skipIf(!promtool)("the metrics' format (needs promtool)", () => {
  it("passes promtool, whatever a model is called", async () => {
    const { host, troupe, clock, run, scrape } = await hosting({ model: busy() });
    await run({ agent: "a", task: "Go", model: 'script/"odd"\\{é}\x1b[31m' });
    await clock.until(troupe.knowledge("k").add({ source: "otter.md", text: "It sleeps by day." }));

    await eventually(async () =>
      expect((await scrape())['troupe_embedding_tokens_total{provider="script",model="script/one"}']).toBeGreaterThan(
        0,
      ),
    );

    const { text } = await host.metrics();
    const checked = spawnSync(promtool, ["check", "metrics"], { input: text, encoding: "utf8" });

    expect(text).toContain(String.raw`model="script/\"odd\"\\{é}"`);
    expect([checked.status, checked.stderr]).toEqual([0, ""]);
  });
});
