import { readdirSync } from "node:fs";
import { describe, expect, it, onTestFinished } from "vitest";
import type { Finding } from "../../services/doctor/finding.ts";
import { checkNode } from "../../services/doctor/node.ts";
import { cli, launch } from "../support/cli.ts";
import { startHost, startServers } from "../support/cluster.ts";
import { eventually } from "../support/eventually.ts";
import { folder, project } from "../support/folder.ts";
import { type Answer, startModelServer } from "../support/model-server/index.ts";
import { hasNats } from "../support/servers/nats.ts";
import { freePort } from "../support/servers/port.ts";
import { hasPostgres } from "../support/servers/postgres.ts";

const KEY = "sk-stand-in-0123456789";
const SONNET = "anthropic/claude-sonnet-5-5";

async function modelServer(answer: Answer = { text: "OK" }) {
  const server = await startModelServer({ key: KEY, respond: () => answer });
  onTestFinished(server.close);
  return server;
}

async function doctor(dir: string, env: Record<string, string> = {}, ...flags: string[]) {
  const { status, stdout, stderr, json } = await cli(dir, ["doctor", "--json", ...flags], env);
  const findings: Finding[] = json();

  for (const finding of findings) expect(Boolean(finding.fix), finding.check).toBe(finding.status !== "ok");
  const of = Object.fromEntries(findings.map((finding) => [finding.check, finding]));
  return { status, findings, of, output: stdout + stderr };
}

const found = (status: Finding["status"], detail: string, fix?: string) => ({
  status,
  detail: expect.stringContaining(detail),
  ...(fix && { fix: expect.stringContaining(fix) }),
});

describe("troupe doctor", () => {
  it("asks each provider that has a key for a few tokens, and leaves the folder as it was", async () => {
    const server = await modelServer();
    const providers = ["anthropic", "gemini", "mistral", "openai"] as const;
    const dir = folder();

    const env = Object.assign({}, ...providers.map(server.env), { TROUPE_MODEL: "" });
    const { status, stdout, stderr } = await cli(dir, ["doctor"], env);

    expect(status).toBe(0);
    expect(stdout).toMatch(/^ok +model anthropic\/.*It answered.*fraction of a cent/m);
    expect(stderr).toContain("--offline");
    expect(server.requests.map(({ format, maxTokens }) => [format, maxTokens]).sort()).toEqual(
      providers.map((provider) => [provider, 16]),
    );
    expect(readdirSync(dir)).toEqual([]);
  });

  it("names the keys, local models and the tour when there is no model, and a .env that is not read", async () => {
    const { status, of } = await doctor(folder({ ".env": "SOMETHING=1", "agents/a.yaml": "" }));

    expect(status).toBe(1);
    expect(of.models?.fix).toMatch(/ANTHROPIC_API_KEY.*ollama\/NAME.*troupe tour/);
    expect(of).toMatchObject({
      ".env": found("warning", "not read", "troupe.yaml"),
      definitions: found("warning", "agents/"),
    });
  });

  it("names each broken file, and still checks the models of sound agents", async () => {
    const dir = project({
      "agents/bad.yaml": { instructions: "x", tools: ["shel"] },
      "agents/good.yaml": { instructions: "x", model: ["script/replies.yaml", "antropic/x", "mistral/x"] },
      "workflows/bad.yaml": "steps: 3",
      "prompts/bad.md": "---\nextends: nothing\n---\n",
      "plugins/bad.js": "throw new Error('no')",
      "replies.yaml": { replies: [] },
    });
    const { status, findings, of } = await doctor(dir, { MISTRAL_BASE_URL: (await modelServer()).url });

    const broken = findings.filter(({ check }) => check === "definitions").map(({ detail }) => detail.split("/")[0]);
    expect([status, ...broken.sort()]).toEqual([1, "agents", "plugins", "prompts", "workflows"]);
    expect(readdirSync(dir)).not.toContain(".troupe");
    expect(of).toMatchObject({
      models: found("warning", "no default"),
      "model script/replies.yaml": found("ok", "scripted"),
      "model antropic/x": found("problem", "no provider", "anthropic"),
      "model mistral/x": found("problem", "no key", "MISTRAL_API_KEY"),
    });
  });

  it("checks the servers in spite of a broken troupe.yaml, shows no password, and calls no model", async () => {
    const server = await modelServer();
    const nowhere = `me:swordfish@127.0.0.1:${await freePort()}`;
    const dir = folder({
      "troupe.yaml": "modle: x",
      ".env": `TROUPE_STORE=postgres://${nowhere}/db\nTROUPE_BUS=nats://${nowhere}`,
    });
    const { of, output } = await doctor(dir, server.env("anthropic"));

    const unreachable = found("problem", "cannot be reached", "running");
    expect(of).toMatchObject({ settings: found("problem", "troupe.yaml:1"), log: unreachable, bus: unreachable });
    expect(output).not.toContain("swordfish");
    expect(server.requests).toEqual([]);
  });

  it("reports a damaged log, and goes on to the models", async () => {
    const server = await modelServer();
    const { of } = await doctor(folder({ ".troupe/log.db": "not a database ".repeat(99) }), server.env("anthropic"));

    expect(of).toMatchObject({ log: found("problem", "damaged", "backup"), [`model ${SONNET}`]: { status: "ok" } });
  });

  it.each([
    ["the default cap", {}, "warning"],
    ["the settings' cap", { "troupe.yaml": "limits: { cost: 1 }" }, "problem"],
    ["an agent's cap", { "agents/a.yaml": { instructions: "x", limits: { cost: 1 } } }, "problem"],
  ] as const)("judges a local model with no price or window under %s, offline", async (_, files, verdict) => {
    const server = await modelServer();
    const env = { ...server.env("openai"), TROUPE_MODEL: "openai/mine" };
    const { status, of } = await doctor(project(files), env, "--offline");

    expect(status).toBe(verdict === "problem" ? 1 : 0);
    expect(of["price openai/mine"]).toMatchObject(found(verdict, "unknown", "price: 0"));
    expect(of["window openai/mine"]).toMatchObject(found("warning", "unknown", "window:"));
    expect(server.requests).toEqual([]);
  });

  it("keeps keys, passwords and escape codes out of what it prints", async () => {
    const server = await modelServer({ status: 401, message: `Bad ${KEY}\x1b[2J\nok       forged` });
    const { stdout } = await cli(folder(), ["doctor"], {
      ...server.env("anthropic"),
      ...server.env("openai"),
      OPENAI_BASE_URL: `http://me:swordfish@127.0.0.1:${await freePort()}/v1`,
      TROUPE_MODEL: `${SONNET},openai/gpt-5`,
    });

    expect(stdout).toMatch(/^problem +model anthropic.*401.*\n +Fix: Set ANTHROPIC_API_KEY/m);
    expect(stdout).toMatch(/^problem +model openai/m);
    for (const text of [KEY, "swordfish", "\x1b", "\nok       forged"]) expect(stdout).not.toContain(text);
  });

  it("gives up on a model that never answers", async () => {
    const server = await modelServer({ text: "OK", cutAfter: 1, cutBy: "silence" });
    const dir = project({ "troupe.yaml": "providers: { anthropic: { first_token: 1s } }" });

    const { of } = await doctor(dir, server.env("anthropic"));
    expect(of[`model ${SONNET}`]).toMatchObject(found("problem", "did not answer"));
  });

  it("says until when a model is cooling, and adds nothing to the log", async () => {
    const server = await modelServer({ status: 429, retryAfter: 3600 });
    const dir = project({ "agents/a.yaml": { instructions: "x" } });
    const events = async () => (await cli(dir, ["events", "--json"])).stdout;

    const run = launch(dir, ["run", "--agent", "a", "Go."], server.env("anthropic"));
    onTestFinished(() => void run.child.kill("SIGKILL"));
    await eventually(async () => expect(await events()).toContain("provider.cooled"));
    run.child.kill("SIGKILL");
    await run.ended;

    const before = await events();
    const { status, of } = await doctor(dir, server.env("anthropic"));

    expect(status).toBe(0);
    expect(of[`breaker ${SONNET}`]?.detail).toMatch(/^Cooling until \d{4}-.*429/);
    expect(await events()).toBe(before);
  });

  it("compares Node's version by its numbers", () => {
    const verdicts = ["20.9.0", "20.20.0", "100.0.0"].map((version) => checkNode(version).status);
    expect(verdicts).toEqual(["problem", "ok", "ok"]);
  });
});

describe.skipIf(!hasNats || !hasPostgres)("troupe doctor in a cluster (needs nats-server and PostgreSQL)", () => {
  it("says which shares nobody hosts, and leaves a model to the host that has its key", async () => {
    const server = await modelServer();
    const { env } = await startServers("PostgreSQL", onTestFinished);
    const dir = folder();

    await startHost(folder(), ["--actors", "agent,provider"], { ...env, ...server.env("anthropic") }, onTestFinished);
    const partly = await doctor(dir, env);

    expect(partly.status).toBe(0);
    expect(partly.of).toMatchObject({
      log: found("ok", "postgres"),
      views: found("ok", "postgres"),
      hosts: found("warning", "1 host", "--actors workflow,orchestrator,knowledge,crawler,tools"),
      [`model ${SONNET}`]: found("ok", "not called from here"),
    });

    await startHost(folder(), ["--actors", "workflow,orchestrator,knowledge,crawler,tools"], env, onTestFinished);
    const strayed = await doctor(dir, { TROUPE_BUS: env.TROUPE_BUS ?? "" });

    expect(strayed.of).toMatchObject({ hosts: { status: "ok" }, log: found("problem", "another log", "TROUPE_STORE") });
    expect(server.requests).toEqual([]);
    expect(readdirSync(dir)).toEqual([]);
  });
});
