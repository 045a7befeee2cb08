import { readFileSync } from "node:fs";
import { join } from "node:path";
import { trace } from "@opentelemetry/api";
import { describe, expect, it, onTestFinished } from "vitest";
import { checkSettings } from "../../services/doctor/folder.ts";
import { isolatedServices } from "../../services/system/isolated.ts";
import { loadProject } from "../../services/system/project.ts";
import { closeServices } from "../../services/system/services.ts";
import { Troupe } from "../../services/system/troupe.ts";
import { attributesOf } from "../../services/traces/content.ts";
import { traceSettingsIn } from "../../services/traces/settings.ts";
import { cli } from "../support/cli.ts";
import { startHost, startServers } from "../support/cluster.ts";
import { eventually } from "../support/eventually.ts";
import { project } from "../support/folder.ts";
import { startModelServer } from "../support/model-server/index.ts";
import { inTurn } from "../support/scripted-model.ts";
import { hasNats } from "../support/servers/nats.ts";
import { hasPostgres } from "../support/servers/postgres.ts";
import { heldTool, open, seen, tool } from "../support/troupe.ts";
import { VirtualClock } from "../support/virtual-clock.ts";
import { distinct, pathsOf, startCollector, startGrpcCollector } from "./collector.ts";

const WEEK = 7 * 24 * 3600 * 1000;
const ERROR = 2;

const FILES = {
  "agents/a.yaml": { instructions: "Be an otter.", tools: ["look", "fall"] },
  "workflows/w.yaml": { steps: { ask: { agent: "a", task: "Find the walrus." } } },
  "workflows/list.yaml": { steps: { a: { tool: "list_files", with: { path: "." } } } },
};
const TOOLS = [
  tool("look", { run: () => "A heron, and token-of-the-collector-1." }),
  tool("fall", { run: () => Promise.reject(new Error("No badger.")) }),
];

function opened(env, { dir = project(FILES), plugins = [], ...options } = {}) {
  const model = inTurn({ calls: [["look", { at: "the weasel" }], ["fall"]] }, "A stoat.");
  return open(dir, {
    model,
    plugins: [...TOOLS, ...plugins],
    env: { TROUPE_MODEL: "script/test", ...env },
    ...options,
  });
}

async function traced(env, options = {}) {
  const { troupe } = await opened(env, options);
  const result = await (await troupe.start({ workflow: "w", id: "r" })).result();

  await troupe.close();
  return result;
}

const named = (spans, name: string) => spans.find((span) => span.name === name);

describe("a run's trace", () => {
  it("has a span for each run and call, in the conventions for generative AI, and none of their text", async () => {
    const { spans, env } = await startCollector();
    await traced(env);

    expect(pathsOf(spans)).toEqual([
      "invoke_workflow w",
      "invoke_workflow w > invoke_agent a",
      "invoke_workflow w > invoke_agent a > chat test",
      "invoke_workflow w > invoke_agent a > chat test",
      "invoke_workflow w > invoke_agent a > execute_tool fall",
      "invoke_workflow w > invoke_agent a > execute_tool look",
    ]);
    expect([distinct(spans, (span) => span.trace), distinct(spans, (span) => span.id)]).toEqual([1, 6]);

    expect(named(spans, "chat test").attributes).toMatchObject({
      "gen_ai.operation.name": "chat",
      "gen_ai.provider.name": "script",
      "gen_ai.request.model": "test",
      "gen_ai.conversation.id": "r",
      "gen_ai.usage.input_tokens": 10,
      "gen_ai.response.finish_reasons": ["tool_call"],
    });
    expect(named(spans, "execute_tool fall")).toMatchObject({
      status: { code: ERROR },
      attributes: { "gen_ai.tool.name": "fall", "error.type": "tool" },
    });
    expect(JSON.stringify(spans)).not.toMatch(/otter|walrus|weasel|heron|badger|stoat/);
    expect(trace.getTracer("theirs").startSpan("global").isRecording()).toBe(false);
  });

  it("has their text when that is asked for in .env, without secrets", async () => {
    const { spans, requests, url } = await startCollector();
    const dotenv = [
      `OTEL_EXPORTER_OTLP_ENDPOINT=${url}/otlp/`,
      "OTEL_EXPORTER_OTLP_HEADERS=authorization=Custom%20token-of-the-collector-1",
      "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true",
      "OTEL_SERVICE_NAME=shop",
    ];
    await traced({}, { dir: project({ ...FILES, ".env": dotenv.join("\n") }) });

    const last = spans.findLast(({ name }) => name === "chat test");
    const parse = (name: string) => JSON.parse(last.attributes[name]);

    expect(requests[0]).toMatchObject({
      url: "/otlp/v1/traces",
      headers: { authorization: "Custom token-of-the-collector-1" },
    });
    expect(last.resource["service.name"]).toBe("shop");
    expect(parse("gen_ai.input.messages").map(({ role }) => role)).toEqual(["user", "assistant", "tool"]);
    expect(parse("gen_ai.output.messages")).toEqual([
      { role: "assistant", parts: [{ type: "text", content: "A stoat." }], finish_reason: "stop" },
    ]);
    expect(named(spans, "execute_tool look").attributes).toMatchObject({
      "gen_ai.tool.call.arguments": '{"at":"the weasel"}',
      "gen_ai.tool.call.result": '"A heron, and [hidden secret]."',
    });
    expect(named(spans, "execute_tool fall").status.message).toBe("No badger.");
    expect(JSON.stringify(spans)).not.toContain("token-of-the-collector");
  });

  it("keeps the end of a long conversation, as whole JSON", () => {
    const messages = Array.from({ length: 100 }, (_, index) => ({ index, text: "word ".repeat(2000) }));
    const shown = attributesOf({ "gen_ai.input.messages": messages, other: messages }, (text) => text);

    expect(JSON.parse(shown["gen_ai.input.messages"]).map(({ index }) => index)).toEqual([94, 95, 96, 97, 98, 99]);
    expect(shown.other).toBe('"[too large]"');
  });

  it("stays one over a crash and a week's wait", async () => {
    const { spans, env } = await startCollector();
    const steps = {
      first: { tool: "look" },
      held: { tool: "hold", needs: ["first"] },
      check: { approval: "Go on?", needs: ["held"] },
      ask: { agent: "a", task: "Go", needs: ["check"] },
    };
    const [dir, clock] = [project({ ...FILES, "workflows/w.yaml": { steps } }), new VirtualClock()];
    const [held, startedAt] = [heldTool("hold", { repeat: "safe" }), clock.now()];
    const options = { dir, plugins: [held.definition], adapters: { clock } };

    const first = await opened({ ...env, OTEL_BSP_SCHEDULE_DELAY: "1" }, options);
    await first.troupe.start({ workflow: "w", id: "r" });
    await held.call(0);
    await eventually(() => expect(spans).toHaveLength(1));
    await first.crash();

    const { troupe } = await opened(env, options);
    const run = await troupe.resume("r");
    (await held.call(1)).finish("done");
    await seen(run, "approval.requested");
    await clock.jump(WEEK);
    await run.approve();
    await run.result();
    await troupe.close();

    expect([distinct(spans, (span) => span.trace), pathsOf(spans).filter((path) => path[0] === "?")]).toEqual([1, []]);
    expect(distinct(spans, (span) => span.resource["service.instance.id"])).toBe(2);
    expect(named(spans, "invoke_workflow w")).toMatchObject({ start: startedAt, end: startedAt + WEEK });
    expect(spans.map(({ name, attributes }) => `${name} ${attributes["troupe.attempt"]}`)).toContain(
      "execute_tool hold 2",
    );
  });

  it("is not that of another project's run with the same id", async () => {
    const { spans, env } = await startCollector();
    await Promise.all([traced(env), traced(env)]);

    expect([distinct(spans, (span) => span.trace), distinct(spans, (span) => span.id)]).toEqual([2, 12]);
  });

  it("is sampled whole or not at all", async () => {
    const { spans, env } = await startCollector();
    const sampler = { OTEL_TRACES_SAMPLER: "parentbased_traceidratio", OTEL_TRACES_SAMPLER_ARG: "0.5" };
    const { troupe } = await opened({ ...env, ...sampler });

    await Promise.all(Array.from({ length: 40 }, async () => (await troupe.start({ workflow: "w" })).result()));
    await troupe.close();

    const kept = distinct(spans, (span) => span.trace);
    expect([kept > 0, kept < 40, spans.length]).toEqual([true, true, 6 * kept]);
  });

  it("is joined by its embeddings, and a document has its own", async () => {
    const { spans, env } = await startCollector();
    const dir = project({
      "troupe.yaml": { embedding: "script/one" },
      "agents/a.yaml": { instructions: "Search.", knowledge: ["k"] },
    });
    const model = inTurn({ calls: [["search_knowledge", { query: "otter" }]] }, "Done.");
    const { troupe, clock } = await opened(env, { dir, model });

    await clock.until(troupe.knowledge("k").add({ source: "otter.md", text: "It sleeps by day." }));
    await clock.until((await troupe.start({ agent: "a", task: "Go" })).result());
    await troupe.close();

    expect(pathsOf(spans)).toEqual(
      expect.arrayContaining(["document > embeddings one", "invoke_agent a > embeddings one"]),
    );
    expect(distinct(spans, (span) => span.trace)).toBe(2);
  });

  it("is not sent from a replay on a log in memory", async () => {
    const { requests, env } = await startCollector();
    const services = await isolatedServices({ dir: project(FILES), env });
    const { status } = await (await new Troupe(services, "test").start({ workflow: "list" })).result();
    await closeServices(services);

    expect([status, requests]).toEqual(["completed", []]);
  });
});

describe("the collector", () => {
  it.each([
    ["http/json", startCollector],
    ["grpc", startGrpcCollector],
  ])("may speak %s", async (protocol, start) => {
    const { spans, requests, env } = await start();
    await traced({
      ...env,
      OTEL_EXPORTER_OTLP_PROTOCOL: protocol,
      OTEL_EXPORTER_OTLP_COMPRESSION: "gzip",
      OTEL_EXPORTER_OTLP_TRACES_HEADERS: "x-team=blue",
    });

    expect(pathsOf(spans)).toContain("invoke_workflow w > invoke_agent a > execute_tool look");
    expect(requests[0].headers["x-team"]).toBe("blue");
  });

  it("is sent all that still waits at a close, however many batches that is", async () => {
    const { spans, env } = await startCollector();
    const { troupe } = await opened({ ...env, OTEL_BSP_MAX_EXPORT_BATCH_SIZE: "1" });

    await Promise.all(Array.from({ length: 20 }, async () => (await troupe.start({ workflow: "w" })).result()));
    await troupe.close();
    expect(spans).toHaveLength(120);
  });

  it("holds up no run by never answering, and a close only for two seconds", async () => {
    const { requests, env } = await startCollector({ status: 0 });
    const { troupe, clock } = await opened({ ...env, OTEL_BSP_SCHEDULE_DELAY: "1", OTEL_BSP_MAX_QUEUE_SIZE: "4" });
    const run = async () => (await (await troupe.start({ workflow: "w" })).result()).status;

    await run();
    await eventually(() => expect(requests).not.toEqual([]));
    expect([await run(), await run(), clock.elapsed]).toEqual(["completed", "completed", 0]);

    await clock.until(troupe.close());
    expect(clock.elapsed).toBe(2000);
  });

  it("has a short command's spans before that exits, and neither fails nor hangs it by its silence", async () => {
    const { spans, env } = await startCollector({ status: 0 });
    const ended = await cli(project(FILES), ["run", "--workflow", "list"], { ...env, TROUPE_LOG: "warn" });

    expect(pathsOf(spans)).toEqual(["invoke_workflow list", "invoke_workflow list > execute_tool list_files"]);
    expect([ended.status, ended.stderr.match(/spans were not exported/g)?.length]).toEqual([0, 1]);
    expect(ended.stderr).not.toContain("Waiting for a call");
  });

  it("costs nothing until it is named: a command loads neither OpenTelemetry nor prom-client", async () => {
    const dir = project({
      ...FILES,
      "spy.cjs": `process.on("exit", () => require("fs").writeFileSync("loaded", Object.keys(require.cache).join()));`,
    });
    await cli(dir, ["run", "--workflow", "list"], { NODE_OPTIONS: "--require ./spy.cjs" });
    const loaded = readFileSync(join(dir, "loaded"), "utf8");

    expect(loaded).toContain("better-sqlite3");
    expect(loaded).not.toMatch(/opentelemetry|prom-client/);
  });
});

describe("OpenTelemetry's variables", () => {
  const endpoint = { OTEL_EXPORTER_OTLP_ENDPOINT: "http://collector.invalid" };

  it.each([
    [{ OTEL_SERVICE_NAME: "shop", OTEL_TRACES_EXPORTER: "otlp" }],
    [{ ...endpoint, OTEL_SDK_DISABLED: "TRUE" }],
    [{ ...endpoint, OTEL_TRACES_EXPORTER: "none" }],
  ])("leave traces off with %j", (env) => expect(traceSettingsIn(env)).toBeUndefined());

  it("take the address for traces as it is, and before the other", () => {
    const env = { ...endpoint, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: "http://traces.invalid/in" };
    expect(traceSettingsIn(env).collector.url).toBe("http://traces.invalid/in");
  });

  it.each([
    ["OTEL_EXPORTER_OTLP_ENDPOINT", "collector.invalid:4317"],
    ["OTEL_EXPORTER_OTLP_ENDPOINT", "https://ann:hunter2@collector.invalid"],
    ["OTEL_EXPORTER_OTLP_HEADERS", "Bearer hunter2"],
    ["OTEL_EXPORTER_OTLP_HEADERS", "key=hunter2%0D%0Aother: 1"],
    ["OTEL_EXPORTER_OTLP_PROTOCOL", "thrift"],
    ["OTEL_EXPORTER_OTLP_TIMEOUT", "soon"],
    ["OTEL_TRACES_SAMPLER", "xray"],
  ])("are refused by name, and give no secret away: %s=%s", (name, value) => {
    const reading = () => traceSettingsIn({ ...endpoint, [name]: value });

    expect(reading).toThrow(name);
    expect(reading).not.toThrow("hunter2");
  });
});

it("the doctor finds a setting for logs or traces that would stop every run", async () => {
  for (const name of ["OTEL_EXPORTER_OTLP_ENDPOINT", "TROUPE_LOG_FORMAT"]) {
    const finding = checkSettings(await loadProject({ dir: project(), env: { [name]: "wrong" } }));
    expect(JSON.stringify(finding)).toMatch(new RegExp(`problem.*${name}|${name}.*problem`));
  }
});

describe.skipIf(!hasNats || !hasPostgres)("a run across three hosts (needs nats-server and PostgreSQL)", () => {
  it("arrives as one trace, with every parent", async () => {
    const answers = [{ calls: [{ tool: "write_file", input: { path: "out.txt", content: "hi" } }] }, { text: "Done." }];
    const server = await startModelServer({ respond: () => answers.shift() ?? {} });
    onTestFinished(server.close);

    const [{ env }, collector] = await Promise.all([startServers("PostgreSQL", onTestFinished), startCollector()]);
    const files = { ...FILES, "agents/a.yaml": { instructions: "Write.", tools: ["write_file"] } };
    const host = (actors: string, own) =>
      startHost(project(files), ["--actors", actors], { ...own, ...collector.env }, onTestFinished);

    const hosts = await Promise.all([
      host("agent,workflow", { ...env, TROUPE_MODEL: "anthropic/claude-sonnet-5-5" }),
      host("provider:anthropic", { ...env, ...server.env("anthropic") }),
      host("tools", { TROUPE_BUS: env.TROUPE_BUS }),
    ]);

    expect(await cli(project(), ["run", "--workflow", "w"], env)).toMatchObject({ status: 0 });
    await Promise.all(hosts.map((each) => each.drain()));

    const { spans } = collector;
    const makerOf = (name: string) => named(spans, name).resource["service.instance.id"];

    expect(pathsOf(spans)).toEqual([
      "invoke_workflow w",
      "invoke_workflow w > invoke_agent a",
      "invoke_workflow w > invoke_agent a > chat claude-sonnet-5-5",
      "invoke_workflow w > invoke_agent a > chat claude-sonnet-5-5",
      "invoke_workflow w > invoke_agent a > execute_tool write_file",
    ]);
    expect(distinct(spans, (span) => span.trace)).toBe(1);
    expect(["invoke_agent a", "chat claude-sonnet-5-5", "execute_tool write_file"].map(makerOf)).toEqual(
      hosts.map(({ id }) => id),
    );
  });
});
